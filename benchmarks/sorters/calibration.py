"""Checks of the forecast and of the SPRT against simulated truth."""

import math
from functools import partial

import numpy as np
from scipy.optimize import brentq

from benchmarks.sorters.bench import SEED, Bench, Rows, figure
from tourney.ranking.assumptions import certify, start_sorter
from tourney.ranking.certificate import Certificate
from tourney.ranking.evidence.betting import OUTCOMES, edge
from tourney.ranking.games_needed import forecast
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.methods import Method
from tourney.ranking.played import Played, cut
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.ranking.settings import Question
from tourney.ranking.sprt import Sprt
from tourney.simulation.matrix import from_elo
from tourney.simulation.parallel import spread
from tourney.simulation.random_results import RandomResults, round_odds
from tourney.simulation.simulator import play, simulate

DRAW_RATE = 0.4
SPREAD = 200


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


def forecasts(bench: Bench) -> Rows:
    yield ["field and goal", "from true ratings", "a tenth of the way", "half way"]
    for label, k, goal, runs in (
        ("4 engines, margin 10", 4, Goal(margin=10), 200),
        ("12 engines, margin 10", 12, Goal(margin=10), 100),
        ("12 engines, agreement 0.8", 12, Goal(agreement=0.8), 100),
        ("12 engines, top 3, margin 10", 12, Goal(margin=10, top=3), 100),
        ("12 engines, margin 10, assuming Elo", 12, Goal(margin=10, assume="elo"), 40),
    ):
        checks = _forecasts(k, goal, bench.runs(runs), SEED)
        yield [label, *(f"{ratio:.2f}, {covered:.0%} in range" for ratio, covered in checks)]


def _forecasts(k: int, goal: Goal, runs: int, seed: int) -> list[tuple[float, float]]:
    """At three stages of a run: the median of actual over forecast, and the share in range."""
    checks = np.array(spread(partial(_check_forecast, k, goal, seed), runs, None, None))
    return list(zip(np.median(checks[..., 0], axis=0), checks[..., 1].mean(axis=0), strict=True))


def _check_forecast(k: int, goal: Goal, seed: int, number: int) -> list[tuple[float, bool]]:
    elo = np.random.default_rng([seed, number]).normal(0, SPREAD, k).tolist()
    matrix = from_elo(elo)

    def after(rounds: int | None) -> Certificate:
        streams: dict[Pair, bytearray] = {}
        question = Question(matrix.names, Method("frontier"), goal, seed)
        driver = start_sorter(question, Played(streams))
        play(driver, streams, RandomResults(matrix.mu, DRAW_RATE, number), rounds)
        return certify(k, goal, cut(streams, driver.read, k), driver.choices)

    total = after(None).rounds.total()
    stages = [(total, forecast(certify(k, goal), elo=elo, draw_rate=DRAW_RATE))]
    stages += [(total - n, forecast(after(n))) for n in (total // 10, total // 2)]
    return [(2 * n / max(1, f.games), f.low <= 2 * n <= f.high) for n, f in stages]
