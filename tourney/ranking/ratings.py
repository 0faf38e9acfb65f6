"""Elo estimates, with intervals. They are a model's fit and certify nothing.

The expected score is logistic in the rating difference, and a draw is half a point. The intervals
are sandwich estimates, from the scatter that the results really have, so draws narrow them.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tourney.ranking.arrays import Floats, Ints
from tourney.ranking.evidence.betting import LOGIT_PER_ELO
from tourney.ranking.goal import Pair, pair_of

UNKNOWN_ERROR = 1000.0
"""The half-width given to a rating that no games tie to the scale."""

_PRIOR_DRAWS = 0.5
"""Imaginary draws for each item, spread over its games. They keep a 100% score finite."""
_PRIOR_ADVANTAGE = 0.25
"""The precision, in logits, of a prior that pins the advantage where the games cannot."""
_Z95 = 1.959964


@dataclass(frozen=True, eq=False)
class Ratings:
    elo: tuple[float, ...]
    error: tuple[float, ...]
    """95% half-width, against the mean of the item's group, or against the anchor."""
    advantage: float | None
    """What the first move is worth, in Elo, if it was fitted."""
    los: Floats
    """Likelihood of superiority: `los[i, j]` that i is rated above j; one half across groups."""
    groups: tuple[tuple[int, ...], ...]
    """Items linked by games, the largest group first. Ratings compare only within a group."""


def fit(
    k: int,
    games: Mapping[tuple[int, int], tuple[int, int, int]],
    *,
    anchor: tuple[int, float] | None = None,
    advantage: bool = False,
    rounds: Mapping[Pair, Sequence[int]] | None = None,
) -> Ratings:
    """Fit `games[first, second] = (first's wins, draws, first's losses)`.

    `rounds` gives pentanomial counts. With them the intervals allow for the two games of a round
    sharing an opening.
    """
    played = {key: row for key, row in sorted(games.items()) if key[0] != key[1] and any(row)}
    first, second = np.array(list(played), dtype=np.int64).reshape(-1, 2).T
    wins, draws, losses = np.array(list(played.values()), dtype=np.float64).reshape(-1, 3).T
    model = _Likelihood(k, first, second, wins + draws / 2, wins + draws + losses, advantage)
    theta = model.solve()

    p = model.expected(theta)
    scatter = wins * (1 - p) ** 2 + draws * (0.5 - p) ** 2 + losses * p**2
    if rounds:
        scatter = _scatter_of_rounds(list(played), scatter, p, model.games, rounds)
    covariance = model.covariance(theta, scatter) / LOGIT_PER_ELO**2
    own = covariance.diagonal()
    spread = np.sqrt(np.maximum(own[:, None] + own - 2 * covariance, 0.0))

    elo = theta[:k] / LOGIT_PER_ELO
    linked = model.group[:, None] == model.group
    z = np.where(linked, (elo[:, None] - elo) / np.maximum(spread, 1e-9), 0.0)
    if anchor is None:
        error = np.where(linked.sum(axis=1) > 1, _Z95 * np.sqrt(np.abs(own)), UNKNOWN_ERROR)
    else:
        error = np.where(linked[anchor[0]], _Z95 * spread[anchor[0]], UNKNOWN_ERROR)
        elo = elo - elo[anchor[0]] + anchor[1]
    groups = [tuple(np.flatnonzero(model.group == g).tolist()) for g in np.unique(model.group)]
    return Ratings(
        elo=tuple(elo.tolist()),
        error=tuple(error.tolist()),
        advantage=float(theta[k] / LOGIT_PER_ELO) if advantage else None,
        los=np.array([[math.erfc(x) / 2 for x in row.tolist()] for row in z / -math.sqrt(2)]),
        groups=tuple(sorted(groups, key=len, reverse=True)),
    )


def strengths(points: Floats) -> Floats:
    """Ratings alone, in logits, from the points that each item took from each other."""
    games = points + points.T
    first, second = np.nonzero(np.triu(games))
    model = _Likelihood(
        len(points), first, second, points[first, second], games[first, second], False
    )
    return model.solve()[:-1]


