"""Refuses openings after which `max_plies` leaves no move. Their games would all be draws."""

from collections.abc import Iterator
from typing import Protocol

from tourney.errors import FileError, InputError
from tourney.openings.book import Book

_SHORTEST_MOVE = len(" e4")


class PlyLimit(Protocol):
    @property
    def max_plies(self) -> int: ...

    @property
    def use_move_number(self) -> bool: ...

    def ply_cap(self, start: str) -> int:
        """How many plies may follow `start`."""


def no_move_after(opening: str, limit: PlyLimit) -> str:
    counted = "counts from move 1" if limit.use_move_number else "counts the opening too"
    return (
        f"adjudication.max_plies = {limit.max_plies} {counted}, which leaves the engines no move "
        f"after {opening}; raise it, or use shorter openings"
    )


def refuse_long_lines(book: Book, limit: PlyLimit) -> None:
    for index in _suspects(book, limit):
        try:
            line = book.line(index)
        except InputError:
            continue  # it is never played
        if len(line.moves) >= limit.ply_cap(line.start):
            raise FileError(*book.place(index), no_move_after("this opening", limit))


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
