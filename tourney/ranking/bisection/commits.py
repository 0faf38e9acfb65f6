"""The commits of a bisection, numbered from 0 for GOOD, each the first parent of the next."""

from collections.abc import Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from tourney.ranking.goal import Pair


@dataclass(frozen=True)
class Commits:
    count: int  # with GOOD and BAD
    built: Set[int] = frozenset()  # those that are known to play
    stepped_over: Set[int] = frozenset()  # those that cannot
    same_program: Set[Pair] = frozenset()  # by their checks, which may have missed a file
    same_searches: Set[Pair] = frozenset()  # which may yet differ in games

    @property
    def ends(self) -> Pair:
        return 0, self.count - 1

    @cached_property
    def links(self) -> list[Pair]:
        """Each commit after its parent, or after the last before it that is not stepped over."""
        return list(pairwise(n for n in range(self.count) if n not in self.stepped_over))

    def among(self, built: Set[int]) -> "Commits":
        """What was known when only these had been built."""
        return replace(
            self,
            built=built,
            same_program={pair for pair in self.same_program if built >= set(pair)},
            same_searches={pair for pair in self.same_searches if built >= set(pair)},
        )
