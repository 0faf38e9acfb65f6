"""The Elo figures that a table shows: ratings where the games give them, and else one-sided bounds.

Engines form a tier if each took points from each other, directly or along a chain. All games
between two tiers went one way, so they bound the gap from one side only. Each group's main tier
sets its scale, and is fitted to its own games alone. The other tiers get bounds.
"""

import copy
import math
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from tourney.ranking import graphs
from tourney.ranking.arrays import Floats, Ints
from tourney.ranking.goal import Pair
from tourney.ranking.ratings import LOGIT_PER_ELO, UNKNOWN_ERROR, Fixed, fit

_SURPRISE = math.log(20)
"""At a bound, so one-sided a result has a chance of 1 in 20."""
_LARGEST_DENSE = 200
"""Up to this many engines, finding the tiers takes less time than importing scipy does."""


class Bound(NamedTuple):
    """A 95% bound on a rating. One end is None, or both if the games give neither."""

    at_least: float | None = None
    at_most: float | None = None


class _Wins(NamedTuple):
    """The pairings between tiers."""

    winner: Ints
    loser: Ints
    games: Floats
    advantage: Floats  # the winner's from its colour, in Elo


class Estimates:
    def __init__(
        self,
        k: int,
        games: Mapping[tuple[int, int], tuple[int, int, int]],
        *,
        fixed: Fixed | None = None,
        advantage: bool = False,
        rounds: Mapping[Pair, Sequence[int]] | None = None,
        reference: Sequence[int] = (),
    ) -> None:
        """The arguments are those of `fit`."""
        self._fixed = list(fixed or ())
        self._tier = tier = _tiers(k, games, self._fixed)
        labels = tier.tolist()
        between = {p: n for p, n in games.items() if labels[p[0]] != labels[p[1]] and any(n)}
        self._reference = list(reference)
        fitted = partial(
            fit, k, fixed=fixed, advantage=advantage, rounds=rounds, reference=reference
        )
        self._whole = self._inner = fitted(games)
        if between:
            within = {pair: counts for pair, counts in games.items() if pair not in between}
            self._inner = fitted(within)
        self.groups, self.linked = self._whole.groups, self._whole.linked
        self.advantage, self.dispersion = self._inner.advantage, self._inner.dispersion
        self._placed: tuple[float, ...] | None = None
        self.bounds: dict[int, Bound] = {}
        """Of the engines outside the main tiers."""
        self._alone: list[int] = []
        """The engines that are a main tier by themselves, and so have a rating by definition."""
        if between:
            self._place_tiers(games, _wins(between, self.advantage or 0.0))

    @property
    def elo(self) -> tuple[float, ...]:
        """For an engine with a bound, this rests on the prior, and serves only to order it."""
        return self._placed or self._inner.elo

    @property
    def elo_for_order(self) -> Sequence[float]:
        """`elo` but for a shift of each group, which spares a large field its intervals."""
        return self._placed or self._inner.unshifted.tolist()

    @property
    def strays(self) -> frozenset[int]:
        """The engines of the main tiers that are left out of the mean."""
        return self._inner.strays.difference(self.bounds)

    @cached_property
    def error(self) -> Sequence[float]:
        """95% half-width, against the mean of the main tier, or against the fixed ratings."""
        errors = np.array(self._inner.error)
        errors[list(self.bounds)] = UNKNOWN_ERROR
        if not self._fixed:
            errors[self._alone] = 0.0
        return tuple(errors.tolist())

    def lead(self, upper: int, lower: int) -> float:
        """In Elo, within a tier. It holds also where `elo` has been moved to a bound."""
        return float(self._inner.unshifted[upper] - self._inner.unshifted[lower])

    def gap_errors(self, pairs: Sequence[tuple[int, int]]) -> list[float | None]:
        """95% half-width of the difference within each pair. None where it has no two ends."""
        errors = zip(pairs, self._inner.gap_errors(pairs), strict=True)
        return [error if self._tier[i] == self._tier[j] else None for (i, j), error in errors]

    def are_rated_together(self, engines: Sequence[int]) -> bool:
        """Whether each gap among them has two ends."""
        return len({self._tier[engine] for engine in engines}) == 1

    def covariance(self, engines: Sequence[int]) -> Floats:
        """In logits, of engines that are rated together."""
        return self._inner.covariance(engines)

    def reference(self, engine: int) -> tuple[int, ...]:
        """The engines whose mean this one is measured from. Empty if fixed ratings do that."""
        return tuple(self._inner.reference(engine).tolist())

    def of_first(self, k: int) -> Self:
        """The same figures, with only the first k engines in `groups` and `bounds`."""
        part = copy.copy(self)
        groups = (tuple(i for i in group if i < k) for group in self.groups)
        part.groups = tuple(filter(None, groups))
        part.bounds = {i: bound for i, bound in self.bounds.items() if i < k}
        return part

    def los(self, upper: int, lower: int) -> float:
        ratings = self._inner if self._tier[upper] == self._tier[lower] else self._whole
        return ratings.los(upper, lower)

    def _place_tiers(self, games: Mapping[Pair, Sequence[int]], wins: _Wins) -> None:
        """Sets the figures of a field that has games between tiers."""
        tier, size = self._tier, np.bincount(self._tier)[self._tier]
        centre = np.bincount(tier, self._whole.unshifted)[tier] / size
        inner = np.array(self._inner.elo)
        own = inner - np.bincount(tier, inner)[tier] / size
        elo, is_main = own + centre, np.zeros(len(tier), dtype=bool)
        for group, main in zip(self.groups, self._main_engines(games), strict=True):
            members = list(group)
            elo[members] += inner[main] - elo[main]
            is_main[members] = tier[members] == tier[main]
            if len(group) > 1 and size[main] == 1:
                self._alone.append(main)
        # How far each engine may be from where the games within its tier put it.
        slack = np.where(size > 1, self._inner.error_within_group, 0.0)
        losses = _Wins(wins.loser, wins.winner, wins.games, wins.advantage)
        given = np.where(is_main, elo, np.nan)
        most = _ceilings(tier, own, slack, given, wins)
        least = -_ceilings(tier, -own, slack, -given, losses)
        self._placed = tuple(np.clip(elo, least, most).tolist())
        for engine in np.flatnonzero(~is_main).tolist():
            is_on_scale = not self._fixed or self.linked(engine, self._fixed[0])
            ends = (float(end[engine]) for end in (least, most))
            known = (end if math.isfinite(end) and is_on_scale else None for end in ends)
            self.bounds[engine] = Bound(*known)

    def _main_engines(self, games: Mapping[Pair, Sequence[int]]) -> list[int]:
        """One of each group's main tier: that of the scale, the largest, or the most played."""
        tier, played = self._tier, np.zeros(len(self._tier))
        for (first, second), counts in games.items():
            played[tier[first]] += sum(counts)
            played[tier[second]] += sum(counts)
        size, elo = np.bincount(tier), self._whole.unshifted
        on_scale = np.bincount(tier[self._fixed or self._reference], minlength=len(tier))
        return [
            max(group, key=lambda i: (on_scale[tier[i]], size[tier[i]], played[tier[i]], -elo[i]))
            for group in self.groups
        ]


