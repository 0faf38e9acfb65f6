"""Opening books, held as one blob of text. An entry is played through only when it is needed."""

import time
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import islice
from math import inf
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.errors import FileError, InputError, located
from tourney.games.registry import game_type, read_opening
from tourney.games.rules import OpeningBuilder, Rules
from tourney.openings.book_formats import EntryBlock, read_entries
from tourney.openings.book_screen import screen
from tourney.openings.seeded_random import shuffled_index
from tourney.text.safe import excerpt

MAX_PROBLEMS = 20
_SAMPLE = 200  # entries
_MOST_WHOLE_GAMES = 0.1  # their share of the sample

_LONGEST_EXCHANGE = 6  # plies


class Book:
    """The distinct entries of a file or a folder, in its order."""

    def __init__(self, path: Path, rules: Rules, blocks: Iterable[EntryBlock]) -> None:
        self.path = path
        self._rules = rules
        self._blob = bytearray()  # a line for each entry
        self._line_numbers = array("I")
        offsets, hashes = array("q", [0]), array("q")
        self._files: list[tuple[int, Path]] = []  # each with the row of its first entry
        for file, numbers, entries in blocks:
            if not entries:
                continue
            if not self._files or self._files[-1][1] != file:
                self._files.append((len(hashes), file))
            text = "\n".join([*entries, ""]).encode()
            ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")).astype(np.int64)
            offsets.frombytes((ends + len(self._blob) + 1).tobytes())
            self._blob += text
            self._line_numbers.extend(numbers)
            hashes.frombytes(np.fromiter(map(hash, entries), np.int64, len(entries)).tobytes())
        if not hashes:
            raise FileError(path, None, "holds no openings")
        self._offsets = np.frombuffer(offsets, np.int64)
        # Repeated entries are dropped here, or a stream would stall on playing through them all.
        self._distinct = _first_occurrences(np.frombuffer(hashes, np.int64))
        self.fingerprint = sha256(self._blob).hexdigest()

    def __len__(self) -> int:
        return len(self._distinct)

    def entry(self, index: int) -> str:
        return self._entry(int(self._distinct[index]))

    def line(self, index: int) -> OpeningBuilder[Any]:
        """Raises InputError if the entry is not a legal, unfinished game."""
        return self._line(int(self._distinct[index]))

    def place(self, index: int) -> tuple[Path, int]:
        """The entry's file and line."""
        return self._place(int(self._distinct[index]))

    def longer_than(self, size: int) -> Iterator[int]:
        """The entries that take more bytes than this."""
        sizes = np.diff(self._offsets)[self._distinct]
        return map(int, np.flatnonzero(sizes > size))

    def validate(self, seconds: float | None) -> int:
        """Raises InputError for the mistakes it finds, or says how many entries it played through.

        Every entry is screened, however long that takes, unless the game is a variant. The rest of
        the time is spent playing through the entries in order.
        """
        deadline = inf if seconds is None else time.monotonic() + seconds
        shape = game_type(self._rules).books.shape(self._rules)
        suspects = screen(self._blob, self._offsets, shape) if shape else ()
        problems = dict(islice(self._mistakes(suspects), MAX_PROBLEMS + 1))
        checked = 0
        for row in map(int, self._distinct):
            problems.update(self._mistakes([row]))
            checked += 1
            if time.monotonic() > deadline or sum(bad <= row for bad in problems) > MAX_PROBLEMS:
                break
        if problems:
            listed = [problems[row] for row in sorted(problems)[:MAX_PROBLEMS]]
            if len(problems) > MAX_PROBLEMS:
                listed.append(located(self.path, None, "there are more mistakes after these"))
            raise InputError(*listed)
        return checked

    def _mistakes(self, rows: Iterable[int]) -> Iterator[tuple[int, str]]:
        for row in rows:
            try:
                self._line(row)
            except InputError as error:
                yield row, str(error)

    def _entry(self, row: int) -> str:
        return self._blob[self._offsets[row] : self._offsets[row + 1] - 1].decode()

    def _line(self, row: int) -> OpeningBuilder[Any]:
        try:
            line = read_opening(self._rules, self._entry(row))
        except ValueError as error:
            problem = excerpt(str(error), 200)
        else:
            ending = line.ending()
            if ending is None:
                return line
            problem = f"the game is already over ({ending.reason.replace('_', ' ')})"
            if line.moves:
                problem += "; `plies` under [openings] cuts lines short"
        raise FileError(*self._place(row), problem)

    def _place(self, row: int) -> tuple[Path, int]:
        _, file = self._files[bisect_right(self._files, row, key=itemgetter(0)) - 1]
        return file, self._line_numbers[row]


def _first_occurrences(hashes: NDArray[np.int64]) -> NDArray[np.uint32]:
    """Sorts by index only the values that repeat: in most books none do, and that sort is slow."""
    ordered = np.sort(hashes)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    del ordered
    dropped = np.isin(hashes, repeated)
    rows = np.flatnonzero(dropped)
    dropped[rows[np.unique(hashes[rows], return_index=True)[1]]] = False
    return np.arange(len(hashes), dtype=np.uint32)[~dropped]


def load_book(path: Path, rules: Rules, plies: int | None) -> Book:
    """Lines of moves are cut to `plies`. Mistakes in single entries are left to `validate`."""
    book = Book(path, rules, read_entries(path, rules, plies))
    if plies is None:
        _refuse_whole_games(book, rules)
    return book


def _refuse_whole_games(book: Book, rules: Rules) -> None:
    """It goes by a sample, since sound books have a few long or wild lines too."""
    bounds = game_type(rules).books.bounds
    size = min(len(book), _SAMPLE)
    sample = [shuffled_index(place, len(book), 0) for place in range(size)]
    whole = [index for index in sample if _is_whole_game(book.entry(index), rules)]
    if len(whole) <= _MOST_WHOLE_GAMES * size:
        return
    problem = (
        f"this looks like a whole game, not an opening, as do {len(whole) / size:.0%} of the "
        f"book's lines: they have over {bounds.longest} plies, or end with one side far ahead. "
        f"Set `plies` under [openings] to say where to cut them, such as plies = {bounds.usual}"
    )
    raise FileError(*book.place(min(whole)), problem)


def _is_whole_game(entry: str, rules: Rules) -> bool:
    """By its moves alone: lines cut from games keep their result, and a list of moves has none."""
    bounds = game_type(rules).books.bounds
    plies = len(entry.partition(" moves ")[2].split())
    if plies <= bounds.short:
        return False
    if plies > bounds.longest:
        return True
    try:
        line = read_opening(rules, entry)
    except ValueError:
        return False  # it is reported with the book's other mistakes
    if line.ending():
        return True
    if abs(line.material_won()) < bounds.decisive:
        return False
    for _ in range(_LONGEST_EXCHANGE):  # an opening may stop before a recapture
        captures = [] if line.ending() else line.winning_captures()
        if not captures:
            break
        line.add(captures[0])
    return abs(line.material_won()) >= bounds.decisive
