"""A rating list: earlier games and fixed ratings, which put a field's estimates on its scale.

It serves estimates and the choice of games. No evidence and no certificate ever sees it.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from tourney.ranking.arrays import Bools, Floats
from tourney.ranking.estimates import Estimates
from tourney.ranking.evidence.betting import OUTCOMES
from tourney.ranking.goal import Pair
from tourney.ranking.ratings import LOGIT_PER_ELO, Fixed, games_of

Games = Mapping[tuple[int, int], tuple[int, int, int]]  # by (first, second): wins, draws, losses
Rounds = Mapping[Pair, Sequence[int]]  # the five counts
_Counts = TypeVar("_Counts", bound=Sequence[int])

_UNKNOWN = 3.0**2
"""The variance, in logits, of a rating that no games tie to the scale."""
_PRIOR_WEIGHT = 2.0
"""That of four rounds between equals. So many are taken to have had no draws."""
_NEAR = 150
"""In Elo. A newcomer's opponents are seldom further from it."""
_MOST_STEPS = 100


class Belief(NamedTuple):
    """The field's ratings on the list's scale, in logits, as a normal distribution."""

    mean: Floats
    covariance: Floats

    def after(self, information: Floats) -> Floats:
        """The covariance, once each pair's games have told so much about its gap."""
        # Fixed ratings have no variance, so this form inverts no covariance.
        factor = np.eye(len(self.mean)) + self.covariance @ _laplacian(information)
        covariance = np.linalg.solve(factor, self.covariance)
        return (covariance + covariance.T) / 2


class Sketch(NamedTuple):
    """Nearly what a fit of the whole list would say of the field, at the cost of a small one."""

    belief: Belief
    dispersion: float
    """The results' variance, over that of games with no draws."""


