"""Elo estimates, with intervals. They are a model's fit and certify nothing.

The expected score is logistic in the rating difference, and a draw is half a point. The intervals
are sandwich estimates, from the scatter that the results really have, so draws narrow them.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from tourney.ranking.arrays import Floats, Ints
from tourney.ranking.goal import Pair
from tourney.ranking.rating_model import Covariance, RatingModel
from tourney.ranking.reference import choose_reference

Fixed = Mapping[int, float]
"""The Elo of each engine whose rating is given."""

UNKNOWN_ERROR = 1000.0
"""The half-width given to a rating that no games tie to the scale."""

LOGIT_PER_ELO = math.log(10) / 400
Z95 = 1.959964
"""Half of a 95% interval, in standard errors."""


class Ratings:
    """The intervals are slow to compute in a large field, so that waits until they are read."""

    def __init__(
        self,
        model: RatingModel,
        theta: Floats,
        scatter: Floats,
        fixed: Fixed,
        advantage: bool,
        reference: Sequence[int] = (),
    ) -> None:
        self._given_reference = np.array(reference, dtype=np.int64)
        self._model, self._theta, self._scatter, self._fixed = model, theta, scatter, fixed
        self._z_scores: dict[int, Floats] = {}
        elo = theta[:-1] / LOGIT_PER_ELO
        if fixed:
            elo[~model.is_anchored] += elo[model.is_anchored].mean()
            elo[list(fixed)] = list(fixed.values())
        self.unshifted: Floats = elo
        """`elo` with the strays still in the mean. It has the same gaps, and needs no intervals."""
        self.advantage = float(theta[-1] / LOGIT_PER_ELO) if advantage else None
        """What the first move is worth, in Elo, if it was fitted."""

    @cached_property
    def elo(self) -> tuple[float, ...]:
        elo = self.unshifted.copy()
        for group, reference in self._groups_with_strays:
            elo[group] += elo[group].mean() - elo[reference].mean()
        return tuple(elo.tolist())

    @cached_property
    def strays(self) -> frozenset[int]:
        """The engines that are left out of their group's mean."""
        parts = (
            {*group.tolist()} - {*reference.tolist()}
            for group, reference in self._groups_with_strays
        )
        return frozenset(chain.from_iterable(parts))

    @cached_property
    def groups(self) -> tuple[tuple[int, ...], ...]:
        """Engines linked by games, the largest group first. Ratings compare only within a group."""
        members: dict[int, list[int]] = {}
        for engine, group in enumerate(self._model.group.tolist()):
            members.setdefault(group, []).append(engine)
        return tuple(sorted(map(tuple, members.values()), key=len, reverse=True))

    @cached_property
    def error(self) -> tuple[float, ...]:
        """95% half-width, against the fixed ratings, or else against the mean of the group."""
        is_on_scale = self._model.is_anchored | (not self._fixed)
        return tuple(np.where(is_on_scale, self.error_within_group, UNKNOWN_ERROR).tolist())

    @cached_property
    def error_within_group(self) -> tuple[float, ...]:
        variances, label = self._covariance.variances.copy(), self._model.group
        for group, reference in self._groups_with_strays:
            variances[group] = self._covariance.variances_against(group, reference)
        is_known = (np.bincount(label)[label] > 1) | self._model.is_anchored
        return tuple(np.where(is_known, _half_widths(variances), UNKNOWN_ERROR).tolist())

    def gap_errors(self, pairs: Sequence[tuple[int, int]]) -> list[float]:
        """95% half-width of the difference within each pair, which games must link."""
        ones, others = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
        errors: list[float] = _half_widths(self._covariance.gap_variances(ones, others)).tolist()
        return errors

    def reference(self, engine: int) -> Ints:
        """The engines whose mean this one is measured from. Empty if fixed ratings do that."""
        is_member = (self._model.group == self._model.group[engine]) & ~self._model.is_anchored
        is_member[list(self.strays)] = False
        return np.flatnonzero(is_member)

    def covariance(self, engines: Sequence[int]) -> Floats:
        """In logits, of engines of one group. Its diagonal gives their `error_within_group`."""
        return self._covariance.matrix(np.array(engines), self.reference(engines[0]))

    def dispersion(self, engines: Sequence[int], within: float) -> float:
        """The scatter of their games against those within so many Elo, over that with no draws."""
        first, second = self._model.first, self._model.second
        is_near = np.abs(self.unshifted[first] - self.unshifted[second]) <= within
        chosen = is_near & (np.isin(first, engines) | np.isin(second, engines))
        expected = self._model.expected(self._theta)
        most = self._model.games * expected * (1 - expected)
        return float((self._scatter[chosen].sum() + 1) / (most[chosen].sum() + 1))

    def linked(self, one: int, other: int) -> bool:
        """Whether any chain of games joins the two."""
        return bool(self._model.group[one] == self._model.group[other])

    def los(self, upper: int, lower: int) -> float:
        """Likelihood of superiority of `upper` over `lower`; one half across groups."""
        if not self.linked(upper, lower):
            return 0.5
        if upper not in self._z_scores:
            gaps = self._covariance.variances_against(np.arange(self._model.k), np.array([upper]))
            spread = np.maximum(np.sqrt(gaps), 1e-12)
            self._z_scores[upper] = (self._theta[upper] - self._theta[:-1]) / spread
        return math.erfc(-self._z_scores[upper][lower] / math.sqrt(2)) / 2

    @cached_property
    def _groups_with_strays(self) -> list[tuple[Ints, Ints]]:
        """Each with its other engines."""
        free = [np.array(g) for g in self.groups if not self._model.is_anchored[g[0]]]
        chosen = ((group, self._reference_in(group)) for group in free)
        return [(group, reference) for group, reference in chosen if len(reference) < len(group)]

    def _reference_in(self, group: Ints) -> Ints:
        given = np.array(sorted({*group.tolist()} & {*self._given_reference}), dtype=np.int64)
        return given if len(given) else choose_reference(self._covariance, group)

    @cached_property
    def _covariance(self) -> Covariance:
        return self._model.covariance(self._theta, self._scatter)


