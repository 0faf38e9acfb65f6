"""False certificates when a premise fails, with and without the guard against that."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np

from benchmarks.sorters import fields
from benchmarks.sorters.bench import SEED, Bench, Rows
from tourney.ranking.arrays import Floats
from tourney.ranking.assumptions import certify, start_sorter
from tourney.ranking.conclusion import Conclusion
from tourney.ranking.drivers.batches import BatchDriver
from tourney.ranking.drivers.protocol import Driver
from tourney.ranking.goal import Assumption, Goal, Pair, State
from tourney.ranking.methods import Method
from tourney.ranking.played import Batch, Played, cut
from tourney.ranking.settings import Question
from tourney.ranking.shares import first_shares
from tourney.simulation.matrix import from_elo
from tourney.simulation.parallel import spread
from tourney.simulation.random_results import RandomResults
from tourney.simulation.simulator import has_false_claim

_FRONTIER = Method("frontier")
_POOLED = Goal(margin=10, assume="elo")
_DRAW_RATE = 0.6
_BOOK, _CORRELATION = 400, 0.2

Streams = dict[Pair, bytearray]
Errors = tuple[bool, bool]
"""Whether a run went wrong without the guard, and with it."""


def premises(bench: Bench) -> Rows:
    cases: dict[str, tuple[Callable[[int], Errors], int]] = {
        "far opponents: a false bound": (_far_opponent, 50),
        "shared openings: a false bound": (_shared_openings, 50),
        "misfit: a false bound": (_misfit, 50),
    }
    rings: dict[Assumption, int] = {"no-cycles": 120, "elo": 40}
    for assume, runs in rings.items():
        for elo in (20, 60):
            kind = "pooled" if assume == "elo" else "direct"
            cases[f"a ring of {elo} Elo, {kind}: Certified"] = partial(_ring, elo, assume), runs
    yield ["case", "runs", "without the guard", "with it"]
    for name, (case, full) in cases.items():
        errors = spread(case, bench.runs(full), None, None)
        yield [name, str(len(errors)), *(f"{share:.0%}" for share in np.mean(errors, axis=0))]


def spot_check_costs(bench: Bench) -> Rows:
    yield ["field", "runs", "more games"]
    cases: dict[str, tuple[Floats, float, float | None, int]] = {
        name: (fields.stored(name).mu, 0, None, 20) for name in ("puzzle", "noisy20", "shogi")
    }
    for k, step, runs in ((3, 20, 60), (3, 60, 60), (10, 60, 20)):
        mu = from_elo(range(0, k * step, step)).mu
        cases[f"{k} engines {step} Elo apart"] = mu, 10, _DRAW_RATE, runs
    for name, (mu, margin, draw_rate, full) in cases.items():
        rounds = spread(partial(_rounds, mu, margin, draw_rate), bench.runs(full), None, None)
        met, ended = np.sum(rounds, axis=0)
        yield [name, str(len(rounds)), f"{ended / met - 1:.1%}"]


def _rounds(mu: Floats, margin: float, draw_rate: float | None, number: int) -> tuple[int, int]:
    conclusion, when_met = _run(mu, _FRONTIER, Goal(margin=margin), draw_rate, number)
    return when_met, conclusion.certificate.rounds.total()


def _far_opponent(number: int) -> Errors:
    """A gauntlet of an engine 200 Elo ahead of four others, on an unbalanced book."""
    from scipy.special import ndtr

    elo = np.array([215, 30, 20, 10, 0])
    # Each side wins its good opening half of the time between equals, and never its bad one.
    gaps = (elo[:, None] - elo) / 139
    mu = 0.5 + (ndtr(gaps) - ndtr(-gaps)) / 4
    conclusion, _ = _run(mu, Method("gauntlet", rounds=4000), _POOLED, 0.9, number)
    batches = [replace(b, distances={}) for b in conclusion.choices if isinstance(b, Batch)]
    unguarded = certify(len(mu), _POOLED, conclusion.streams, batches).summary()
    return has_false_claim(unguarded, mu, _POOLED), has_false_claim(conclusion.summary, mu, _POOLED)


def _shared_openings(number: int) -> Errors:
    """Eight equal engines play 400 rounds a pair, on one book of 400 lines or on their own."""
    k, rng = 8, np.random.default_rng([SEED, number])
    pairs = list(combinations(range(k), 2))
    batches = [Batch(dict.fromkeys(pairs, (8 * n, 8)), known=n) for n in range(_BOOK // 8)]

    def is_false(shared: bool) -> bool:
        skills, streams = rng.normal(0, math.sqrt(_CORRELATION), (k, _BOOK)), {}
        for i, j in pairs:
            if not shared:
                skills = rng.normal(0, math.sqrt(_CORRELATION), (k, _BOOK))
            lead = skills[i] - skills[j] + rng.normal(0, math.sqrt(1 - 2 * _CORRELATION), _BOOK)
            results = np.digitize(rng.permutation(lead), [-1.6, -0.55, 0.55, 1.6])
            streams[i, j] = results.astype(np.uint8).tobytes()
        # Of equals either may be called the stronger, so count the claims against one order.
        return bool(np.tril(certify(k, _POOLED, streams, batches).bounds() == 0).any())

    return is_false(shared=True), is_false(shared=False)


def _misfit(number: int) -> Errors:
    """Six engines are 5 Elo apart, except that the first loses to the second by 40."""
    mu = from_elo([25, 20, 15, 10, 5, 0]).mu.copy()
    mu[1, 0] = from_elo([40, 0]).mu[0, 1]
    mu[0, 1] = 1 - mu[1, 0]
    question, streams = _question(mu, _FRONTIER, _POOLED), Streams()
    driver = BatchDriver(question, Played(streams), certify(6, question.goal), lambda _: math.inf)
    _play(driver, streams, RandomResults(mu, _DRAW_RATE, SEED + number))
    guarded, _ = _run(mu, _FRONTIER, _POOLED, _DRAW_RATE, number)
    unguarded = driver.certificate.summary()
    return has_false_claim(unguarded, mu, _POOLED), has_false_claim(guarded.summary, mu, _POOLED)


def _ring(elo: float, assume: Assumption, number: int) -> Errors:
    p = from_elo([elo, 0]).mu[0, 1]
    mu = np.array([[0.5, p, 1 - p], [1 - p, 0.5, p], [p, 1 - p, 0.5]])
    goal = Goal(margin=10, assume=assume)
    conclusion, when_met = _run(mu, _FRONTIER, goal, _DRAW_RATE, number)
    would_certify = when_met > 0
    if assume == "elo":
        question, streams = conclusion.question, Streams()
        certificate = certify(3, question.goal)
        driver = BatchDriver(question, Played(streams), certificate, lambda _: math.inf)
        would_certify = _play(driver, streams, RandomResults(mu, _DRAW_RATE, SEED + number)) > 0
    return would_certify, conclusion.state is State.CERTIFIED


def _question(mu: Floats, method: Method, goal: Goal) -> Question:
    shared = replace(goal, shares=first_shares(method, goal, len(mu)))
    return Question([str(engine) for engine in range(len(mu))], method, shared)


def _run(
    mu: Floats, method: Method, goal: Goal, draw_rate: float | None, number: int
) -> tuple[Conclusion, int]:
    question, streams = _question(mu, method, goal), Streams()
    driver = start_sorter(question, Played(streams))
    when_met = _play(driver, streams, RandomResults(mu, draw_rate, SEED + number))
    read = cut(streams, driver.read, len(mu))
    return Conclusion(question, read, driver.choices, True, driver.certificate), when_met


def _play(driver: Driver, streams: Streams, source: RandomResults) -> int:
    """To the end. Returns the rounds when the goal was first met, or 0 if it never was."""
    when_met = 0
    while True:
        requests = driver.advance()
        if not when_met and driver.certificate.working_summary().met:
            when_met = sum(driver.read.values())
        if not requests:
            return when_met
        for request in requests:
            stream = streams.setdefault(request.pair, bytearray())
            stream += source.results(request.pair, len(stream), request.upto)
