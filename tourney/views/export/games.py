"""Writes a log's games out, one at a time, so that a log of any size takes little memory."""

import codecs
import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from tourney.errors import InputError
from tourney.games.chess.pgn_writer import write_pgn
from tourney.games.record import GameRecord
from tourney.games.rules import GameName, Rules
from tourney.games.shogi.csa_writer import SEPARATOR, write_csa
from tourney.games.shogi.kif_writer import write_kif
from tourney.text.safe import one_line
from tourney.tools.output_files import OutputFiles
from tourney.views.export.selection import Selection

_CSV_HEADER = b"id,first,second,score,reason,forfeit_by,round,plies,ended,worker,start,moves\r\n"
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")

_Games = Iterable[tuple[GameRecord, str]]  # each with its event


def _jsonl(game: GameRecord, _event: str) -> str:
    fields = ("id", "first", "second", "start", "moves", "score", "reason")
    return json.dumps({field: getattr(game, field) for field in fields}) + "\n"


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(_inert(cell) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue()


def _inert(text: str) -> str:
    """A spreadsheet takes a cell that starts with an apostrophe as text."""
    text = one_line(text)
    return f"'{text}" if _FORMULA.match(text) else text


def _csv(game: GameRecord, _event: str) -> str:
    result = (game.id, game.first, game.second, f"{game.score:g}", game.reason, game.offender)
    when = (game.round + 1, len(game.moves), f"{game.ended:%Y-%m-%d %H:%M:%S}", game.worker)
    return _csv_line((*result, *when, game.start, " ".join(game.moves)))


@dataclass(frozen=True)
class _Format:
    write: Callable[[GameRecord, str], str]
    game: GameName | None = None  # the only one that it can hold
    opening: bytes = b""
    separator: bytes = b""


_FORMATS = {
    "jsonl": _Format(_jsonl),
    # Without the mark, Excel reads UTF-8 in the local code page.
    "csv": _Format(_csv, opening=codecs.BOM_UTF8 + _CSV_HEADER),
    "pgn": _Format(write_pgn, "chess"),
    "kif": _Format(write_kif, "shogi"),
    "csa": _Format(write_csa, "shogi", separator=SEPARATOR.encode()),
}
FORMATS = tuple(_FORMATS)


def formats_for(rules: Rules) -> list[str]:
    """The formats that can hold a game under these rules."""
    return [name for name, form in _FORMATS.items() if form.game in (None, rules.game)]


def write_game(format: str, game: GameRecord, event: str) -> bytes:
    """A whole file that holds one game."""
    return _FORMATS[format].opening + _render(_FORMATS[format], game, event)


def export_games(
    folder: Path,
    format: str,
    output: Path | None,
    stdout: BinaryIO,
    *,
    engines: Sequence[str] = (),
    pair: tuple[str, str] | None = None,
    endings: Sequence[str] = (),
    reads: Sequence[Path] = (),
) -> int:
    """Returns how many games were written. Bad input is refused before anything is written."""
    selection, form = Selection(folder, engines, pair, endings), _FORMATS[format]
    played = selection.session.rules.game
    if form.game not in (None, played):
        fitting = formats_for(selection.session.rules)
        raise InputError(
            f"--format {format} is for {form.game}, and this is a {played} tournament; "
            f"use {', '.join(fitting[:-1])} or {fitting[-1]}"
        )
    games = selection.games(move_infos=form.game is not None)
    if output == Path("-"):
        output = None
    if format == "kif" and output is None:
        raise InputError("a KIF file holds one game, so name a folder for them: -o FOLDER")
    files = OutputFiles([folder, *reads])
    try:
        if output is None:
            return _to_stream(games, form, stdout)
        if format == "kif" or (format == "csa" and output.is_dir()):
            return _to_folder(games, format, output, files)
        with files.open(output) as file:
            return _to_stream(games, form, file)
    except BrokenPipeError:
        raise
    except OSError as error:
        where = error.filename or output or "to standard output"
        raise InputError(f"cannot write {where}: {error.strerror}") from error


def _to_stream(games: _Games, form: _Format, stream: BinaryIO) -> int:
    written = 0
    stream.write(form.opening)
    for game, event in games:
        stream.write((form.separator if written else b"") + _render(form, game, event))
        written += 1
    stream.flush()
    return written


def _to_folder(games: _Games, format: str, folder: Path, files: OutputFiles) -> int:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; KIF needs a folder, as it takes a file a game")
    folder.mkdir(parents=True, exist_ok=True)
    written = 0
    for game, event in games:
        # A log may come from anyone, and its ids must not lead out of the folder.
        path = folder / f"{re.sub(r'[^0-9A-Za-z-]', '_', game.id)}.{format}"
        with files.open(path) as file:
            file.write(write_game(format, game, event))
        written += 1
    return written


def _render(form: _Format, game: GameRecord, event: str) -> bytes:
    try:
        return form.write(game, event).encode(errors="replace")
    except (ValueError, AssertionError) as error:  # python-chess asserts on some illegal moves
        raise InputError(
            f"game {game.id} cannot be written ({error}); `tourney verify` checks the log"
        ) from error
