"""The goal `precision` on a rating list: some engines within ± so many Elo, on the list's scale.

Games are chosen on a sketch of the list, which is quick however long that is. The goal is met only
if the fit of the whole list agrees.
"""

import math
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tourney.ranking.arrays import Bools, Floats
from tourney.ranking.certificate import Certificate
from tourney.ranking.estimates import Estimates
from tourney.ranking.evidence.betting import OUTCOMES
from tourney.ranking.goal import Pair, pair_of
from tourney.ranking.rating_list import Belief, RatingList, Rounds, Sketch
from tourney.ranking.ratings import LOGIT_PER_ELO, Z95
from tourney.ranking.results import LEAST_GAIN
from tourney.ranking.sorters.planner import Situation

_LEAST_GAMES = 20
"""Of an engine, old and new. With fewer, equal results can make an interval look narrow."""
_NEAR = 1.05
"""Until the sketch has each variance within this multiple of its target, the list is not fitted."""
_GROWTH = 0.3
"""A batch's rounds, as a share of those so far."""
_STEPS = 24
"""In which a batch is filled."""
_FAIR_SHARE, _SAME_OPPONENT = 0.25, 0.7
"""An opponent that has had this share of an engine's rounds yields to one that tells so much."""
_EMPHASIS, _MOST_WEIGHED = 6, 8
"""So many of the widest engines weigh in choosing a pair, each as its variance to this power."""
_MOST_INHERITED = 0.9
"""The share of the target's variance that the list may take up. Past it the cost has no bound."""
_MOST_EXCESS = 50
"""The goal is out of reach at this multiple of the rounds that known equals would take."""
_ROUNDS_TO_JUDGE = 200
"""Before that is said of it."""


class Cause(Enum):
    ABSENT = auto()  # no engine that is to be placed is in the field
    UNLINKED = auto()  # the list rates no engine of the field
    VAGUE_LIST = auto()  # it rates them too poorly
    TOO_FAR = auto()  # the opponents are too strong or too weak


class OutOfReach(NamedTuple):
    cause: Cause
    floor: float = 0.0
    """In Elo: the interval that endless games among the field would leave."""

    @property
    def within_reach(self) -> int:
        """A round `precision` at which the list takes up about half of the variance."""
        return 5 * math.ceil(math.sqrt(2) * self.floor / 5)


