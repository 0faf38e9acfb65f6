"""The table of engines that every kind of result has, and how it is made from totals of games."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tourney.log.totals import ForfeitKind, GameTotals, Pairing
from tourney.ranking.arrays import Ints
from tourney.ranking.estimates import Bound, Estimates
from tourney.ranking.goal import Pair
from tourney.ranking.ratings import pair_table

if TYPE_CHECKING:  # `rate` uses none of these, and importing them would double its start-up
    from tourney.log.searches import EngineSearches
    from tourney.ranking.settings import RatingSettings
    from tourney.ranking.summary import Summary

Scores = dict[tuple[int, int], tuple[int, int, int]]  # by (first, second): wins, draws, losses
_MANY_FORFEITS = 0.1  # of an engine's games


class Wdl(NamedTuple):
    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def games(self) -> int:
        return sum(self)

    @property
    def score(self) -> float | None:
        """From 0 to 1."""
        return (self.wins + self.draws / 2) / self.games if self.games else None

    def plus(self, wins: int, draws: int, losses: int) -> Wdl:
        return Wdl(self.wins + wins, self.draws + draws, self.losses + losses)


class Gap(NamedTuple):
    """How far an engine is estimated to be ahead of another."""

    elo: float
    error: float  # half of the 95% interval


@dataclass(frozen=True)
class Row:
    index: int  # into `Table.names`, and so into every table
    name: str
    rank_best: int
    rank_worst: int
    elo: float
    error: float  # half of the 95% interval
    bound: Bound | None  # shown in place of those two, if only one-sided results place it
    as_first: Wdl  # as White or sente
    as_second: Wdl
    forfeits: Mapping[str, int]  # by cause
    forfeits_matter: bool  # they have shaped its place

    @property
    def results(self) -> Wdl:
        return self.as_first.plus(*self.as_second)

    @property
    def games(self) -> int:
        return self.as_first.games + self.as_second.games

    @property
    def points(self) -> float:
        wins, draws, _ = self.results
        return wins + draws / 2


@dataclass(frozen=True)
class Table:
    """A snapshot: nothing in it changes as more games are played."""

    games: int  # all, with those of engines that have left
    names: tuple[str, ...]
    rows: tuple[Row, ...]  # strongest first
    scores: Scores
    ratings: Estimates
    fixed: Mapping[str, float]  # the Elo of each anchor
    endings: Mapping[str, int]
    forfeits: Mapping[ForfeitKind, int]  # among these engines

    def results(self, one: int, other: int) -> Wdl:
        """Of one engine against another, with both colours."""
        losses, draws, wins = self.scores.get((other, one), (0, 0, 0))
        return Wdl(*self.scores.get((one, other), ())).plus(wins, draws, losses)

    def gaps(self) -> dict[int, Gap]:
        """By each row's index, its gap to the next row, where the games give one."""
        pairs = list(pairwise(self.rows))
        errors = self.ratings.gap_errors([(upper.index, lower.index) for upper, lower in pairs])
        return {
            upper.index: Gap(self.ratings.lead(upper.index, lower.index), error)
            for (upper, lower), error in zip(pairs, errors, strict=True)
            if error is not None
        }

    def forfeit_causes(self) -> Counter[str]:
        return sum((Counter(row.forfeits) for row in self.rows), Counter())

    def searches_of(self, row: Row) -> EngineSearches:
        from tourney.log.searches import EngineSearches

        return EngineSearches()

    def is_placed(self, row: Row) -> bool:
        return row.games > 0

    def places(self) -> Sequence[int | None]:
        """Of each row that has one."""
        return range(1, len(self.rows) + 1)

    def grouped(self, rows: Sequence[Row]) -> list[Sequence[Row]]:
        """The rows, split where the places begin again."""
        return [rows]

    def group_numbers(self) -> dict[int, int]:
        """By each engine's index, its group, from 1. Empty if games link all of the engines."""
        groups = self.ratings.groups
        numbers = {index: number for number, group in enumerate(groups, 1) for index in group}
        return numbers if len(groups) > 1 else {}


def tabulate(
    totals: GameTotals,
    names: Sequence[str],
    settings: RatingSettings,
    summary: Summary | None = None,
    rounds: Mapping[Pair, Sequence[int]] | None = None,
    blank: Mapping[Pairing, Sequence[int]] | None = None,
) -> Table:
    """The table of these engines, in the certificate's order or else by group and rating.

    The ratings leave out the `blank` games.
    """
    k, scores = len(names), indexed(totals.scores, names)
    fixed = {names.index(name): elo for name, elo in settings.anchors.items()}
    rated = without(scores, indexed(blank, names)) if blank else scores
    ratings = Estimates(k, rated, fixed=fixed, advantage=settings.advantage, rounds=rounds)
    as_first, as_second = _by_colour(k, scores)
    causes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    known = set(names)
    forfeits = {kind: n for kind, n in totals.forfeits.items() if known.issuperset(kind[:2])}
    for kind, number in forfeits.items():
        causes[kind.offender][kind.cause] += number
    places = fair_places = _places(ratings)
    forfeited = indexed(totals.forfeited, names)
    if forfeited:
        finished = without(rated, forfeited)
        fair_places = _places(Estimates(k, finished, fixed=fixed, advantage=settings.advantage))

    def row(i: int) -> Row:
        count, games = causes[names[i]].total(), as_first[i].games + as_second[i].games
        return Row(
            index=i,
            name=names[i],
            rank_best=int(summary.rank_best[i]) if summary else 1,
            rank_worst=int(summary.rank_worst[i]) if summary else k,
            elo=float(ratings.elo[i]),
            error=float(ratings.error[i]),
            bound=ratings.bounds.get(i),
            as_first=as_first[i],
            as_second=as_second[i],
            forfeits=dict(causes[names[i]]),
            forfeits_matter=count > 0
            and (fair_places[i] < places[i] or count >= _MANY_FORFEITS * games),
        )

    by_rating = (i for group in ratings.groups for i in sorted(group, key=places.__getitem__))
    order = summary.order if summary else by_rating
    rows, endings = tuple(row(int(i)) for i in order), dict(totals.endings)
    return Table(
        totals.games, tuple(names), rows, scores, ratings, settings.anchors, endings, forfeits
    )


def indexed(scores: Mapping[Pairing, Sequence[int]], names: Sequence[str]) -> Scores:
    index = {name: i for i, name in enumerate(names)}
    return {
        (index[first], index[second]): (wins, draws, losses)
        for (first, second), (wins, draws, losses) in scores.items()
        if first in index and second in index
    }


def without(scores: Scores, part: Scores) -> Scores:
    rest = scores | {
        pair: (scores[pair][0] - wins, scores[pair][1] - draws, scores[pair][2] - losses)
        for pair, (wins, draws, losses) in part.items()
    }
    return {pair: counts for pair, counts in rest.items() if any(counts)}


def _by_colour(k: int, scores: Scores) -> tuple[list[Wdl], list[Wdl]]:
    first, second, wins, draws, losses = pair_table(scores, 3).T.astype(np.int64)

    def sums(engine: Ints, *counts: Ints) -> list[Wdl]:
        columns = (np.bincount(engine, each, k).astype(np.int64).tolist() for each in counts)
        return list(map(Wdl, *columns))

    return sums(first, wins, draws, losses), sums(second, losses, draws, wins)


def _places(ratings: Estimates) -> list[int]:
    return [
        int(place)
        for place in np.argsort(np.argsort(-np.asarray(ratings.elo_for_order), kind="stable"))
    ]
