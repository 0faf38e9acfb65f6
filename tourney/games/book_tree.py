"""Lists the lines of a book that stores moves by position, and so has no lines as such."""

import heapq
from collections.abc import Hashable, Iterator, Mapping
from typing import Protocol, TypeVar

P = TypeVar("P")

DEFAULT_PLIES = 16
MAX_POSITIONS = 20_000  # to look up; each takes about 0.2 ms


class BookTree(Protocol[P]):
    """P is a position."""

    def key(self, position: P) -> Hashable: ...

    def weighted_moves(self, position: P) -> Mapping[str, int]:
        """The book's legal moves, each with a positive weight."""

    def after(self, position: P, move: str) -> P: ...

    def is_over(self, position: P) -> bool: ...


def book_lines(tree: BookTree[P], root: P, plies: int | None) -> list[tuple[str, ...]]:
    return sorted(_walk(tree, root, DEFAULT_PLIES if plies is None else plies))


def _walk(tree: BookTree[P], root: P, plies: int) -> Iterator[tuple[str, ...]]:
    """Follows the likeliest lines first, so that in a huge book only rare ones are cut short."""
    # Each node is (-probability, moves, position, the keys of the positions before it).
    frontier = [(-1.0, tuple[str, ...](), root, tuple[Hashable, ...]())]
    seen: set[Hashable] = set()
    while frontier and len(seen) < MAX_POSITIONS:
        priority, moves, position, before = heapq.heappop(frontier)
        key = tree.key(position)
        if key in before:
            yield moves[:-1]  # the book repeats a position
        if key in seen:
            continue
        seen.add(key)
        weights = tree.weighted_moves(position) if len(moves) < plies else {}
        if not weights and not tree.is_over(position):
            yield moves
        for move, weight in weights.items():
            share = priority * weight / sum(weights.values())
            child = tree.after(position, move)
            heapq.heappush(frontier, (share, (*moves, move), child, (*before, key)))
    yield from (moves for _, moves, position, _ in frontier if not tree.is_over(position))