def least_lead(games: int) -> float:
    """The 95% bound, in Elo, on the lead of an engine that won all of so many games."""
    return -math.log(math.expm1(_SURPRISE / games)) / LOGIT_PER_ELO


def _tiers(k: int, games: Mapping[tuple[int, int], tuple[int, int, int]], fixed: list[int]) -> Ints:
    """A label below k for each engine. The gaps between fixed ratings are known both ways."""
    scored = [pair for pair, (wins, draws, _) in games.items() if wins or draws]
    scored += [pair[::-1] for pair, (_, draws, losses) in games.items() if losses or draws]
    scored += zip(fixed, fixed[1:] + fixed[:1], strict=True)
    taker, giver = np.array(scored, dtype=np.int32).reshape(-1, 2).T
    if k > _LARGEST_DENSE:
        from scipy.sparse import csgraph, csr_array

        graph = csr_array((np.ones(len(taker)), (taker, giver)), (k, k))
        labels: Ints = csgraph.connected_components(graph, connection="strong")[1]
        return labels
    edges = np.eye(k, dtype=bool)
    edges[taker, giver] = True
    reach = graphs.closure(edges)
    first_member: Ints = np.argmax(reach & reach.T, axis=1) if k else np.zeros(0, dtype=np.int64)
    return first_member


def _wins(between: Mapping[Pair, Sequence[int]], advantage: float) -> _Wins:
    pairs = np.array(list(between), dtype=np.int64)
    wins, _, losses = np.array(list(between.values()), dtype=np.float64).T
    winner, loser = np.where(wins[:, None] > 0, pairs, pairs[:, ::-1]).T
    return _Wins(winner, loser, wins + losses, np.where(wins > 0, advantage, -advantage))


def _ceilings(tier: Ints, own: Floats, slack: Floats, given: Floats, wins: _Wins) -> Floats:
    """The most that each rating can be, from the games lost to those that are `given` or bounded.

    `own` is each rating less its tier's mean. Every `slack` is taken in the loser's favour. Each
    pass reaches one tier further down.
    """
    ceilings = given = np.where(np.isnan(given), np.inf, given + slack)
    for _ in tier:
        leads = (own - slack)[wins.loser] - ceilings[wins.winner] - wins.advantage
        known = np.isfinite(leads) & np.isinf(given[wins.loser])
        losers, logits = tier[wins.loser[known]], leads[known] * LOGIT_PER_ELO
        means = _highest_means(len(tier), losers, logits, wins.games[known]) / LOGIT_PER_ELO
        ceilings, before = np.minimum(given, means[tier] + own + slack), ceilings
        if np.allclose(ceilings, before):
            break
    return ceilings


def _highest_means(k: int, tier: Ints, leads: Floats, games: Floats) -> Floats:
    """For each tier, what added to its `leads` makes the loss of all these games a surprise.

    A game is lost with a chance of at most 1 less the expected score. Newton's method starts where
    one pairing alone is a surprise, and descends, since the surprise is convex.
    """
    means = np.full(k, np.inf)
    np.minimum.at(means, tier, np.log(np.expm1(_SURPRISE / games)) - leads)
    has_lost = np.isfinite(means)
    for _ in range(100):
        lead = means[tier] + leads
        surprise = np.logaddexp(0, lead)
        excess = np.bincount(tier, games * surprise, k)[has_lost] - _SURPRISE
        if np.all(excess < 1e-9):
            return means
        means[has_lost] -= excess / np.bincount(tier, games * np.exp(lead - surprise), k)[has_lost]
    raise ArithmeticError("a one-sided bound did not converge")
