"""Spot checks of the pairs whose order was only inferred, which a cycle would make wrong.

They certify nothing. They only choose games, and keep a run from ending while a pair looks wrong.
"""

from dataclasses import dataclass

import numpy as np

from tourney.ranking.arrays import Bools, Floats
from tourney.ranking.certificate import Certificate
from tourney.ranking.evidence.betting import OUTCOMES, edge
from tourney.ranking.goal import Pair, pair_of
from tourney.ranking.summary import Summary

_COST = 0.04
"""The rounds for checks that find nothing, as a share of all."""
_PASSES = 2.5
"""The log-evidence against a cycle at which a check is over."""
_MOST = 0.75
"""The checks end when the suspect pairs have had this share of all rounds, as near ties may."""
_SHRINK = 0.6
"""A link's lead is overestimated, since it was certified when it was high."""
_BETS, _WEIGHTS = np.array([3.5, 1.2]), np.array([0.7, 0.3])
"""In leads over the variance: the best against a sum of the two links, and against a tie."""
_MAX_BET = 0.85


@dataclass(frozen=True)
class SpotChecks:
    """Of the pairs two links apart: i is certified stronger than some k, and k than j.

    In a cycle, j would beat i about as clearly as the weaker link. Each check bets against that.
    """

    unfinished: list[Pair]
    suspect: list[Pair]
    """Those of them whose own games favour the lower engine, and a cycle."""

    @classmethod
    def of(cls, certificate: Certificate, summary: Summary) -> "SpotChecks":
        table = certificate.table
        rounds = table.sum(axis=2)
        lead = table @ OUTCOMES / np.maximum(rounds, 1)
        upper, lower = np.nonzero(_two_links_apart(certificate, summary))
        links = np.where(summary.direct, lead, 0)
        weaker_link = np.array(
            [np.minimum(links[i], links[:, j]).max() for i, j in zip(upper, lower, strict=True)]
        )
        reverse = np.maximum(_SHRINK * weaker_link, edge(certificate.goal.margin))
        variance = ((table @ OUTCOMES**2).sum() + 1) / (rounds.sum() + 1)
        # Only the lower engine's credits could certify a cycle.
        counts = certificate.credited()[lower, upper, ::-1]
        evidence = _log_evidence(counts, reverse, variance)
        pairs = list(map(pair_of, upper.tolist(), lower.tolist()))
        looks_wrong = counts.any(axis=1) & ((evidence < 0) | (counts @ OUTCOMES < 0))
        is_open = looks_wrong | (evidence < _PASSES)
        taken = sum(certificate.rounds[pair] for pair in _chosen(pairs, looks_wrong))
        if taken >= _MOST * certificate.rounds.total():
            return cls([], [])
        return cls(_chosen(pairs, is_open), _chosen(pairs, looks_wrong))

    def next_rounds(self, certificate: Certificate, spent: int) -> dict[Pair, int]:
        """More rounds of each pair, after checks have taken so many. Empty when they are over."""
        rounds = certificate.rounds
        affordable = spent < _COST * rounds.total()
        pairs = self.unfinished if affordable else self.suspect
        least = int(_COST * rounds.total() / 16 / max(1, len(self.unfinished)))
        return {pair: 1 + max(least, rounds[pair] // 8) for pair in pairs}


def _two_links_apart(certificate: Certificate, summary: Summary) -> Bools:
    """The pairs that the goal counts, and whose own evidence does not show their order."""
    links = summary.direct.astype(np.float32)
    counted = np.argsort(summary.order) < certificate.goal.places(certificate.k)
    apart: Bools = (links @ links > 0) & summary.stronger & ~summary.direct & counted[:, None]
    return apart


def _log_evidence(counts: Floats, reverse: Floats, variance: float) -> Floats:
    bets = np.minimum(reverse[:, None] * _BETS / variance, _MAX_BET)
    factors = np.log1p(bets[:, :, None] * (OUTCOMES + reverse[:, None, None]))
    wealth = np.einsum("pbr,pr->pb", factors, counts) + np.log(_WEIGHTS)
    evidence: Floats = np.logaddexp.reduce(wealth, axis=1)
    return evidence


def _chosen(pairs: list[Pair], which: Bools) -> list[Pair]:
    return [pair for pair, is_chosen in zip(pairs, which.tolist(), strict=True) if is_chosen]
