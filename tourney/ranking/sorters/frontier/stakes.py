"""Hands δ out to the pairs that look as if they will cost the most games.

Any rule is valid, as long as a stake is chosen before its first round is seen. A stake saves rounds
in proportion to its pair's, and to the log of its size. So the best size is the share of all the
rounds that the pair is likely to take.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import combinations

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.certificate import Certificate
from tourney.ranking.evidence.betting import BETS, WEIGHTS, edge
from tourney.ranking.goal import Goal, Pair, pair_count
from tourney.ranking.played import Choice, Stake, unstaked
from tourney.ranking.sorters.frontier.gaps import Gaps, PairSums
from tourney.ranking.sorters.frontier.outlook import Outlook

_DELAY = 0.4
"""A bet λ gets its stake after this many rounds over λ²σ². It needs some 15 to certify."""
_LEAST_GAIN = 0.3
"""A stake is not made if it would add less than this share to the weight that it joins."""
_BOLDNESS = 0.95
_KEPT = 0.05
"""The share of the rounds that pairs outside the plan are taken to need."""
_LONG_RUNS = 0.25
"""A possible run matters in proportion to its rounds to this power."""
_LEAST_PAYOFF = 0.003
_POOLED_DELAY = 0.025
"""The share of a run's rounds after which most of the pooled stakes are made."""
_MOST_AT_ONCE = 0.8
_ROUNDS_TO_JUDGE = 8
_DRAWS, _MOST_CELLS = 256, 500_000


class DirectStakes:
    """Each bet of each pair has one turn, when the pair's rounds are few for that bet."""

    def __init__(
        self, certificate: Certificate, choices: list[Choice], unseen: Callable[[Pair], int]
    ) -> None:
        """New stakes are appended to `choices`. `unseen` gives the round at which one may start."""
        self._certificate, self._choices, self._unseen = certificate, choices, unseen
        self._made = {(stake.pair, stake.bet) for stake in choices if isinstance(stake, Stake)}
        self._turns_taken: dict[Pair, int] = {}

    def make(
        self, outlook: Outlook, planned: Collection[Pair], ends: Mapping[Pair, int], budget: float
    ) -> None:
        """Before the streams are read up to their `ends`. The goal needs the `planned` pairs."""
        goal, taken = outlook.goal, self._turns_taken
        turns = _DELAY / (BETS**2 * _noise(outlook.sums))
        due = {p: range(taken.get(p, 0), int(turns.searchsorted(end))) for p, end in ends.items()}
        if not (goal.shares.stakes and any(due.values())):
            return
        pairs = sorted({*planned, *ends})
        worth = _worth_of_bets(outlook, pairs, budget)
        for row, pair in zip(worth, pairs, strict=True):
            row[: taken.get(pair, 0)] = 0
        scale = unstaked(self._choices) / (worth.sum() * (1 + _KEPT) + 0.01)
        amounts = dict(zip(pairs, scale * worth, strict=True))
        least = _least_amount(goal, self._certificate.k) * WEIGHTS
        for pair, bets in due.items():
            taken[pair] = max(bets.start, bets.stop)
            for bet in bets:
                amount = _rounded(amounts[pair][bet])
                if amount >= least[bet] and (pair, bet) not in self._made:
                    self._choices.append(Stake(pair, bet, self._unseen(pair), amount))
        self._certificate.update({}, self._choices)


