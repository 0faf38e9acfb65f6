"""Verdicts and games when an engine fails to finish games, and when a field grows."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, product
from typing import Literal

import numpy as np

from benchmarks.sorters.bench import SEED, Bench, Rows, figure
from tourney.games.rules import Excuse
from tourney.log.credits import Attempt, Leg, round_result
from tourney.ranking.arrays import Floats
from tourney.ranking.assumptions import certify, start_sorter
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.methods import Method
from tourney.ranking.obstacles import obstacles
from tourney.ranking.played import Played
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.ranking.settings import Question
from tourney.ranking.shares import FieldGrowth, first_shares
from tourney.ranking.sprt import Sprt
from tourney.simulation.matrix import from_elo
from tourney.simulation.parallel import spread
from tourney.simulation.random_results import RandomResults

_DRAW_RATE = 0.6
_DELTA = 0.2
_GOAL = Goal(_DELTA, 30)
_LOOK_GROWTH = 1.1
_ROUNDS_A_FIELD = 2000

Verdict = Literal["right", "wrong", "unreliable"]


@dataclass(frozen=True)
class Case:
    """Item 0 fails, in a share of the games that it would lose, draw and win."""

    elo: tuple[float, ...]
    goal: Goal = _GOAL
    test: Sprt | None = None
    fails: tuple[float, float, float] = (0, 0, 0)
    replayed: bool = False
    """Such a game is played again, and is not forfeited."""
    as_scored: bool = False
    """Forfeits and replays are taken as evidence."""


_JUST_BEHIND, _JUST_AHEAD = Case((0, 30.01)), Case((30.01, 0))
_TEST = Sprt(0, 20, _DELTA, _DELTA, "logistic")
CASES = {
    "no faults": _JUST_AHEAD,
    "the stronger fails in 15% of its games": replace(_JUST_AHEAD, fails=(0.15, 0.15, 0.15)),
    "the stronger fails in 20% of its wins": replace(_JUST_AHEAD, fails=(0, 0, 0.2)),
    "the stronger fails in 2% of its wins": replace(_JUST_AHEAD, fails=(0, 0, 0.02)),
    "the weaker has 80% of its losses replayed": replace(
        _JUST_BEHIND, fails=(0.8, 0, 0), replayed=True
    ),
    "the weaker has 2% of its losses replayed": replace(
        _JUST_BEHIND, fails=(0.02, 0, 0), replayed=True
    ),
    "assuming Elo, the strongest of three fails in 10% of its wins": Case(
        (30.01, 0, -30.01), Goal(_DELTA, 30, assume="elo"), fails=(0, 0, 0.1)
    ),
    "SPRT at H0, no faults": Case((0, 0), Goal(), _TEST),
    "SPRT at H0, 20% of the candidate's losses replayed": Case(
        (0, 0), Goal(), _TEST, (0.2, 0, 0), replayed=True
    ),
    "SPRT at H1, the candidate fails in 10% of its wins": Case((20, 0), Goal(), _TEST, (0, 0, 0.1)),
}
COSTS = {
    "two engines 100 Elo apart": Case((100, 0), Goal(margin=10)),
    "two engines 20 Elo apart": Case((20, 0), Goal(margin=10)),
    "two equal engines": Case((0, 0), Goal(margin=10)),
}
_RATES = (0, 0.001, 0.01, 0.05)


def fault_errors(bench: Bench) -> Rows:
    yield ["case", "wrong, as scored", "wrong", "unreliable", "games"]
    for name, case in CASES.items():
        before = spread(partial(play, replace(case, as_scored=True)), bench.runs(100), None, None)
        runs = spread(partial(play, case), bench.runs(100), None, None)
        shares = _share(before, "wrong"), _share(runs, "wrong"), _share(runs, "unreliable")
        yield [name, *(f"{share:.1%}" for share in shares), _games(runs)]


def fault_costs(bench: Bench) -> Rows:
    yield ["case", *(f"{rate * 100:g}%" for rate in _RATES)]
    for name, case in COSTS.items():
        row = [name]
        for rate in _RATES:
            faulty = replace(case, fails=(rate, rate, rate))
            runs = spread(partial(play, faulty), bench.runs(20), None, None)
            stopped = _share(runs, "unreliable")
            row.append(_games(runs) + f" ({stopped:.0%})" * bool(stopped))
        yield row


def growth(bench: Bench) -> Rows:
    yield ["a field that grows from 2 to 10", "stated", "any claim was ever false"]
    for name, follow in {"with `--follow`": True, "between runs": False}.items():
        runs = spread(partial(_grow, follow), bench.runs(200), None, None)
        yield [name, f"{runs[0][0]:.0%}", f"{np.mean([false for _, false in runs]):.1%}"]


def play(case: Case, number: int) -> tuple[Verdict, int]:
    """The verdict and the games. It gives up as a run does."""
    k, rng = len(case.elo), np.random.default_rng([SEED, number])
    mu = from_elo(case.elo).mu
    odds = {
        pair: _round_odds(case, float(mu[pair]), pair[0] == 0) for pair in combinations(range(k), 2)
    }
    streams: defaultdict[Pair, bytearray] = defaultdict(bytearray)
    method = Method("sprt", sprt=case.test) if case.test else Method("frontier")
    goal = replace(case.goal, shares=first_shares(method, case.goal, k))
    question = Question(list(map(str, range(k))), method, goal)
    driver = start_sorter(question, Played(streams))
    certificate, next_look = certify(k, goal), 0.0
    while requests := driver.advance():
        rounds = sum(map(len, streams.values()))
        if rounds >= next_look:
            next_look = _LOOK_GROWTH * rounds
            certificate.update(streams, driver.choices)
            if obstacles(question, certificate, streams):
                return "unreliable", 2 * rounds
        for request in requests:
            more = max(0, request.upto - len(streams[request.pair]))
            streams[request.pair] += bytes(rng.choice(256, more, p=odds[request.pair]).tolist())
    assert driver.order
    return "wrong" if _is_wrong(case, driver.order) else "right", 2 * sum(driver.read.values())


def _is_wrong(case: Case, order: tuple[int, ...]) -> bool:
    if case.test:
        lead = case.elo[0] - case.elo[1]
        return lead <= case.test.elo0 if order[0] == 0 else lead >= case.test.elo1
    return any(case.elo[j] - case.elo[i] > case.goal.margin for i, j in combinations(order, 2))


def _round_odds(case: Case, mu: float, can_fail: bool) -> Floats:
    """The chance of each byte of a stream."""
    draw = _DRAW_RATE * 2 * min(mu, 1 - mu)
    game = 1 - mu - draw / 2, draw, mu - draw / 2
    fails = np.array(case.fails) * can_fail
    legs = {Leg(points): game[points] * (1 - fails[points]) for points in range(3)}
    failing = float(fails @ game)
    if case.replayed:
        attempts = (Attempt(0, Excuse.OUTAGE),)
        legs |= {Leg(points, attempts=attempts): failing * game[points] for points in range(3)}
    else:
        legs[Leg(0, forfeited=True)] = failing
    odds = np.zeros(256)
    for one, other in product(legs, repeat=2):
        result = round_result(one, other, "doubt")
        odds[result.score if case.as_scored else result.byte] += legs[one] * legs[other]
    return odds


def _grow(follow: bool, number: int) -> tuple[float, bool]:
    """The stated chance of error at the end, and whether any bound was ever false."""
    elo = 30.01 * np.arange(10)
    mu = from_elo(elo.tolist()).mu
    source, growth, false = RandomResults(mu, _DRAW_RATE, SEED + number), FieldGrowth(), False
    first = first_shares(Method("frontier"), _GOAL, 2, expects_more=follow)
    for k in range(2, 11):
        shares = growth.shares_for(k, first, is_first_field=k == 2)
        growth.begin_field(k, shares)
        growth.count_engines(k)
        streams = {p: source.results(p, 0, _ROUNDS_A_FIELD) for p in combinations(range(k), 2)}
        bounds = certify(k, Goal(_DELTA, shares=shares), streams).bounds()
        false |= bool((2 * mu[:k, :k] - 1 < -np.tanh(bounds * LOGIT_PER_ELO / 2)).any())
    return growth.error(_DELTA), false


def _share(runs: list[tuple[Verdict, int]], verdict: Verdict) -> float:
    return sum(found == verdict for found, _ in runs) / len(runs)


def _games(runs: list[tuple[Verdict, int]]) -> str:
    return figure(math.fsum(games for _, games in runs) / len(runs))