class _Likelihood:
    """The likelihood of k ratings, followed by the first move's advantage, all in logits."""

    def __init__(
        self, k: int, first: Ints, second: Ints, points: Floats, games: Floats, advantage: bool
    ) -> None:
        self.k, self.first, self.second, self.games = k, first, second, games
        self.group = _groups(k, first, second)
        self._advantage = float(advantage)
        totals = np.bincount(first, games, k) + np.bincount(second, games, k)
        self._prior = _PRIOR_DRAWS * games * (1 / totals[first] + 1 / totals[second]) / 2
        self._points, self._weight = points + self._prior / 2, games + self._prior
        # Games say nothing of a group's mean, so this holds it at zero.
        self._pin = np.zeros((k + 1, k + 1))
        self._pin[:k, :k] = (self.group[:, None] == self.group) / np.bincount(self.group)[
            self.group
        ]
        self._pin[k, k] = _PRIOR_ADVANTAGE

    def expected(self, theta: Floats) -> Floats:
        score: Floats = (1 + np.tanh(self._lead(theta) / 2)) / 2
        return score

    def solve(self) -> Floats:
        """Newton's method, halving any step that overshoots."""
        theta = np.zeros(self.k + 1)
        for _ in range(100):
            p = self.expected(theta)
            slope = self._by_parameter(self._points - self._weight * p) - self._pin @ theta
            step = np.linalg.solve(self._outer(self._weight * p * (1 - p)) + self._pin, slope)
            loss = self._loss(theta) * (1 + 1e-12)
            while self._loss(theta + step) > loss and np.abs(step).max() > 1e-7:
                step /= 2
            theta = theta + step
            if np.abs(step).max() < 1e-6:
                break
        return theta

    def covariance(self, theta: Floats, scatter: Floats) -> Floats:
        p = self.expected(theta)
        bread = np.linalg.inv(self._outer(self._weight * p * (1 - p)) + self._pin)[: self.k]
        # The prior's share keeps a handful of identical results from looking exact.
        covariance: Floats = bread @ self._outer(scatter + self._prior / 2) @ bread.T
        return covariance

    def _lead(self, theta: Floats) -> Floats:
        lead: Floats = theta[self.first] - theta[self.second] + self._advantage * theta[-1]
        return lead

    def _loss(self, theta: Floats) -> float:
        lead = self._lead(theta)
        misfit = self._weight @ np.logaddexp(0, lead) - self._points @ lead
        return float(misfit + theta @ self._pin @ theta / 2)

    def _by_parameter(self, values: Floats) -> Floats:
        """Xᵀ·values, where X holds the derivatives of each pairing's lead."""
        net = np.bincount(self.first, values, self.k) - np.bincount(self.second, values, self.k)
        return np.append(net, self._advantage * values.sum())

    def _outer(self, weights: Floats) -> Floats:
        """Xᵀ·diag(weights)·X."""
        matrix = np.zeros((self.k + 1, self.k + 1))
        matrix[self.first, self.second] = -weights
        matrix += matrix.T
        np.fill_diagonal(matrix, -matrix.sum(axis=1))
        matrix[-1] = matrix[:, -1] = self._advantage * self._by_parameter(weights)
        return matrix


def _groups(k: int, first: Ints, second: Ints) -> Ints:
    """Label each item with the lowest index that games link it to."""
    label = np.arange(k)
    while (label[first] != label[second]).any():
        np.minimum.at(label, label[first], label[second])
        np.minimum.at(label, label[second], label[first])
        while (label != label[label]).any():
            label = label[label]
    return label


def _scatter_of_rounds(
    keys: list[tuple[int, int]],
    scatter: Floats,
    expected: Floats,
    games: Floats,
    rounds: Mapping[Pair, Sequence[int]],
) -> Floats:
    """Replace the scatter of single games by that of whole rounds, where there are any."""
    rows: dict[Pair, list[int]] = {}
    for row, key in enumerate(keys):
        rows.setdefault(pair_of(*key), []).append(row)
    scatter = scatter.copy()
    for pair, both in rows.items():
        counts = rounds.get(pair, ())
        if len(both) == 2 and any(counts):
            mean = expected[both[0]] + 1 - expected[both[1]]
            squares = sum(count * (r / 2 - mean) ** 2 for r, count in enumerate(counts))
            scatter[both] = games[both] * squares / (2 * sum(counts))
    return scatter
