"""A snapshot of a tournament, from which every view is drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from tourney.log.journal import Record
from tourney.log.records import Session
from tourney.log.state import WorkerTotals
from tourney.log.totals import GameTotals, Pairing
from tourney.ranking.certificate import Summary
from tourney.ranking.goal import Pair
from tourney.ranking.match_score import MatchScore
from tourney.ranking.ratings import Ratings, fit
from tourney.ranking.settings import RatingSettings
from tourney.ranking.sprt import SprtState

Scores = dict[tuple[int, int], tuple[int, int, int]]  # by (first, second): wins, draws, losses
_MANY_FORFEITS = 0.1  # of an engine's games
_UNEQUAL_SPEED = 1.5


class State(StrEnum):
    RUNNING = "running"
    CERTIFIED = "certified"
    BUDGET = "budget"  # or a fixed schedule has ended short of the goal
    INTERRUPTED = "interrupted"
    CYCLE = "cycle"  # certified results contradict every order
    DECIDED = "decided"  # an SPRT has reached a bound
    ESTIMATED = "estimated"  # games from elsewhere


def final_state(summary: Summary, sprt: SprtState | None, sorter_finished: bool) -> State:
    if sprt:
        return State.DECIDED if sprt.decision else State.BUDGET
    if summary.met:
        return State.CERTIFIED
    return State.CYCLE if sorter_finished and summary.cycles else State.BUDGET


@dataclass(frozen=True)
class Row:
    index: int  # into `Standings.names`, and so into every table
    name: str
    rank_best: int
    rank_worst: int
    elo: float
    error: float  # half of the 95% interval
    games: int
    points: float
    forfeits: Mapping[str, int]  # by cause
    forfeits_matter: bool  # they have shaped its place


@dataclass(frozen=True)
class Proof:
    """The certificate and what it stands on."""

    summary: Summary
    threshold: float  # the log of the evidence that certifies
    streams: Mapping[Pair, bytes]  # half-points for the pair's first, a round a byte


@dataclass(frozen=True)
class Standings:
    state: State
    title: str
    games: int  # in the whole log, with those of engines that have left
    names: tuple[str, ...]
    rows: tuple[Row, ...]  # strongest first
    scores: Scores
    ratings: Ratings
    anchor: str | None
    endings: Mapping[str, int]
    # Games from elsewhere have none of the rest.
    session: Session | None = None
    proof: Proof | None = None
    sprt: SprtState | None = None
    sprt_score: MatchScore | None = None  # the candidate's, in the rounds that the test counts
    workers: Mapping[str, WorkerTotals] = field(default_factory=dict)
    recent_forfeits: tuple[Record, ...] = ()  # journal entries

    @property
    def decision(self) -> str | None:
        return self.sprt.decision if self.sprt else None

    @property
    def speed_ratio(self) -> float | None:
        """The fastest worker's speed over the slowest's, if that is large and clocks are used."""
        speeds = [
            builder.speed for builder in self.workers.values() if builder.speed and builder.games
        ]
        engines = self.session.engines.values() if self.session else ()
        if speeds and any(engine.time_control != "-" for engine in engines):
            ratio = max(speeds) / min(speeds)
            return ratio if ratio >= _UNEQUAL_SPEED else None
        return None


def _indexed(scores: Mapping[Pairing, Sequence[int]], names: Sequence[str]) -> Scores:
    index = {name: i for i, name in enumerate(names)}
    return {
        (index[first], index[second]): (wins, draws, losses)
        for (first, second), (wins, draws, losses) in scores.items()
        if first in index and second in index
    }


def tabulate(
    totals: GameTotals,
    names: Sequence[str],
    settings: RatingSettings,
    summary: Summary | None = None,
    rounds: Mapping[Pair, Sequence[int]] | None = None,
) -> tuple[tuple[Row, ...], Scores, Ratings]:
    """The table of these engines, in the certificate's order or else by rating."""
    k, scores = len(names), _indexed(totals.scores, names)
    anchor = (names.index(settings.anchor), settings.anchor_elo) if settings.anchor else None
    ratings = fit(k, scores, anchor=anchor, advantage=settings.advantage, rounds=rounds)
    games, points = [0] * k, [0.0] * k
    for (first, second), (wins, draws, losses) in scores.items():
        for engine, won in ((first, wins), (second, losses)):
            games[engine] += wins + draws + losses
            points[engine] += won + draws / 2
    places = _places(ratings)
    fair_places = places
    if forfeited := _indexed(totals.forfeited, names):
        fair = scores | {
            pair: (scores[pair][0] - wins, scores[pair][1] - draws, scores[pair][2] - losses)
            for pair, (wins, draws, losses) in forfeited.items()
        }
        fair_places = _places(fit(k, fair, advantage=settings.advantage))

    def row(i: int) -> Row:
        forfeits = dict(totals.forfeits.get(names[i], {}))
        count = sum(forfeits.values())
        return Row(
            index=i,
            name=names[i],
            rank_best=int(summary.rank_best[i]) if summary else 1,
            rank_worst=int(summary.rank_worst[i]) if summary else k,
            elo=float(ratings.elo[i]),
            error=float(ratings.error[i]),
            games=games[i],
            points=points[i],
            forfeits=forfeits,
            forfeits_matter=count > 0
            and (fair_places[i] < places[i] or count >= _MANY_FORFEITS * games[i]),
        )

    order = summary.order if summary else sorted(range(k), key=places.__getitem__)
    return tuple(row(int(i)) for i in order), scores, ratings


def _places(ratings: Ratings) -> list[int]:
    return [int(place) for place in np.argsort(np.argsort(-np.asarray(ratings.elo), kind="stable"))]
