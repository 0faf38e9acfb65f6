"""Writes a log's games out, one at a time, so that a log of any size takes little memory."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO

from tourney.errors import InputError
from tourney.games.record import GameRecord, RecordFormat
from tourney.games.registry import GAME_NAMES
from tourney.games.rules import GameName
from tourney.text.phrases import listed
from tourney.tools.output_files import OutputFiles
from tourney.views.export.earlier import EarlierExports
from tourney.views.export.formats import formats_of
from tourney.views.export.selection import Filters, Selection

_Games = Iterable[tuple[GameRecord, str]]  # each with its event


def write_game(format: str, game: GameRecord, event: str) -> bytes:
    """A whole file that holds one game."""
    form, file = formats_of(game.rules.game)[format], io.BytesIO()
    _to_stream([(game, event)], form, form.encoding, file)
    return file.getvalue()


def export_games(
    folder: Path,
    format: str,
    output: Path | None,
    stdout: BinaryIO,
    filters: Filters,
    *,
    encoding: str | None = None,
    reads: Sequence[Path] = (),
    warn: Callable[[str], None] = lambda _: None,
) -> int:
    """Returns how many games were written. Bad input is refused before anything is written."""
    selection = Selection(folder, filters)
    form = _format(format, selection.session.rules.game)
    games, encoding = selection.games(form.has_searches), encoding or form.encoding
    output = None if output == Path("-") else output
    earlier = EarlierExports(folder, selection.session.rules.game, encoding)
    in_folder = form.file_per_game != "never" and output is not None and _names_folder(output)
    is_one_file = selection.is_one_game and (not output or output.suffix.lower() == f".{format}")
    if form.file_per_game == "always" and not is_one_file:
        if output is None:
            raise InputError("a KIF file holds one game, so name a folder for them: -o FOLDER")
        in_folder = True
    try:
        if output is None:
            written = _to_stream(games, form, encoding, stdout)
        elif in_folder:
            path_of = partial(_file_of, output, form)
            files = OutputFiles(earlier.loss_in_folder(path_of), [folder, *reads])
            if output.is_dir() and any(output.iterdir()):
                for game, _ in selection.games(searches=False):
                    files.check(path_of(game.id))
            written = _to_folder(games, form, encoding, output, files)
        else:
            with OutputFiles(earlier.loss, [folder, *reads]).open(output) as file:
                written = _to_stream(games, form, encoding, file)
    except BrokenPipeError:
        raise
    except OSError as error:
        where = error.filename or output or "to standard output"
        raise InputError(f"cannot write {where}: {error.strerror}") from error
    if form.file_per_game == "in a folder" and written > 1 and not in_folder:
        warn("ShogiHome opens only the first game of a file; -o FOLDER writes a file a game")
    names = [name for name in sorted(selection.names) if not _can_encode(name, encoding)]
    if names:
        remedy = "--format kifu" if format == "kif" else "--encoding utf-8"
        warn(
            f"letters of {listed(names)} that {encoding} lacks became escapes; {remedy} keeps them"
        )
    return written


def _names_folder(output: Path) -> bool:
    return output.is_dir() or not (output.suffix or output.exists())


def _format(name: str, played: GameName) -> RecordFormat:
    formats = formats_of(played)
    if name not in formats:
        game = next(game for game in GAME_NAMES if name in formats_of(game))
        *some, last = formats
        raise InputError(
            f"--format {name} is for {game}, and this is a {played} tournament; "
            f"use {', '.join(some)} or {last}"
        )
    return formats[name]


def _to_stream(games: _Games, form: RecordFormat, encoding: str, stream: BinaryIO) -> int:
    # Escapes keep two names different where the encoding lacks their letters.
    encode = codecs.getincrementalencoder(encoding)("backslashreplace").encode
    written = 0
    stream.write(encode(form.header(encoding)))
    for game, event in games:
        stream.write(encode((form.separator if written else "") + _text(form, game, event)))
        written += 1
    stream.flush()
    return written


def _to_folder(
    games: _Games, form: RecordFormat, encoding: str, folder: Path, files: OutputFiles
) -> int:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; KIF needs a folder, as it takes a file a game")
    folder.mkdir(parents=True, exist_ok=True)
    written = 0
    for game, event in games:
        with files.open(_file_of(folder, form, game.id)) as file:
            written += _to_stream([(game, event)], form, encoding, file)
    return written


def _file_of(folder: Path, form: RecordFormat, game_id: str) -> Path:
    return folder / file_name(game_id, form.name)


def file_name(game_id: str, format: str) -> str:
    """A log may come from anyone, and its ids must not lead out of the folder."""
    return f"{re.sub(r'[^0-9A-Za-z-]', '_', game_id)}.{format}"


def _text(form: RecordFormat, game: GameRecord, event: str) -> str:
    try:
        return form.write(game, event)
    except (ValueError, AssertionError) as error:  # python-chess asserts on some illegal moves
        raise InputError(
            f"game {game.id} cannot be written ({error}); `tourney verify` checks the log"
        ) from error


def _can_encode(name: str, encoding: str) -> bool:
    return name.encode(encoding, "ignore") == name.encode(encoding, "replace")
