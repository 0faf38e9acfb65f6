"""`frontier` when Elo is assumed: engines whose order is in doubt play each other in groups.

In a round robin of c engines, a round of every pair tells each pair as much as c/2 rounds of its
own. That costs the same as playing just the c - 1 pairs of neighbours, and serves all the other
pairs too. So the open pairs are joined into groups, and each group plays a round robin, without
the pairs that are so far apart that their games say little.
"""

import numpy as np

from tourney.ranking import graphs
from tourney.ranking.arrays import Bools, Floats
from tourney.ranking.certificate import Certificate
from tourney.ranking.evidence.fit_test import NEAR
from tourney.ranking.goal import Pair, pair_of
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.ranking.sorters.planner import Situation
from tourney.ranking.spot_checks import SpotChecks
from tourney.ranking.summary import Summary

_LEVEL = 0.5
"""The pairs whose bound is above this share of the worst bound are played first."""
_WIDEST_LEVEL = 200
_REACH, _MOST_REACH = 0.5, 2 * NEAR
"""Engines play for the sake of other pairs if they are near, or further apart by this share of the
widest bound."""
_SUSPECT = 0.02
"""A run does not end while the test of fit gives a lower p."""
_GROWTH = 0.02
"""A batch's rounds, as a share of those that its pairs have played. Evidence counts only at the
end of a batch, so larger ones waste games."""
_MOST_PAIRS = 0.15
"""A batch's pairs, as a share of the rounds so far. It binds only early in a large field."""
_EARLY = 1.5
"""Until it has played its spare rounds so often, a run saves loads by taking fewer pairs."""
_SHARED_BY = 3
"""From then on, the spare rounds are shared among at least so many pairs for each engine."""
_DEPTH = 0.2
"""A pair's rounds in a batch, over the square root of the most that any pair has played.

This keeps the cost small when an engine leaves, and its planned rounds count against every claim.
"""


class CommonOpponents:
    def finished(self, certificate: Certificate) -> bool:
        return certificate.has_ended() and not _checks(certificate)

    def plan(self, certificate: Certificate, situation: Situation) -> dict[Pair, int]:
        summary, strength = certificate.working_summary(), certificate.strength()
        doubtful = _doubtful(summary, certificate, situation.available)
        if summary.met or not doubtful.any():
            checks = {p: n for p, n in _checks(certificate).items() if situation.can_play(p)}
            return {pair: max(n, situation.least // len(checks)) for pair, n in checks.items()}
        left = situation.left if situation.left >= 1 else np.inf
        most = _most_pairs(certificate.k, situation, left)
        widest = np.minimum(summary.bounds, summary.bounds.T)[doubtful].max() * LOGIT_PER_ELO
        reach = min(NEAR + _REACH * widest, _MOST_REACH)
        last_place = np.sort(strength)[-certificate.goal.places(certificate.k)]
        pairs = _pairs(doubtful, strength, reach, last_place - reach, int(most))
        depth = 1 + _DEPTH * max(situation.planned.values(), default=0) ** 0.5
        played = sum(situation.planned.get(pair, 0) for pair in pairs)
        each = max(min(_GROWTH * played / len(pairs), depth), situation.least / len(pairs))
        each = max(each, _in_a_row(certificate.k, situation, len(pairs)))
        return dict.fromkeys(pairs, max(1, int(min(each + 0.5, left / len(pairs)))))


def _is_early(k: int, situation: Situation) -> bool:
    return sum(situation.planned.values()) <= max(2 * k, _EARLY * situation.together.spare)


def _in_a_row(k: int, situation: Situation, pairs: int) -> int:
    """Pairs are settled one after another, and each leaves some of its last rounds unused."""
    together = situation.together
    return together.each(pairs if _is_early(k, situation) else max(pairs, _SHARED_BY * k))


def _most_pairs(k: int, situation: Situation, left: float) -> float:
    together, total = situation.together, sum(situation.planned.values())
    most = max(2 * k, _MOST_PAIRS * total)
    if together.wanted > 1 and _is_early(k, situation):
        most = max(k, min(most, together.spare / together.wanted))
    return min(max(most, situation.least), max(1, left / together.ahead(k)))


def _checks(certificate: Certificate) -> dict[Pair, int]:
    """More rounds of the inferred pairs, or of the pair that may yet show a misfit."""
    summary, rounds = certificate.working_summary(), certificate.rounds
    fit = certificate.evidence.fit()
    if not summary.met or (fit and fit.failed):
        return {}
    checks = SpotChecks.of(certificate, summary)
    more = checks.next_rounds(certificate, spent=sum(rounds[pair] for pair in checks.unfinished))
    if fit and fit.p_value < _SUSPECT:
        worst = pair_of(*fit.worst_pair)
        if worst[1] < certificate.k and rounds[worst] < rounds.total() / 2:
            more[worst] = 1 + rounds[worst] // 16
    return more


def _doubtful(summary: Summary, certificate: Certificate, available: Bools | None) -> Bools:
    """The open pairs to work on now, in both directions."""
    wanted, bounds = summary.open.copy(), summary.bounds
    if certificate.goal.top == 1 and certificate.goal.shares.leader:
        k = certificate.k
        bounds = np.minimum(bounds, certificate.evidence.leader_bounds()[:k, :k])
        lacking = wanted & (bounds > certificate.goal.margin)
        wanted = lacking if lacking.any() else wanted
    if available is not None:
        wanted &= available & available[:, None]
    if certificate.goal.agreement < 1 and wanted.any():
        # The pairs that are nearest to being settled are the cheapest.
        strength = certificate.strength()
        gaps = strength[:, None] - strength
        short = max(1, min(summary.goal_needed - summary.goal_settled, int(wanted.sum())))
        wanted &= gaps >= np.sort(gaps[wanted])[-short]
    wanted &= bounds >= min(_LEVEL * bounds[wanted].max(initial=0), _WIDEST_LEVEL)
    return wanted | wanted.T


def _pairs(doubtful: Bools, strength: Floats, reach: float, least: float, most: int) -> list[Pair]:
    """Up to `most` pairs within the groups, the nearest in the order first.

    Engines weaker than `least` are too far from the places in question to be of use as opponents.
    """
    order = np.argsort(-strength, kind="stable")
    group = graphs.groups(doubtful)[order]
    order, group = order[np.argsort(group, kind="stable")], np.sort(group)
    doubtful, strength = doubtful[np.ix_(order, order)], strength[order]
    near = (group[:, None] == group) & (np.abs(strength[:, None] - strength) <= reach)
    # A pair is of use if it is doubtful, or is half of a couple for one that is.
    serves = doubtful.astype(np.float32) @ near.astype(np.float32) > 0
    chosen = near & (serves | serves.T) & (strength >= least)
    # However far away they are, each engine plays its nearest doubtful opponent on either side.
    below, needed = np.triu(doubtful), np.zeros_like(doubtful)
    upper, lower = np.flatnonzero(below.any(axis=1)), np.flatnonzero(below.any(axis=0))
    needed[upper, below[upper].argmax(axis=1)] = True
    needed[len(order) - 1 - below[::-1, lower].argmax(axis=0), lower] = True
    first, second = np.nonzero(np.triu(chosen | needed, 1))
    nearest = np.argsort((second - first) * ~needed[first, second], kind="stable")[:most]
    return list(map(pair_of, order[first[nearest]].tolist(), order[second[nearest]].tolist()))
