"""Each pairing's stream of openings, and the one from which pooled rounds are dealt theirs.

Round n's opening depends only on the seed, the two names and n. It may be worked out from the keys
of the earlier rounds, since those depend on nothing else, but never by making those rounds again.
A dealt opening is known by its place in the stream and its key.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import count, islice
from typing import Any, Protocol

from tourney.errors import FileError, InputError
from tourney.events import Emit, Notice
from tourney.games.registry import read_opening
from tourney.games.rules import Opening, OpeningBuilder, Rules
from tourney.openings.book import Book
from tourney.openings.lookahead import Lookahead, OpeningRecipe, OpeningRequests
from tourney.openings.random_moves import add_random_moves, as_opening, random_start
from tourney.openings.seeded_random import SeededRandom, shuffled_index, stable_hash

RANDOM_PLIES = 8
_EXTRA_PLIES = 2  # added to a book's line
_TRIES_PER_LENGTH = 4
_TRIES_FROM_BOOK = 64  # a book of forced lines or bare endings can run out of continuations too
_MOST_TRIES = 10_000  # to find a dealt opening again

_SHORTEST_MOVE = len(" e4")


class PlyLimit(Protocol):
    @property
    def max_plies(self) -> int: ...

    @property
    def use_move_number(self) -> bool: ...

    def ply_cap(self, start: str) -> int:
        """How many plies may follow `start`."""


class OpeningSequences:
    def __init__(
        self,
        rules: Rules,
        book: Book | None,
        *,
        seed: int,
        plies: int | None,
        repeat: bool,
        emit: Emit,
        requests: OpeningRequests | None = None,
        limit: PlyLimit | None = None,
        can_begin: Callable[[str], bool] | None = None,
    ) -> None:
        """`plies` is the length of random openings: a book was cut when it was loaded.

        `can_begin` says whether every engine can be given a start position. If not, no pairing is.
        """
        self._can_begin = can_begin
        self._rules = rules
        self._book = book
        self._seed, self._dealing_seed = seed, stable_hash(seed)
        self._plies = RANDOM_PLIES if plies is None else plies
        self._repeat = repeat
        self._emit = emit
        self._opening_requests = requests
        self._limit = limit
        self._said: set[str] = set()

    def refuse_long_openings(self) -> None:
        """Raises InputError if the limit leaves no move after one of the openings."""
        if self._limit is None:
            return
        if self._book is not None:
            _refuse_long_lines(self._book, self._limit)
        elif self._plies >= self._limit.max_plies:
            raise InputError(_no_move_after(f"{self._plies} random plies", self._limit))

    def sequence(self, name_a: str, name_b: str, used: Sequence[int]) -> Iterator[Opening]:
        """The openings from round len(used) on, given the keys of the rounds before."""
        pairing = stable_hash(self._seed, *sorted((name_a, name_b)))
        openings = self._sequence(pairing, len(used), set() if self._repeat else set(used))
        return map(self._within_limit, openings)

    def to_deal(self, start: int, used: set[int]) -> Iterator[tuple[int, Opening]]:
        """From this place on, the openings whose keys are not `used`, each with its place."""
        seed, size = self._dealing_seed, len(self._book or ())
        ahead = Lookahead(self._opening_requests, self._dealt_recipe)
        for place in count(start):
            if self._book is not None and place >= size:
                self._say_book_ran_out(self._book, "The pairings together have")
            opening = ahead.take(place)
            if self._book is not None and place < size:
                opening = opening or self._from_book(self._book, seed, place)
            elif not (opening and self._is_free(opening, used)):
                opening = self._first_unused(SeededRandom(seed, place), used)
            if opening and self._is_free(opening, used):
                used.add(opening.key)
                yield place, self._within_limit(opening)

    def dealt(self, place: int, key: int) -> Opening:
        """The one that `to_deal` gave."""
        seed = self._dealing_seed
        tries: Iterable[Opening | None]
        if self._book is not None and place < len(self._book):
            tries = [self._from_book(self._book, seed, place)]
        else:
            tries = islice(self._candidates(SeededRandom(seed, place)), _MOST_TRIES)
        for opening in tries:
            if opening and opening.key == key:
                return opening
        raise InputError("the log has dealt an opening that its book and seed do not give")

    def _dealt_recipe(self, place: int) -> OpeningRecipe:
        from_book = self._book_recipe(self._dealing_seed, place) if self._book else None
        return from_book or self._first_recipe(self._dealing_seed, place)

    def _first_unused(self, rng: SeededRandom, used: set[int]) -> Opening:
        return next(each for each in self._candidates(rng) if self._is_free(each, used))

    def _is_free(self, opening: Opening, used: set[int]) -> bool:
        if self._can_begin and not self._can_begin(opening.start):
            self._say_once(
                "The book has positions that an XBoard engine without `setboard` cannot be given, "
                "so they are left out for all engines."
            )
            return False
        return opening.key not in used

    def _say_book_ran_out(self, book: Book, who_has: str) -> None:
        self._say_once(
            f"{who_has} used every opening in {book.path.name}, so the book's lines "
            "are now extended with random moves. A larger book avoids this."
        )

    def _within_limit(self, opening: Opening) -> Opening:
        """Openings grow longer when new positions become scarce."""
        plies = len(opening.moves)
        if self._limit and plies >= self._limit.ply_cap(opening.start):
            grown = f"the openings, which have grown to {plies} plies as the shorter ones ran out"
            raise InputError(_no_move_after(grown, self._limit))
        return opening

    def _sequence(self, pairing: int, number: int, used: set[int]) -> Iterator[Opening]:
        """It holds no board between rounds: rsshogi's must be freed by the thread that made it."""
        if self._book is not None and not self._repeat:
            # Earlier rounds took at least `number` places of the shuffle. Any further places
            # that they took hold positions that are used by now, so they are skipped again.
            ahead = Lookahead(self._opening_requests, partial(self._book_recipe, pairing))
            for place in range(number, len(self._book)):
                opening = ahead.take(place) or self._from_book(self._book, pairing, place)
                if opening and self._is_free(opening, used):
                    used.add(opening.key)
                    number += 1
                    yield opening
            self._say_book_ran_out(self._book, "A pairing has")
        ahead = Lookahead(self._opening_requests, partial(self._first_recipe, pairing))
        for round_ in count(number):
            opening = ahead.take(round_)
            if not (opening and self._is_free(opening, used)):
                opening = self._first_unused(SeededRandom(pairing, round_), used)
            if not self._repeat:
                used.add(opening.key)
            yield opening

    def _candidates(self, rng: SeededRandom) -> Iterator[Opening]:
        """One round's candidates. They grow longer, so that a new position always comes."""
        if self._book is not None:
            for attempt in range(_TRIES_FROM_BOOK):
                line = self._read(self._book, rng.below(len(self._book)))
                plies = _EXTRA_PLIES * (1 + attempt // _TRIES_PER_LENGTH)
                if line and (self._repeat or add_random_moves(line, plies, rng)):
                    yield as_opening(line)
            self._say_once(
                f"The lines in {self._book.path.name} lead to too few new positions, so some "
                "rounds start from random openings."
            )
        for attempt in count():
            line = read_opening(self._rules, random_start(self._rules, rng))
            if add_random_moves(line, self._plies + attempt // _TRIES_PER_LENGTH, rng):
                yield as_opening(line)

    def _from_book(self, book: Book, pairing: int, place: int) -> Opening | None:
        line = self._read(book, shuffled_index(place, len(book), pairing))
        return as_opening(line) if line else None

    def _book_recipe(self, pairing: int, place: int) -> OpeningRecipe | None:
        book = self._book
        assert book is not None
        if place >= len(book):
            return None
        return OpeningRecipe(book.entry(shuffled_index(place, len(book), pairing)))

    def _first_recipe(self, pairing: int, round_: int) -> OpeningRecipe:
        """The first attempt of `_candidates`."""
        if self._book is None:
            return OpeningRecipe(None, self._plies, (pairing, round_))
        entry = self._book.entry(SeededRandom(pairing, round_).below(len(self._book)))
        if self._repeat:
            return OpeningRecipe(entry)
        return OpeningRecipe(entry, _EXTRA_PLIES, (pairing, round_))

    def _read(self, book: Book, index: int) -> OpeningBuilder[Any] | None:
        try:
            return book.line(index)
        except InputError as error:
            self._say_once(f"Skipping an opening: {error}")
            return None

    def _say_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self._emit(Notice(message))


def _no_move_after(opening: str, limit: PlyLimit) -> str:
    counted = "counts from move 1" if limit.use_move_number else "counts the opening too"
    return (
        f"adjudication.max_plies = {limit.max_plies} {counted}, which leaves the engines no move "
        f"after {opening}; raise it, or use shorter openings"
    )


def _refuse_long_lines(book: Book, limit: PlyLimit) -> None:
    """Their games would all be draws."""
    for index in _suspects(book, limit):
        try:
            line = book.line(index)
        except InputError:
            continue  # it is never played
        if len(line.moves) >= limit.ply_cap(line.start):
            raise FileError(*book.place(index), _no_move_after("this opening", limit))


def _suspects(book: Book, limit: PlyLimit) -> Iterator[int]:
    """Playing through every entry would take minutes."""
    shortest = 0 if limit.use_move_number else _SHORTEST_MOVE * limit.max_plies
    for index in book.longer_than(shortest):
        position, _, moves = book.entry(index).partition(" moves ")
        plies = len(moves.split())
        if limit.use_move_number:
            numbers = [int(word[:9]) for word in position.split()[-2:] if word.isdecimal()]
            plies += 2 * max(numbers, default=1)
        if plies >= limit.max_plies:
            yield index