def fit(
    k: int,
    games: Mapping[tuple[int, int], tuple[int, int, int]],
    *,
    fixed: Fixed | None = None,
    advantage: bool = False,
    rounds: Mapping[Pair, Sequence[int]] | None = None,
    reference: Sequence[int] = (),
) -> Ratings:
    """Fits `games[first, second] = (first's wins, draws, first's losses)`.

    `rounds` gives pentanomial counts for some or all of those games. With them the intervals allow
    for the two games of a round sharing an opening. A `reference` names the engines whose mean is
    zero, in place of those that would be chosen.
    """
    table = pair_table(games, 3)
    table = table[(table[:, 0] != table[:, 1]) & table[:, 2:].any(axis=1)]
    table = table[np.lexsort((table[:, 1], table[:, 0]))]
    first, second = table[:, :2].T.astype(np.int64)
    wins, draws, losses = table[:, 2:].T
    held = {engine: elo * LOGIT_PER_ELO for engine, elo in (fixed or {}).items()}
    model = RatingModel(k, first, second, wins + draws / 2, wins + draws + losses, advantage, held)
    theta = model.solve()
    p = model.expected(theta)
    scatter = wins * (1 - p) ** 2 + draws * (0.5 - p) ** 2 + losses * p**2
    if rounds and len(table):
        scatter = _scatter_with_rounds(model, scatter, p, pair_table(rounds, 5))
    return Ratings(model, theta, scatter, fixed or {}, advantage, reference)


def fit_rounds(k: int, rounds: Mapping[Pair, Sequence[int]], fixed: Fixed | None = None) -> Ratings:
    """Fits pentanomial counts alone."""
    return fit(k, games_of(rounds), fixed=fixed, rounds=rounds)


def games_of(rounds: Mapping[Pair, Sequence[int]]) -> dict[tuple[int, int], tuple[int, int, int]]:
    """Games that would give these pentanomial counts."""
    games: dict[tuple[int, int], tuple[int, int, int]] = {}
    for (i, j), (lost, half_lost, even, half_won, won) in rounds.items():
        # Only a pair's points and its rounds matter, not which game of a round won them.
        games[i, j] = (won + half_won, even + half_lost, lost)
        games[j, i] = (lost + half_lost, even + half_won, won)
    return games


def strengths(points: Floats) -> Floats:
    """Ratings alone, in logits, from the points that each engine took from each other."""
    games = points + points.T
    first, second = np.nonzero(np.triu(games))
    model = RatingModel(
        len(points), first, second, points[first, second], games[first, second], False, {}
    )
    return model.solve()[:-1]


def _half_widths(variances: Floats) -> Floats:
    return Z95 * np.sqrt(variances) / LOGIT_PER_ELO


def pair_table(counts: Mapping[Pair, Sequence[int]], width: int) -> Floats:
    """A row for each pair: its two engines, and then its counts."""
    pairs = np.fromiter(chain.from_iterable(counts), np.float64).reshape(-1, 2)
    values = np.fromiter(chain.from_iterable(counts.values()), np.float64).reshape(-1, width)
    return np.hstack([pairs, values])


def _scatter_with_rounds(
    model: RatingModel, scatter: Floats, expected: Floats, rounds: Floats
) -> Floats:
    """Replaces the scatter of single games by that of whole rounds, for the games in rounds."""
    keys = model.first * model.k + model.second  # in ascending order
    one, other = rounds[:, :2].T.astype(np.int64)
    wanted = np.stack([one * model.k + other, other * model.k + one])
    rows = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    with_both_colours = (keys[rows] == wanted).all(axis=0)
    rows, counts = rows[:, with_both_colours], rounds[with_both_colours, 2:]
    mean = expected[rows[0]] + 1 - expected[rows[1]]
    squares = (counts * (np.arange(5) / 2 - mean[:, None]) ** 2).sum(axis=1)
    single = np.maximum(1 - counts.sum(axis=1) / model.games[rows], 0)
    scatter = scatter.copy()
    scatter[rows] = squares / 2 + single * scatter[rows]
    return scatter
