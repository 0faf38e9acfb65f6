"""From a log's history to the numbered rating list that sorters use, and from that to tables."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, Self, TypeVar

import numpy as np

from tourney.log.history import LoggedHistory
from tourney.log.state import LogState
from tourney.ranking.arrays import Floats, Ints
from tourney.ranking.estimates import Estimates
from tourney.ranking.goal import Pair
from tourney.ranking.rating_list import Games, RatingList, Rounds, added
from tourney.ranking.ratings import LOGIT_PER_ELO, UNKNOWN_ERROR, Z95
from tourney.ranking.settings import RankingSettings, RatingSettings
from tourney.ranking.sorters.placing import Placing
from tourney.standings.flaws import blank_scores
from tourney.standings.listed import Listed
from tourney.standings.table import Row, Table, Wdl, indexed, without

_Field = TypeVar("_Field", bound=Table)

_VAGUEST = 500
"""In Elo. A sketch with a wider interval shows only what it assumes."""


class NumberedList:
    """The field is numbered first. With a history, the engines that have left are on the list too.

    The history never has the log's own games, so theirs would otherwise be lost to it.
    A fixed rating always stays, or the scale would change.
    """

    def __init__(
        self,
        log: LogState,
        field: Sequence[str],
        history: LoggedHistory | None,
        settings: RatingSettings,
        ranking: RankingSettings,
    ) -> None:
        self._ranking = ranking
        others = {*history.players, *log.totals.engines()} if history else set()
        self.fixed = settings.anchors
        self.names = (*field, *sorted(others.union(self.fixed).difference(field)))
        index = {name: i for i, name in enumerate(self.names)}
        games, rounds = self._earlier(log, history, len(field), index) if history else ({}, {})
        self.rating_list = RatingList(
            len(field),
            len(self.names),
            games,
            rounds,
            {index[name]: elo for name, elo in self.fixed.items()},
            settings.advantage,
            tuple(i for i, name in enumerate(field) if name in ranking.place),
        )

    @classmethod
    def of(
        cls,
        log: LogState,
        field: Sequence[str],
        history: LoggedHistory | None,
        settings: RatingSettings,
        ranking: RankingSettings,
    ) -> Self | None:
        """None if the field's own table says all that there is to say."""
        is_needed = history or (ranking.goal.precision and (ranking.place or settings.fixed))
        return cls(log, field, history, settings, ranking) if is_needed else None

    def placing(self, has_budget: bool) -> Placing | None:
        """If the goal is a precision. With no `place`, it is asked of the whole field."""
        rating_list, precision = self.rating_list, self._ranking.goal.precision
        if precision is None:
            return None
        free = (i for i in range(rating_list.k) if i not in rating_list.fixed)
        engines = rating_list.newcomers if self._ranking.place else free
        return Placing(precision, rating_list, tuple(engines), has_budget)

    def whole(self, field: Table, estimates: Estimates) -> Listed:
        """`field` is the table of the new games."""
        rows = [
            replace(
                row, elo=estimates.elo[i], error=estimates.error[i], bound=estimates.bounds.get(i)
            )
            for i, row in enumerate(self._rows(field, len(self.names)))
        ]
        origin = (*self.rating_list.reference, *self.rating_list.fixed)[0]
        groups = sorted(estimates.groups, key=lambda group: origin not in group)
        order = (i for group in groups for i in sorted(group, key=lambda i: -rows[i].elo))
        return self._listed(field, [rows[i] for i in order], estimates)

    def sketched(self, field: Table, counts: Floats) -> Listed:
        """The field alone, with rough ratings. It is quick enough for every frame of a run."""
        mean, covariance = self.rating_list.sketch(counts).belief
        errors = Z95 * np.sqrt(np.maximum(covariance.diagonal(), 0)) / LOGIT_PER_ELO
        errors[errors > _VAGUEST] = UNKNOWN_ERROR
        rows = [
            replace(row, elo=float(mean[i] / LOGIT_PER_ELO), error=float(errors[i]), bound=None)
            for i, row in enumerate(self._rows(field, len(field.names)))
        ]
        return self._listed(field, sorted(rows, key=lambda row: -row.elo), field.ratings)

    def _listed(self, table: Table, rows: list[Row], ratings: Estimates) -> Listed:
        own_rows = tuple(sorted(table.rows, key=lambda row: row.index))
        rows.sort(key=lambda row: not (row.games or row.name in self.fixed))
        table = replace(
            table, names=self.names, rows=tuple(rows), ratings=ratings, fixed=self.fixed
        )
        return Listed(
            **{each.name: getattr(table, each.name) for each in fields(Table)},
            own_rows=own_rows,
            newcomers=tuple(self.rating_list.newcomers),
            reference=self.rating_list.reference,
        )

    def _rows(self, field: Table, count: int) -> list[Row]:
        """Of the first so many players, by number. They have no estimate yet, and no rank."""
        size, new = len(self.names), {row.index: row for row in field.rows}
        rows = []
        for i, (first, second) in enumerate(self.rating_list.results[:count].astype(int).tolist()):
            row = new.get(i) or Row(i, self.names[i], 1, size, 0, 0, None, Wdl(), Wdl(), {}, False)
            row = replace(
                row, as_first=row.as_first.plus(*first), as_second=row.as_second.plus(*second)
            )
            rows.append(replace(row, rank_best=1, rank_worst=size))
        return rows

    def _earlier(
        self, log: LogState, history: LoggedHistory, k: int, index: Mapping[str, int]
    ) -> tuple[Games, Rounds]:
        number = np.array([index[name] for name in history.players])
        scores, rounds = history.score_table, history.round_table
        for table in (scores, rounds):
            table[:, :2] = number[table[:, :2]]
        departed = [pair for pair in log.totals.scores if max(map(index.__getitem__, pair)) >= k]
        # Only the field's forfeits widen an interval, so others must not move the ratings.
        if self._ranking.forfeits == "doubt":
            spoiled = log.totals.spoiled_pairings()
            departed = [pair for pair in departed if pair not in spoiled]
        pairings = [pair for pair in departed if pair in log.streams]
        played = indexed({pair: log.totals.scores[pair] for pair in departed}, self.names)
        if pairings:
            played = without(played, indexed(blank_scores(log, pairings), self.names))
        whole = [(*map(index.get, pair), *log.streams[pair].round_counts()) for pair in pairings]
        more = np.array(whole, dtype=np.int64).reshape(-1, 7)
        return added(_by_pair(scores), played), added(_rounds(rounds), _rounds(more))


def on_list(field: _Field, listed: Listed) -> _Field:
    """The field's table, in its own order and with its own games, but with the list's estimates."""
    rated = {row.index: row for row in listed.rows}
    pairs = ((row, rated[row.index]) for row in field.rows)
    rows = tuple(replace(row, elo=on.elo, error=on.error, bound=on.bound) for row, on in pairs)
    return replace(field, rows=rows, ratings=listed.ratings.of_first(len(rows)), fixed=listed.fixed)


def _rounds(table: Ints) -> Rounds:
    """With the lower number first in each pair."""
    mirrored = table[:, [1, 0, 6, 5, 4, 3, 2]]
    return _by_pair(np.where(table[:, :1] < table[:, 1:2], table, mirrored))


def _by_pair(table: Ints) -> dict[Pair, Any]:
    first, second, *counts = table.T.tolist()
    return dict(zip(zip(first, second, strict=True), zip(*counts, strict=True), strict=True))