@dataclass(frozen=True, eq=False)
class Placing:
    """Plays the games that most narrow the intervals of `engines`."""

    target: float
    rating_list: RatingList
    engines: tuple[int, ...]
    has_budget: bool = False
    """Then a run that cannot reach the goal still comes as near as it can."""
    _latest: list[tuple[Rounds, Floats]] = field(default_factory=list, init=False)
    """The last fit of the whole list: its new rounds, and the errors that it gave."""

    def finished(self, certificate: Certificate) -> bool:
        return self.is_met(certificate) or self.gives_up(certificate)

    def is_met(self, certificate: Certificate) -> bool:
        sketch = self.rating_list.sketch(certificate.table)
        allowed = self.target - self._doubts(certificate, sketch)
        errors = self._fitted_errors(certificate, sketch)
        return errors is not None and bool((errors <= allowed).all())

    def gives_up(self, certificate: Certificate) -> bool:
        found = self.out_of_reach(certificate)
        if found and self.has_budget:
            return found.cause in (Cause.ABSENT, Cause.UNLINKED)
        return bool(found)

    def out_of_reach(self, certificate: Certificate) -> OutOfReach | None:
        """Why the goal cannot be reached, if it has not been met."""
        if not self.engines:
            return OutOfReach(Cause.ABSENT)
        if not self.rating_list.on_scale.any():
            return OutOfReach(Cause.UNLINKED)
        sketch = self.rating_list.sketch(certificate.table)
        floor = self._floor * self._calibration(certificate, sketch).max()
        if floor > _MOST_INHERITED * _variance(self.target):
            return OutOfReach(Cause.VAGUE_LIST, float(_half_width(floor)))
        if certificate.rounds.total() < _ROUNDS_TO_JUDGE * len(self.engines):
            return None
        rounds = self._rehearse(certificate, sketch)
        if math.isinf(rounds) or self._is_one_sided(certificate, sketch):
            return OutOfReach(Cause.TOO_FAR, float(_half_width(floor)))
        return None

    def errors(self, estimates: Estimates) -> Floats:
        """Half of the 95% interval of each of `engines`. It is infinite for one off the scale."""
        scale = self.rating_list.reference or tuple(self.rating_list.fixed)
        if not estimates.are_rated_together((*self.engines, *scale)):
            return np.full(len(self.engines), np.inf)
        return _half_width(estimates.covariance(self.engines).diagonal())

    def doubts(self, certificate: Certificate) -> Floats:
        """About how many Elo each estimate could move, had all games been finished."""
        doubts = np.zeros(certificate.k)
        sketch = self.rating_list.sketch(certificate.table)
        doubts[list(self.engines)] = self._doubts(certificate, sketch)
        return doubts

    def plan(self, certificate: Certificate, situation: Situation) -> dict[Pair, int]:
        k = certificate.k
        available = np.ones(k, dtype=bool) if situation.available is None else situation.available
        if available.sum() < 2 or not available[list(self.engines)].any():
            return {}
        rounds = certificate.table.sum(axis=2)
        for (i, j), planned in situation.planned.items():
            rounds[i, j] = rounds[j, i] = rounds[i, j] + planned - certificate.rounds[i, j]
        sketch = self.rating_list.sketch(certificate.table)
        calibration = np.maximum(self._calibration(certificate, sketch), 1 / _NEAR)
        targets = self._targets(certificate, sketch) / calibration
        design = _Design(self.rating_list.prior, sketch, rounds, self.engines, targets)
        # From afar it aims short of the target, as the results will shift what that takes.
        aim = 1.0 if design.excess() <= _NEAR else (1 + _NEAR) / 2
        size = max(_GROWTH * rounds.sum() / 2, 2 * len(self.engines), situation.least)
        size = min(size, situation.left) if situation.left >= 1 else size
        least = size if self._is_one_sided(certificate, sketch) else situation.least
        batch = Counter[Pair]()
        while batch.total() < least or (design.excess() > aim and batch.total() < size):
            each = max(1, int(min(size / _STEPS, rounds.sum() / 2 * (design.excess() - aim) / 4)))
            batch[design.add_rounds(each, available)] += each
        return dict(batch)

    def rounds_needed(
        self, certificate: Certificate, strength: Floats | None, noise: float | None
    ) -> float:
        """About how many more. Guessed ratings and a guessed noise replace what the games show."""
        if self.out_of_reach(certificate):
            return math.inf
        (mean, covariance), dispersion = self.rating_list.sketch(certificate.table)
        if strength is not None:
            known = self.rating_list.on_scale
            guess = strength + (mean - strength)[known].mean()
            mean = guess if self.rating_list.is_empty else np.where(known, mean, guess)
        sketch = Sketch(Belief(mean, covariance), 2 * noise if noise else dispersion)
        return self._rehearse(certificate, sketch)

    def _rehearse(self, certificate: Certificate, sketch: Sketch) -> float:
        """The further rounds, if the sketch's ratings are right. Infinite if they are too many."""
        k, count, target = certificate.k, len(self.engines), float(_variance(self.target))
        sure = sketch._replace(belief=Belief(sketch.belief.mean, np.zeros((k, k))))
        targets, played = np.full(count, target), certificate.table.sum(axis=2)
        # Early forfeits may be one mishap. Their doubt is taken to last once all else is met.
        if (sketch.belief.covariance.diagonal()[list(self.engines)] <= target).all():
            targets = self._targets(certificate, sketch)
        design = _Design(self.rating_list.prior, sure, played, self.engines, targets)
        ideal, rounds = 2 * sketch.dispersion / target, 0.0
        while design.excess() > 1:
            if rounds > _MOST_EXCESS * max(ideal, _LEAST_GAMES) * count:
                return math.inf
            so_far = max(ideal, rounds / count)
            each = so_far * np.clip((design.excess() - 1) / 4, 0.005, 1 / _STEPS)
            design.add_rounds(each, np.ones(k, dtype=bool))
            rounds += each
        return rounds

    @cached_property
    def _floor(self) -> float:
        """The variance that is left once every gap within the field is known."""
        k = self.rating_list.k
        return float(self.rating_list.prior.after(1e7 * (1 - np.eye(k)) / k).diagonal().min())

    def _doubts(self, certificate: Certificate, sketch: Sketch) -> Floats:
        leads = certificate.credited() @ OUTCOMES
        widths = np.triu(-leads - leads.T)
        first, second = np.nonzero(widths)
        response = sketch.belief.covariance[list(self.engines)] / sketch.dispersion
        moves: Floats = np.abs(response[:, first] - response[:, second]) @ widths[first, second]
        return moves / LOGIT_PER_ELO

    def _targets(self, certificate: Certificate, sketch: Sketch) -> Floats:
        """The variances at which the intervals would leave room for the doubts."""
        allowed = self.target - self._doubts(certificate, sketch)
        return _variance(np.maximum(allowed, LEAST_GAIN * self.target))

    def _fitted_errors(self, certificate: Certificate, sketch: Sketch) -> Floats | None:
        """By the fit of the whole list. None while the goal is plainly not met."""
        engines = list(self.engines)
        old = self.rating_list.results[engines].sum(axis=(1, 2))
        games = old + 2 * certificate.credited()[engines].sum(axis=(1, 2))
        if not engines or games.min() < _LEAST_GAMES:
            return None
        sketched = sketch.belief.covariance.diagonal()[engines]
        if (sketched > _NEAR * self._targets(certificate, sketch)).any():
            return None
        rounds = certificate.counts()
        if not self._latest or self._latest[0][0] != rounds:
            self._latest[:] = [(rounds, self.errors(self.rating_list.estimates_after(rounds)))]
        return self._latest[0][1]

    def _is_one_sided(self, certificate: Certificate, sketch: Sketch) -> bool:
        """Whether the sketch gives an interval where the games give only a bound."""
        errors = self._fitted_errors(certificate, sketch)
        return errors is not None and not np.isfinite(errors).all()

    def _calibration(self, certificate: Certificate, sketch: Sketch) -> Floats:
        """Each variance as the whole list gives it, over the sketch's."""
        errors = self._fitted_errors(certificate, sketch)
        if errors is None or not np.isfinite(errors).all():
            return np.ones(len(self.engines))
        sketched = sketch.belief.covariance.diagonal()[list(self.engines)]
        ratios: Floats = _variance(errors) / np.maximum(sketched, 1e-12)
        return ratios


