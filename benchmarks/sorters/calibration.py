"""Checks of the forecast and of the SPRT against simulated truth."""

import math
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import logit

from benchmarks.sorters.bench import SEED, Bench, Rows, figure
from benchmarks.sorters.close_fields import NIGHT
from benchmarks.sorters.fields import CloseField, close, close_held_out
from tourney.ranking.assumptions import KINDS, certify, start_sorter
from tourney.ranking.evidence.betting import OUTCOMES, edge
from tourney.ranking.games_needed import Forecast, easier_goals, forecast
from tourney.ranking.goal import Assumption, Goal
from tourney.ranking.methods import Method
from tourney.ranking.played import Played
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.ranking.settings import Question
from tourney.ranking.shares import first_shares
from tourney.ranking.sprt import Sprt
from tourney.simulation.matrix import from_elo
from tourney.simulation.parallel import spread
from tourney.simulation.random_results import RandomResults, round_odds
from tourney.simulation.simulator import play, simulate

DRAW_RATE = 0.4
_STOPS_GROWTH = 1.25
"""Of the games, between two stops of a run at which a forecast may be made."""


def logistic_elo(test: Sprt, elo: float, draw_rate: float) -> float:
    """The ordinary Elo lead that is `elo` in the test's own model."""
    if test.model == "logistic" or elo == 0:
        return elo

    def excess(guess: float) -> float:
        lead = edge(guess)
        deviation = math.sqrt(round_odds((1 + lead) / 2, draw_rate) @ (OUTCOMES - lead) ** 2)
        return lead / deviation - elo * LOGIT_PER_ELO / math.sqrt(2)

    return float(brentq(excess, -900, 900))


def sprt(bench: Bench) -> Rows:
    yield ["model", "bounds", "H1 accepted at elo0", "games", "H0 accepted at elo1", "games"]
    for model in ("normalized", "logistic"):
        for elo1 in (10, 50, 200):
            test = Sprt(0, elo1, model=model)
            row = [model, f"[0, {elo1}]"]
            for elo in (0, elo1):
                matrix = from_elo([logistic_elo(test, elo, 0.5), 0])
                method, runs = Method("sprt", sprt=test), bench.runs(2000)
                result = simulate(matrix, method, Goal(), runs=runs, seed=SEED, draw_rate=0.5)
                row += [f"{result.wrong_runs / result.runs:.1%}", figure(result.mean_games)]
            yield row


class _Run:
    """One simulated run of `frontier`, which can be stopped and continued."""

    def __init__(
        self, question: Question, source: RandomResults, played: Played, budget: float
    ) -> None:
        self._source = source
        self.streams = {pair: bytearray(stream) for pair, stream in played.streams.items()}
        self.driver = start_sorter(
            question,
            replace(played, streams=self.streams),
            lambda read: budget - read if read < budget else math.inf,
        )

    def play(self, rounds: int | None = None) -> Played:
        """To the goal, or until it has so many rounds. Returns what it has read."""
        play(self.driver, self.streams, self._source, rounds)
        read = dict(self.driver.read)
        streams = {pair: bytes(self.streams[pair][:n]) for pair, n in read.items() if n}
        return Played(streams, list(self.driver.choices), read, read, read)


Outcomes = dict[str, tuple[int, Forecast]]
"""By when it was made: the games that were still to come, and their forecast."""


def _games(played: Played) -> int:
    return 2 * sum(played.head_start.values())


def _on_the_way(question: Question, field: CloseField, source: RandomResults) -> Outcomes:
    run, k, goal = _Run(question, source, Played({}), math.inf), question.k, question.goal
    stops = [run.play(k)]
    while run.driver.order is None:
        stops.append(run.play(math.ceil(_STOPS_GROWTH * _games(stops[-1]) / 2)))
    total, certificate = _games(stops[-1]), certify(k, goal)
    elo = (logit(field.matrix.mu[:, 0]) / LOGIT_PER_ELO).tolist()
    from_truth = forecast(certificate, elo=elo, draw_rate=field.draw_rate)
    outcomes = {"from true ratings": (total, from_truth)}
    for when, share in (("a tenth of the way", 0.1), ("half way", 0.5)):
        stop = next(stop for stop in stops if _games(stop) * _STOPS_GROWTH**0.5 >= share * total)
        certificate = certify(k, goal, stop.streams, stop.choices)
        outcomes[when] = total - _games(stop), forecast(certificate)
    return outcomes