def pooled_stakes(certificate: Certificate, left: float, budget: float) -> dict[Pair, float]:
    """Some of what is `left`, and more of it the longer the run has gone on."""
    goal, k, sums = certificate.goal, certificate.k, PairSums.of(certificate.table)
    played, pairs = sums.rounds.sum() / 2, list(combinations(range(k), 2))
    # Pooled, a round of k - 1 pairs is worth about one of every pair.
    payoff, square = _payoffs(goal, sums, pairs, (played + budget) / (k - 1))
    cost = square / payoff**2 * _counted(goal, Gaps.fit(sums), pairs)
    hardest = np.sort(cost, axis=1)[:, 1 - k :]
    rounds = 2 * goal.likely_threshold(k) * float(np.median(hardest.sum(axis=1)))
    # A group plays until its last pair is settled, so only the hardest pairs count.
    worth = (cost**2 / (cost**2).sum(axis=1, keepdims=True)).mean(axis=0)
    amounts = left * _MOST_AT_ONCE * min(1.0, played / (_POOLED_DELAY * rounds)) ** 2 * worth
    least = _LEAST_GAIN * _least_amount(goal, k)
    return {p: _rounded(a) for p, a in zip(pairs, amounts, strict=True) if a >= least}


def _rounded(amount: float) -> float:
    """To keep the log short. Less than all is handed out, so there is room to round up."""
    return float(f"{amount:.3g}")


def _counted(goal: Goal, gaps: Gaps, pairs: Sequence[Pair]) -> Floats:
    """About the chance that each pair is one that the goal counts."""
    last = np.argsort(-gaps.rating, kind="stable")[goal.places(len(gaps.rating)) - 1]
    behind = np.maximum(gaps.rating[last] - gaps.rating, 0) / gaps.error()[last]
    chances: Floats = np.exp(-(behind**2) / 2)[np.array(pairs)].max(axis=1)
    return chances


def _least_amount(goal: Goal, k: int) -> float:
    return _LEAST_GAIN * goal.shares.pairs / goal.shares.stakes / pair_count(k)


def _noise(sums: PairSums) -> float:
    """A few rounds of each pair show too little of their scatter, so their leads count as noise."""
    if sums.rounds.sum() >= _ROUNDS_TO_JUDGE * max(1, int(np.count_nonzero(sums.rounds))):
        return sums.noise()
    return float((sums.squares.sum() + 1) / (sums.rounds.sum() + 2))


def _payoffs(
    goal: Goal, sums: PairSums, pairs: Sequence[Pair], rounds: float
) -> tuple[Floats, Floats]:
    """Draws of each pair's mean payoff and mean square, if each can have so many rounds at most."""
    noise = _noise(sums)
    gaps = Gaps.fit(sums, noise)
    draws = min(_DRAWS, _MOST_CELLS // len(pairs))
    first, second = np.array(pairs).T
    drift = np.tanh(np.abs(gaps.draw(first, second, draws, np.random.default_rng(0))) / 2)
    payoff = np.maximum(drift + edge(goal.margin), _LEAST_PAYOFF)
    if goal.margin:  # a budget may leave only a wider one in reach, but the run may be continued
        reachable = np.sqrt(2 * goal.threshold(len(gaps.rating)) * noise / rounds)
        payoff[: 2 * draws // 3] = np.maximum(payoff[: 2 * draws // 3], reachable)
    return payoff, noise * (1 - drift**2) + payoff**2


def _worth_of_bets(outlook: Outlook, pairs: list[Pair], budget: float) -> Floats:
    """For each pair and bet, the expected share of all rounds in which that is the best bet."""
    sums = outlook.sums
    rounds = (sum(sums.rounds[pair] for pair in pairs) + budget) / len(pairs)
    payoff, square = _payoffs(outlook.goal, sums, pairs, rounds)
    cost = square / payoff**2
    shares = cost * cost.sum(axis=1, keepdims=True) ** (_LONG_RUNS - 1)
    best = np.log(BETS[0] * square / (_BOLDNESS * payoff)) / np.log(BETS[0] / BETS[1])
    bet = best.round().clip(0, len(BETS) - 1).astype(np.int64)
    cell = np.arange(len(pairs)) * len(BETS) + bet
    worth = np.bincount(cell.ravel(), shares.ravel() / shares.sum(), len(pairs) * len(BETS))
    return worth.reshape(len(pairs), len(BETS)).astype(np.float64)