@dataclass(frozen=True, eq=False)
class RatingList:
    """Its first `k` players are the field. It is fitted once, when that is first needed."""

    k: int
    size: int
    games: Games
    rounds: Rounds
    fixed: Fixed
    advantage: bool = False
    newcomers: Collection[int] = ()
    _sketches: dict[bytes, Sketch] = field(default_factory=dict, init=False)  # only the latest

    @cached_property
    def results(self) -> Floats:
        """Each player's wins, draws and losses, with the first move and with the second."""
        pairs = np.array(list(self.games), dtype=np.int64).reshape(-1, 2)
        counts = np.array(list(self.games.values()), dtype=np.float64).reshape(-1, 3)
        results = np.zeros((self.size, 2, 3))
        np.add.at(results[:, 0], pairs[:, 0], counts)
        np.add.at(results[:, 1], pairs[:, 1], counts[:, ::-1])
        return results

    @property
    def is_empty(self) -> bool:
        return not (self.games or self.fixed)

    @property
    def reference(self) -> tuple[int, ...]:
        """The players whose mean is zero. New games do not change who they are."""
        return () if self.fixed else self._scale.reference

    @property
    def on_scale(self) -> Bools:
        """The engines of the field whose ratings the list gives, or defines."""
        return self._scale.on_scale

    @property
    def prior(self) -> Belief:
        return self._scale.prior

    @property
    def draw_rate(self) -> float:
        """That at which games would scatter as the field's old ones against near opponents do."""
        return 1 - self._scale.dispersion

    def estimates(self, games: Games, rounds: Rounds) -> Estimates:
        """The fit of the whole list, with these new games among the field."""
        return self._fit(games, rounds, self.reference)

    def estimates_after(self, rounds: Rounds) -> Estimates:
        """For new games that are known only as whole rounds."""
        return self.estimates(games_of(rounds), rounds)

    def sketch(self, table: Floats) -> Sketch:
        """`table` has the five counts of every pair of the field."""
        key = table.tobytes()
        if key not in self._sketches:
            self._sketches.clear()
            self._sketches[key] = self._sketch(table)
        return self._sketches[key]

    def _fit(self, games: Games, rounds: Rounds, reference: Sequence[int]) -> Estimates:
        return Estimates(
            self.size,
            added(self.games, games),
            fixed=self.fixed,
            advantage=self.advantage,
            rounds=added(self.rounds, rounds),
            reference=reference,
        )

    def _sketch(self, table: Floats) -> Sketch:
        rounds, points = table.sum(axis=2), table @ (1 + OUTCOMES)
        mean = self._mode(rounds, points)
        leads = np.tanh((mean[:, None] - mean) / 2)
        curvature = rounds * (1 - leads**2) / 2
        scatter = (table * (OUTCOMES - leads[..., None]) ** 2).sum()
        dispersion = float((scatter / 2 + _PRIOR_WEIGHT) / (curvature.sum() / 2 + _PRIOR_WEIGHT))
        return Sketch(Belief(mean, self.prior.after(curvature / dispersion)), dispersion)

    def _mode(self, rounds: Floats, points: Floats) -> Floats:
        """Newton's method, on ratings written as the prior's mean plus its covariance · `pull`."""
        centre, covariance = self.prior

        def loss(pull: Floats) -> float:
            shift = covariance @ pull
            gaps = (centre + shift)[:, None] - (centre + shift)
            return float((points * np.logaddexp(0, -gaps)).sum() + pull @ shift / 2)

        pull = np.zeros(self.k)
        for _ in range(_MOST_STEPS):
            mean = centre + covariance @ pull
            leads = np.tanh((mean[:, None] - mean) / 2)
            slope = (points - rounds * (1 + leads)).sum(axis=1) - pull
            hessian = _laplacian(rounds * (1 - leads**2) / 2) @ covariance + np.eye(self.k)
            step, before = np.linalg.solve(hessian, slope), loss(pull)
            while np.abs(covariance @ step).max() > 1e-3:
                if loss(pull + step) <= before:
                    break
                step /= 2
            else:
                return mean + covariance @ step
            pull += step
        raise ArithmeticError("the ratings of the field did not converge")

    @cached_property
    def _scale(self) -> "_Scale":
        return self._scale_of_field() if self.is_empty else self._scale_of_list()

    def _scale_of_field(self) -> "_Scale":
        """With no list, ratings are against the mean of the engines that are not new."""
        is_old = ~np.isin(np.arange(self.k), list(self.newcomers))
        if not is_old.any():
            is_old[:] = True
        centring = np.eye(self.k) - is_old / is_old.sum()
        prior = Belief(np.zeros(self.k), _UNKNOWN * centring @ centring.T)
        return _Scale(tuple(np.flatnonzero(is_old).tolist()), is_old, prior)

    def _scale_of_list(self) -> "_Scale":
        fit = self._fit({}, {}, ())
        rated = [[i for i in group if i not in fit.bounds] for group in fit.groups]
        main = self._main_group(rated)
        reference = fit.reference(main[0])
        # In the mean, a newcomer would seem to be known better than it is.
        old = tuple(i for i in reference if i not in self.newcomers)
        if 0 < len(old) < len(reference):
            fit, reference = self._fit({}, {}, old), old
        mean, covariance = np.array(fit.elo[: self.k]) * LOGIT_PER_ELO, _UNKNOWN * np.eye(self.k)
        on_scale = np.isin(np.arange(self.k), main)
        centre = mean[on_scale].mean() if on_scale.any() else 0.0
        mean[[i for i in fit.bounds if i < self.k]] = centre
        for group in rated:
            members = [i for i in group if i < self.k]
            if not members:
                continue
            block = np.ix_(members, members)
            covariance[block] = fit.covariance(members)
            if group is not main:
                covariance[block] += _UNKNOWN
                mean[members] += centre - mean[members].mean()
        dispersion = fit.dispersion(range(self.k), _NEAR)
        return _Scale(reference, on_scale, Belief(mean, covariance), dispersion)

    def _main_group(self, groups: list[list[int]]) -> list[int]:
        """That of the fixed ratings, or else the largest. Of equals, one with an opponent."""
        if self.fixed:
            return next(group for group in groups if not self.fixed.keys().isdisjoint(group))

        def merit(group: list[int]) -> tuple[int, bool]:
            old = [i for i in group if i not in self.newcomers and self.results[i].any()]
            return len(old), any(i < self.k for i in old)

        return max(groups, key=merit)


class _Scale(NamedTuple):
    reference: tuple[int, ...]
    on_scale: Bools
    prior: Belief
    dispersion: float = 1.0


def added(counts: Mapping[Pair, _Counts], more: Mapping[Pair, _Counts]) -> dict[Pair, _Counts]:
    """The sums of two tables of counts. The first may be far the larger."""
    sums = {**counts, **more}
    for pair in more.keys() & counts.keys():
        sums[pair] = tuple(map(sum, zip(counts[pair], more[pair], strict=True)))  # type: ignore[assignment]
    return sums


def _laplacian(weights: Floats) -> Floats:
    laplacian: Floats = np.diag(weights.sum(axis=1)) - weights
    return laplacian
