"""The table of how often the 95% intervals of Elo hold the true rating when a run has stopped."""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.sorters.bench import SEED, Bench, Rows
from tourney.ranking import ratings
from tourney.ranking.arrays import Floats
from tourney.ranking.assumptions import start_sorter
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.methods import Method
from tourney.ranking.played import Played
from tourney.ranking.settings import Question
from tourney.ranking.shares import first_shares
from tourney.simulation.matrix import from_elo
from tourney.simulation.parallel import spread
from tourney.simulation.random_results import RandomResults
from tourney.simulation.simulator import play

RUNS = 30
DRAW_RATE = 0.5
FIELDS = {
    "2 engines, 30 Elo apart": [30, 0],
    "6 equals": [0] * 6,
    "6 builds within 50 Elo": [50, 34, 28, 15, 9, 0],
    "8 engines, 60 Elo apart": list(range(420, -1, -60)),
}
GOALS = {
    "`no-cycles`": Goal(margin=20),
    "`elo`": Goal(margin=20, assume="elo"),
    "`precision`": Goal(precision=20),
}


def intervals(bench: Bench) -> Rows:
    """The share that hold it, and in brackets how much wider they would have to be for 95%."""
    yield ["field", *GOALS]
    for name, elo in FIELDS.items():
        runs = bench.runs(RUNS * 6 // len(elo))
        cells = []
        for goal in GOALS.values():
            misses = np.concatenate(spread(partial(_misses, elo, goal), runs, None, None))
            cells.append(f"{np.mean(misses <= 1):.0%} (×{np.quantile(misses, 0.95):.2f})")
        yield [name, *cells]


def _misses(elo: list[int], goal: Goal, number: int) -> Floats:
    """How far each estimate of one run is from the truth, in halves of its interval."""
    k, method = len(elo), Method("frontier")
    rng = np.random.default_rng([SEED, number])
    truth = rng.permutation(elo) - np.mean(elo)
    goal = replace(goal, shares=first_shares(method, goal, k))
    question = Question(list(map(str, range(k))), method, goal, number)
    streams: dict[Pair, bytearray] = {}
    driver = start_sorter(question, Played(streams))
    source = RandomResults(from_elo(truth.tolist()).mu, DRAW_RATE, int(rng.integers(2**63)))
    play(driver, streams, source, None)
    fit = ratings.fit_rounds(k, driver.certificate.counts())
    truth -= truth[fit.reference(0)].mean()
    misses: Floats = np.abs(fit.elo - truth) / fit.error
    return misses
