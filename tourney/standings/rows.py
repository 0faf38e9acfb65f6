"""From a log's totals to the rows of the table, with their ratings."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from tourney.log.totals import ForfeitKind, GameTotals, Pairing
from tourney.ranking.goal import Pair
from tourney.ranking.ratings import Ratings, fit
from tourney.standings.table import Results, Row, Scores

if TYPE_CHECKING:  # `rate` starts faster without them
    from tourney.ranking.settings import RatingSettings
    from tourney.ranking.summary import Summary

_MANY_FORFEITS = 0.1  # of an engine's games


def _indexed(scores: Mapping[Pairing, Sequence[int]], names: Sequence[str]) -> Scores:
    index = {name: i for i, name in enumerate(names)}
    return {
        (index[first], index[second]): (wins, draws, losses)
        for (first, second), (wins, draws, losses) in scores.items()
        if first in index and second in index
    }


def _without(scores: Scores, part: Scores) -> Scores:
    rest = scores | {
        pair: (scores[pair][0] - wins, scores[pair][1] - draws, scores[pair][2] - losses)
        for pair, (wins, draws, losses) in part.items()
    }
    return {pair: counts for pair, counts in rest.items() if any(counts)}


def forfeits_among(totals: GameTotals, names: Sequence[str]) -> dict[ForfeitKind, int]:
    known = set(names)
    return {kind: n for kind, n in totals.forfeits.items() if {*kind[:2]} <= known}


def tabulate(
    totals: GameTotals,
    names: Sequence[str],
    settings: RatingSettings,
    summary: Summary | None = None,
    rounds: Mapping[Pair, Sequence[int]] | None = None,
    blank: Mapping[Pairing, Sequence[int]] | None = None,
) -> tuple[tuple[Row, ...], Scores, Ratings]:
    """The table of these engines, in the certificate's order or else by rating.

    The ratings leave out the `blank` games.
    """
    k, scores = len(names), _indexed(totals.scores, names)
    anchor = (names.index(settings.anchor), settings.anchor_elo) if settings.anchor else None
    rated = _without(scores, _indexed(blank, names)) if blank else scores
    ratings = fit(k, rated, anchor=anchor, advantage=settings.advantage, rounds=rounds)
    as_first, as_second = [Results()] * k, [Results()] * k
    for (first, second), (wins, draws, losses) in scores.items():
        as_first[first] = as_first[first].plus(wins, draws, losses)
        as_second[second] = as_second[second].plus(losses, draws, wins)
    causes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for kind, number in forfeits_among(totals, names).items():
        causes[kind.offender][kind.cause] += number
    places = _places(ratings)
    fair_places = places
    if forfeited := _indexed(totals.forfeited, names):
        fair_places = _places(fit(k, _without(rated, forfeited), advantage=settings.advantage))

    def row(i: int) -> Row:
        forfeits = dict(causes[names[i]])
        count, games = sum(forfeits.values()), as_first[i].games + as_second[i].games
        return Row(
            index=i,
            name=names[i],
            rank_best=int(summary.rank_best[i]) if summary else 1,
            rank_worst=int(summary.rank_worst[i]) if summary else k,
            elo=float(ratings.elo[i]),
            error=float(ratings.error[i]),
            as_first=as_first[i],
            as_second=as_second[i],
            forfeits=forfeits,
            forfeits_matter=count > 0
            and (fair_places[i] < places[i] or count >= _MANY_FORFEITS * games),
        )

    order = summary.order if summary else sorted(range(k), key=places.__getitem__)
    return tuple(row(int(i)) for i in order), scores, ratings


def _places(ratings: Ratings) -> list[int]:
    return [int(place) for place in np.argsort(np.argsort(-np.asarray(ratings.elo), kind="stable"))]
