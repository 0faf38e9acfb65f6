"""What each pair's rounds say of the Elo between its commits, as a normal estimate."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tourney.ranking.arrays import Bools, Floats, Ints
from tourney.ranking.bisection.commits import Commits
from tourney.ranking.evidence.betting import OUTCOMES
from tourney.ranking.goal import Pair
from tourney.ranking.ratings import LOGIT_PER_ELO

_ELO_PER_X = 2 / LOGIT_PER_ELO
_USUAL_VARIANCE, _LEAST_VARIANCE = 0.25, 0.01  # of a round's x
_PRIOR_ROUNDS = 6  # that a pair's variance borrows from the other pairs
_NOISE = 1.4  # a pair whose variance is within this factor of the usual one has that
# What is known without a game stands for so many tied rounds.
_SAME_PROGRAM, _SAME_SEARCHES = 10_000, 48
_TIE = np.eye(5)[2]


class Leads(NamedTuple):
    """Of the older commit of each pair.

    They are scores, scaled so that a small one is in Elo. In real Elo a sweep would be too
    uncertain to say anything, and for finding one drop any scale will do.
    """

    pairs: Ints
    spans: Bools  # by pair and commit: whether that commit's change is a part of the lead
    means: Floats
    variances: Floats
    round_variance: float  # of one round, in a pair that has not played

    @classmethod
    def of(cls, commits: Commits, counts: Mapping[Pair, Floats]) -> "Leads":
        """From the five counts of each pair that has played, for its older commit."""
        played = np.array([*counts.values()]).reshape(-1, 5)
        usual = _variance(_scatter(played).sum(), played.sum(), _USUAL_VARIANCE)
        ties = dict.fromkeys(commits.same_searches, _SAME_SEARCHES)
        ties |= dict.fromkeys(commits.same_program, _SAME_PROGRAM)
        known = {**counts} | {pair: counts.get(pair, 0) + n * _TIE for pair, n in ties.items()}
        known = {pair: each for pair, each in known.items() if each.any()}
        table = np.array([*known.values()]).reshape(-1, 5)
        rounds = table.sum(axis=1)
        x = table @ OUTCOMES / (rounds + 0.5)  # which keeps a sweep's Elo finite
        # Commits that play the same games tie every round, and so are soon known to be level.
        own = _variance(_scatter(table), rounds, usual)
        variances = np.clip(usual, own / _NOISE, own * _NOISE) / rounds
        pairs, numbers = np.array([*known], dtype=np.int64).reshape(-1, 2), np.arange(commits.count)
        return cls(
            pairs,
            (pairs[:, :1] < numbers) & (numbers <= pairs[:, 1:]),
            _ELO_PER_X * x,
            _ELO_PER_X**2 * variances,
            _ELO_PER_X**2 * float(usual),
        )

    def in_elo(self) -> "Leads":
        x = self.means / _ELO_PER_X
        variances = self.variances / (1 - x**2) ** 2
        return self._replace(means=_ELO_PER_X * np.arctanh(x), variances=variances)


def _scatter(table: Floats) -> Floats:
    scatter: Floats = table @ OUTCOMES**2 - (table @ OUTCOMES) ** 2 / table.sum(axis=1).clip(1)
    return scatter


def _variance(scatter: Floats, rounds: Floats, prior: Floats | float) -> Floats:
    return np.maximum(_LEAST_VARIANCE, (scatter + _PRIOR_ROUNDS * prior) / (rounds + _PRIOR_ROUNDS))
