"""The uncertified practice: a round robin, stopped once an Elo fit shows 95% for all neighbours."""

from functools import partial
from statistics import fmean

import numpy as np

from tourney.ranking import ratings
from tourney.ranking.arrays import Floats
from tourney.simulation.matrix import Matrix
from tourney.simulation.parallel import spread

FIRST_LOOK = 10
"""Games for each pair before the first look. After that, a look follows every 5% more games."""
GIVE_UP = 30_000_000


def practice(matrix: Matrix, runs: int, seed: int) -> tuple[float, int]:
    """The mean games, and the number of runs that ended in a wrong order."""
    done = spread(partial(_run, matrix.mu, seed), runs, None, None)
    return fmean(games for games, _ in done), sum(wrong for _, wrong in done)


def _run(mu: Floats, seed: int, number: int) -> tuple[int, bool]:
    rng = np.random.default_rng([seed, number])
    first, second = np.triu_indices(len(mu), 1)
    pairs = list(zip(first.tolist(), second.tolist(), strict=True))
    wins, each = np.zeros(len(pairs), dtype=int), 0
    while True:
        more = max(1, each // 20) if each else FIRST_LOOK
        wins += rng.binomial(more, mu[first, second])
        each += more
        games = {pair: (won, 0, each - won) for pair, won in zip(pairs, wins.tolist(), strict=True)}
        fitted = ratings.fit(len(mu), games)
        order = np.argsort(fitted.elo)[::-1]
        is_sure = all(los >= 0.95 for los in map(fitted.los, order[:-1], order[1:]))
        if is_sure or each * len(pairs) >= GIVE_UP:
            return each * len(pairs), bool(np.triu(mu[np.ix_(order, order)] < 0.5).any())
