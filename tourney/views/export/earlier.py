"""Tells whether a file is an earlier export of a log, so that replacing it loses nothing.

It is one if it holds some of the log's games, in the log's order and just as we write them, and
nothing else. No mark in the file would do: another program may have added to it since.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from tourney.errors import FileError, InputError
from tourney.games.record import RecordFormat
from tourney.games.rules import GameName
from tourney.log.game_records import LoggedGame
from tourney.log.journal import NAME
from tourney.log.reading import LoggedGames
from tourney.text.files import JAPANESE, WESTERN, read_blocks
from tourney.tools.output_files import Loss, has_content
from tourney.views.export.formats import formats_of

_LOSS = "holds more than this log's games, and tourney does not append"
_ID_WITHIN = 8000  # characters of a game's start


class _GameText(NamedTuple):
    id: str
    text: Callable[[RecordFormat], str | None]  # slow, and valid until the next game is taken


class EarlierExports:
    def __init__(self, folder: Path, game: GameName, encoding: str) -> None:
        """`encoding` is tried on a file, besides the one that is detected."""
        self._logs = [folder, *(path.parent for path in folder.glob(f"old-*/{NAME}"))]
        self._forms = formats_of(game).values()
        self._legacy = JAPANESE if game == "shogi" else WESTERN
        self._encodings = encoding, None

    def loss(self, path: Path) -> str | None:
        for encoding, log in product(self._encodings, self._logs):
            if self._is_export(path, encoding, _games(log)):
                return None
        return _LOSS

    def loss_in_folder(self, path_of: Callable[[str], Path]) -> Loss:
        """For a file a game, named by its id. One pass through the log judges them all."""

        @cache
        def ours() -> set[Path]:
            games = (game for log in self._logs for game in _games(log))
            return {path_of(game.id) for game in games if self._is_just(path_of(game.id), game)}

        return lambda path: None if path in ours() else _LOSS

    def _is_just(self, path: Path, game: _GameText) -> bool:
        if not has_content(path):
            return False
        return any(self._is_export(path, encoding, [game]) for encoding in self._encodings)

    def _is_export(self, path: Path, encoding: str | None, games: Iterable[_GameText]) -> bool:
        with contextlib.ExitStack() as stack:
            readings = []
            for form in self._forms:
                blocks = read_blocks(path, self._legacy, encoding)
                readings.append(_Reading(form, stack.enter_context(contextlib.closing(blocks))))
            for game in games:
                if any(reading.take(game) for reading in readings):
                    return True
            return any(reading.is_over for reading in readings)  # it has a header and no games


class _Reading:
    """A file, taken to be in one format, and read as far as it matches the log."""

    def __init__(self, form: RecordFormat, blocks: Iterator[tuple[int, str]]) -> None:
        self._form, self._blocks = form, (block for _, block in blocks)
        self._text = ""
        self._is_damaged = False
        self._skip("\ufeff")
        for encoding in ("utf-8", JAPANESE):
            self._skip(form.header(encoding))

    @property
    def is_over(self) -> bool:
        """Reading adds a line break to the end."""
        return self._ahead(2) in ("", "\n") and not self._is_damaged

    def take(self, game: _GameText) -> bool:
        """Passes the game if it comes next. Returns whether the file ends with it."""
        if self._form.has_ids and game.id not in self._ahead(_ID_WITHIN):
            return False
        text = game.text(self._form)
        if text is None or not self._skip(text):
            return False
        self._skip(self._form.separator)
        return self.is_over

    def _skip(self, text: str) -> bool:
        expected = _plain(text)
        if self._ahead(len(expected)) != expected:
            return False
        self._text = self._text[len(expected) :]
        return True

    def _ahead(self, size: int) -> str:
        try:
            while len(self._text) < size and (block := next(self._blocks, None)):
                self._text += _plain(block)
        except FileError:
            self._is_damaged = True
        return self._text[:size]


def _plain(text: str) -> str:
    """The same whichever letters the encoding lacked, and so became escapes."""
    return text.replace("\r\n", "\n").encode("ascii", "backslashreplace").decode()


def _games(folder: Path) -> Iterator[_GameText]:
    """Voided ones too, as the log still has them."""
    games = LoggedGames(folder)
    with contextlib.suppress(InputError):  # what follows damage in a log is not safe in it
        for game in games:
            yield _GameText(game.id, cache(partial(_text, games, game)))


def _text(games: LoggedGames, logged: LoggedGame, form: RecordFormat) -> str | None:
    """None if the game cannot be written, and so was never exported."""
    game = games.unpacked(logged, form.has_searches)
    try:
        return form.write(game, games.session.title)
    except (ValueError, AssertionError):  # python-chess asserts on some illegal moves
        return None