def _after_a_night(question: Question, _: CloseField, source: RandomResults) -> Outcomes:
    run = _Run(question, source, Played({}), NIGHT / 2)
    night = run.play(NIGHT // 2)
    expected = forecast(run.driver.certificate)
    return {"after a night": (_games(run.play()) - _games(night), expected)}


def _for_easier_goals(question: Question, _: CloseField, source: RandomResults) -> Outcomes:
    run = _Run(question, source, Played({}), NIGHT / 2)
    night, outcomes = run.play(NIGHT // 2), {}
    for setting, goal in easier_goals(question.goal, question.k).items():
        end = _Run(replace(question, goal=goal), source, night, math.inf).play()
        when = f"after a night, for `{setting}` = {getattr(goal, setting)}"
        outcomes[when] = _games(end) - _games(night), forecast(run.driver.certificate, goal)
    return outcomes


def _random(k: int, deviation: float, margin: float, number: int) -> CloseField:
    elo = np.random.default_rng([SEED, k, number]).normal(0, deviation, k)
    return CloseField(from_elo(elo.tolist()), margin, DRAW_RATE)


def _close(name: str, _: int) -> CloseField:
    return close()[name]


def _held_out(number: int) -> CloseField:
    fields = list(close_held_out().values())
    return fields[number % len(fields)]


class _Case(NamedTuple):
    field: Callable[[int], CloseField]
    """By the run's number."""
    check: Callable[[Question, CloseField, RandomResults], Outcomes]
    runs: tuple[int, int]
    """With no cycles, and assuming Elo."""
    goal: Goal = Goal()


_CASES = {
    "builds12": _Case(partial(_close, "builds12"), _after_a_night, (8, 4)),
    "same16": _Case(partial(_close, "same16"), _after_a_night, (3, 2)),
    "checkpoints30": _Case(partial(_close, "checkpoints30"), _after_a_night, (3, 2)),
    "list30": _Case(partial(_close, "list30"), _after_a_night, (3, 2)),
    "the four held-out close fields": _Case(_held_out, _after_a_night, (8, 4)),
    "10 close engines": _Case(partial(_random, 10, 8, 10), _for_easier_goals, (4, 4)),
    "10 close engines, top 1": _Case(
        partial(_random, 10, 20, 10), _on_the_way, (10, 8), Goal(top=1)
    ),
    "4 engines": _Case(partial(_random, 4, 200, 10), _on_the_way, (40, 10)),
    "12 engines": _Case(partial(_random, 12, 200, 10), _on_the_way, (14, 6)),
    "12 engines, top 3": _Case(partial(_random, 12, 200, 10), _on_the_way, (16, 6), Goal(top=3)),
    "12 engines, agreement 0.8": _Case(
        partial(_random, 12, 200, 0), _on_the_way, (16, 6), Goal(agreement=0.8)
    ),
}


def forecasts(bench: Bench) -> Rows:
    yield ["field and goal", "forecast", "no cycles", "assuming Elo"]
    runs = [
        (label, assume, number)
        for label, case in _CASES.items()
        for assume, count in zip(KINDS, case.runs, strict=True)
        for number in range(bench.runs(count))
    ]
    checked = spread(partial(_check, runs), len(runs), None, None)
    rows: dict[tuple[str, str], dict[Assumption, list[tuple[int, Forecast]]]] = {}
    for (label, assume, _), outcomes in zip(runs, checked, strict=True):
        for when, outcome in outcomes.items():
            rows.setdefault((label, when), {kind: [] for kind in KINDS})[assume].append(outcome)
    for heads, columns in rows.items():
        yield [*heads, *map(_cell, columns.values())]


def _check(runs: list[tuple[str, Assumption, int]], index: int) -> Outcomes:
    label, assume, number = runs[index]
    case, method = _CASES[label], Method("frontier")
    field, seed = case.field(number), zlib.crc32(f"{SEED} {label} {assume} {number}".encode())
    goal = replace(case.goal, margin=field.margin, assume=assume)
    goal = replace(goal, shares=first_shares(method, goal, len(field.matrix.mu)))
    source = RandomResults(field.matrix.mu, field.draw_rate, seed)
    return case.check(Question(field.matrix.names, method, goal, seed), field, source)


def _cell(outcomes: list[tuple[int, Forecast]]) -> str:
    if not outcomes:
        return ""
    ratio = np.median([max(1, games) / max(1, f.games) for games, f in outcomes])
    held = sum(f.low <= games <= f.high for games, f in outcomes)
    return f"{ratio:.2f}, {held} of {len(outcomes)}"