class _Design:
    """How the variances of some engines will fall as rounds are added. All is in logits."""

    def __init__(
        self,
        prior: Belief,
        sketch: Sketch,
        rounds: Floats,
        engines: tuple[int, ...],
        targets: Floats,
    ) -> None:
        (mean, covariance), own = sketch.belief, sketch.belief.covariance.diagonal()
        # An opponent whose level is in doubt is likely to be further off than it seems.
        blur = np.sqrt(1 + np.pi / 8 * np.maximum(own[:, None] + own - 2 * covariance, 0))
        leads = np.tanh((mean[:, None] - mean) / blur / 2)
        self._information = np.maximum(1 - leads**2, 1e-9) / (2 * blur * sketch.dispersion)
        """What one round of each pair tells about its gap."""
        self._covariance = prior.after(rounds * self._information)
        self._rounds, self._engines, self._targets = rounds.copy(), np.array(engines), targets

    def excess(self) -> float:
        """The most that a variance is, as a multiple of its target."""
        return float(self._excesses().max())

    def _excesses(self) -> Floats:
        excesses: Floats = self._covariance.diagonal()[self._engines] / self._targets
        return excesses

    def add_rounds(self, rounds: float, available: Bools) -> Pair:
        """To the pair whose next round most narrows the wide intervals, whoever they are."""
        covariance, excesses = self._covariance, self._excesses() * available[self._engines]
        gain = np.zeros_like(covariance)
        for n in np.argsort(-excesses, kind="stable")[:_MOST_WEIGHED]:
            shared = covariance[self._engines[n]]
            gain += (excesses[n] / max(excesses.max(), 1e-12)) ** _EMPHASIS * (
                shared[:, None] - shared
            ) ** 2
        is_familiar = np.zeros(gain.shape, dtype=bool)
        own = self._rounds[self._engines]
        is_familiar[self._engines] = own > _FAIR_SHARE * own.sum(axis=1, keepdims=True)
        gain *= np.where(is_familiar | is_familiar.T, _SAME_OPPONENT, 1) * self._information
        gain[~np.outer(available, available) | np.eye(len(gain), dtype=bool)] = -1
        one, other = divmod(int(gain.argmax()), len(gain))
        change = covariance[one] - covariance[other]
        doubt = 1 / (rounds * self._information[one, other]) + change[one] - change[other]
        covariance -= np.outer(change, change / doubt)
        self._rounds[[one, other], [other, one]] += rounds
        return pair_of(one, other)


def _variance(half_width: Floats | float) -> Floats:
    """In logits, of a 95% interval in Elo."""
    return np.square(np.multiply(half_width, LOGIT_PER_ELO / Z95))


def _half_width(variance: Floats | float) -> Floats:
    return np.sqrt(np.maximum(variance, 0)) * Z95 / LOGIT_PER_ELO
