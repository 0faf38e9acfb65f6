"""The goal `precision`: every Elo estimate within ± so many Elo."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from tourney.ranking import graphs, ratings
from tourney.ranking.arrays import Bools, Floats
from tourney.ranking.certificate import Certificate
from tourney.ranking.evidence.betting import OUTCOMES
from tourney.ranking.goal import Pair, pair_of
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.ranking.sorters.frontier.gaps import PairSums
from tourney.ranking.sorters.planner import Situation

_MIN_ROUNDS = 10
"""Of each engine. With fewer, a run of equal results can make an interval look narrow."""
_SAFETY = 0.995
"""The table's intervals differ a little: they count unread games, and may fit the first move."""
_GROWTH = 0.1
"""A batch's rounds, as a share of those so far."""
_EMPHASIS = 6
"""An engine's weight in choosing opponents is its variance to this power."""
_MOST_TO_REHEARSE = 150
"""For more engines than this, a forecast does not work through the plan."""
_MOST_EXCESS = 20
"""Nor does it go past this multiple of the rounds that a field of equals would take."""
_PRIOR_PRECISION = 0.1
"""Of a rating, in logits. It stands in for games until every engine has some."""


@dataclass(frozen=True)
class Precision:
    """Plays the games that most narrow the widest intervals."""

    target: float
    anchor: int | None = None
    """The engine that intervals are measured from, or else they are from the field's mean."""

    def errors(self, certificate: Certificate) -> Floats:
        """Half of each engine's 95% interval, as the table of standings gives it."""
        fixed = None if self.anchor is None else {self.anchor: 0.0}
        fit = ratings.fit_rounds(certificate.k, certificate.counts(), fixed)
        return np.array(fit.error) if len(fit.groups) == 1 else np.full(certificate.k, np.inf)

    def finished(self, certificate: Certificate) -> bool:
        enough = certificate.credited().sum(axis=(1, 2)).min() >= _MIN_ROUNDS
        # Between engines that no points link both ways, an interval is only the prior's.
        took_points = certificate.table[..., 1:].sum(axis=2) > 0
        if not (enough and graphs.closure(took_points).all()):
            return False
        widest = (self.errors(certificate) + self.doubts(certificate)).max()
        return bool(widest <= _SAFETY * self.target)

    def doubts(self, certificate: Certificate) -> Floats:
        """About how many Elo each estimate could move, had all games been finished."""
        leads = certificate.credited() @ OUTCOMES
        widths = np.triu(-leads - leads.T)
        first, second = np.nonzero(widths)
        if not len(first):
            return np.zeros(certificate.k)
        strength = certificate.strength()
        slopes = (1 - np.tanh((strength[:, None] - strength) / 2) ** 2) / 2
        response = self._covariance(certificate.table.sum(axis=2) * slopes)
        moves: Floats = np.abs(response[:, first] - response[:, second]) @ widths[first, second]
        return moves / LOGIT_PER_ELO

    def plan(self, certificate: Certificate, situation: Situation) -> dict[Pair, int]:
        k, total = certificate.k, sum(situation.planned.values())
        available = np.ones(k, dtype=bool) if situation.available is None else situation.available
        if available.sum() < 2:
            return {}
        planned = np.zeros((k, k))
        for (i, j), rounds in situation.planned.items():
            planned[i, j] = planned[j, i] = rounds
        noise = PairSums.of(certificate.table).noise()
        design = self._design(certificate, planned, certificate.strength(), noise)
        size = max(min(max(k, _GROWTH * total), design.least_rounds() / 2), k / 2, situation.least)
        size = min(size, situation.left) if situation.left >= 1 else size
        in_a_row = min(size, situation.together.ahead(k))
        each, batch = max(1, int(size / (2 * k)), int(in_a_row)), Counter[Pair]()
        for _ in range(max(1, int(size / each))):
            batch[design.add_rounds(each, available)] += each
        return dict(batch)

    def rounds_needed(self, certificate: Certificate, strength: Floats, noise: float) -> float:
        """About how many more, if these are the ratings."""
        k = certificate.k
        design = self._design(certificate, certificate.table.sum(axis=2), strength, noise)
        least = design.least_rounds()
        if k > _MOST_TO_REHEARSE:
            return least
        each, rounds = max(1.0, least / (4 * k)), 0.0
        while design.variances().max() > design.target and rounds < _MOST_EXCESS * least:
            design.add_rounds(each, np.ones(k, dtype=bool))
            rounds += each
        return rounds

    def _design(
        self, certificate: Certificate, planned: Floats, strength: Floats, noise: float
    ) -> "_Design":
        information = (1 - np.tanh((strength[:, None] - strength) / 2) ** 2) / (4 * noise)
        played, scale = certificate.table.sum(axis=2), np.ones(certificate.k)
        errors = (self.errors(certificate) + self.doubts(certificate)) * LOGIT_PER_ELO / ratings.Z95
        if played.sum(axis=1).min() >= _MIN_ROUNDS and np.isfinite(errors).all():
            scale = errors**2 / np.maximum(self._covariance(played * information).diagonal(), 1e-12)
        target = (_SAFETY * self.target * LOGIT_PER_ELO / ratings.Z95) ** 2
        return _Design(self._covariance(planned * information), information, scale, target)

    def _covariance(self, weights: Floats) -> Floats:
        """Of the ratings less the anchor's or less their mean, given each pair's information."""
        k = len(weights)
        covariance = np.linalg.inv(np.diag(weights.sum(axis=1) + _PRIOR_PRECISION) - weights)
        origin = np.full(k, 1 / k) if self.anchor is None else np.eye(k)[self.anchor]
        shared = covariance @ origin
        centred: Floats = covariance - shared - shared[:, None] + origin @ shared
        return centred


@dataclass(eq=False)
class _Design:
    """How the ratings' variances will fall as rounds are added. All is in logits."""

    covariance: Floats
    information: Floats
    """What one round of each pair tells about its gap."""
    scale: Floats
    """Each engine's variance as its interval shows it, over what the model gives."""
    target: float

    def variances(self) -> Floats:
        return self.scale * self.covariance.diagonal()

    def least_rounds(self) -> float:
        """What the target would take if every round were between equals."""
        lacking = 1 / self.target - 1 / np.maximum(self.variances(), self.target)
        return float(lacking.sum() / self.information.max() / 2)

    def add_rounds(self, rounds: float, available: Bools) -> Pair:
        """Give the widest engine the opponent that most narrows the wide intervals."""
        covariance, variances = self.covariance, self.variances()
        widest = int(np.where(available, variances, -1).argmax())
        own, weights = covariance[widest], self.scale * (variances / variances.max()) ** _EMPHASIS
        gap_variance = own[widest] - 2 * own + covariance.diagonal()
        doubt = 1 / (rounds * self.information[widest] + 1e-12) + gap_variance
        # weights @ (own[:, None] - covariance) ** 2, expanded to make no k-by-k array.
        # Unlike `@`, einsum starts no threads, which would take cores from the engines.
        squares = np.einsum("i,ij,ij->j", weights, covariance, covariance)
        products = np.einsum("i,ij->j", weights * own, covariance)
        gain = (squares[widest] - 2 * products + squares) / doubt
        gain[widest] = -1
        other = int(np.where(available, gain, -1).argmax())
        change = own - covariance[other]
        covariance -= np.outer(change, change / doubt[other])
        return pair_of(widest, other)
