import math
from itertools import product

import numpy as np
import pytest

from tests.ranking.support import DRAWS, LOSSES, WINS
from tourney.ranking.assumptions import certify
from tourney.ranking.evidence.betting import (
    BETS,
    UNSTAKED,
    WEIGHTS,
    Crossing,
    Staked,
    count_results,
    edge,
    log_evidence,
    running_counts,
    trace,
)
from tourney.ranking.goal import Goal
from tourney.ranking.sorters.comparisons import beyond

X = (-1, -0.5, 0, 0.5, 1)


def by_definition(results, margin=0.0) -> float:
    shift = 2 / (1 + 10 ** (-margin / 400)) - 1
    return sum(
        weight * math.prod(1 + bet * (X[r] + shift) for r in results)
        for weight, bet in zip(WEIGHTS, BETS, strict=True)
    )


def odds_with_mean(mean: float) -> np.ndarray:
    """A lopsided distribution of rounds."""
    odds = np.array([0.3, 0.05, 0.1, 0.45, 0.1])
    return odds + np.array([-1, 0, 0, 0, 1]) * (mean - odds @ X) / 2


def chance_of_ever(crossed, steps: int) -> float:
    """Exactly how likely a fair coin is to reach a (tosses, heads) that `crossed` marks."""
    alive = np.ones(1)
    for n in range(1, steps + 1):
        alive = np.convolve(alive, [0.5, 0.5])
        alive[crossed(n, np.arange(n + 1))] = 0
    return 1 - alive.sum()


def test_the_bets_are_those_of_the_guarantee():
    assert list(BETS) == pytest.approx([0.8 / 1.5**k for k in range(26)])
    assert list(WEIGHTS[:13]) == pytest.approx([0.95 / 13] * 13)


def test_the_bets_are_a_mixture_that_cannot_go_broke():
    assert WEIGHTS.sum() == pytest.approx(1, abs=1e-12)
    assert (WEIGHTS > 0).all()
    assert ((BETS > 0) & (BETS < 1)).all()


@pytest.mark.parametrize("margin", [0, 10, 150])
def test_every_short_sequence_has_the_defined_evidence_and_their_mean_is_one(margin):
    odds = odds_with_mean(1 - 2 / (1 + 10 ** (-margin / 400)))
    mean = 0.0
    for results in product(range(5), repeat=4):
        value = math.exp(log_evidence(count_results(bytes(results)), margin))
        assert value == pytest.approx(by_definition(results, margin))
        mean += value * odds[list(results)].prod()
    assert mean == pytest.approx(1)


def test_the_certificate_claims_exactly_the_short_sequences_that_ever_reach_the_threshold():
    goal = Goal(delta=0.7, margin=100)
    at_the_margin = odds_with_mean(-edge(100))
    false_claims = 0.0
    for results in product(range(5), repeat=4):
        certificate = certify(2, goal)
        certificate.add((0, 1), bytes(results))
        bound = certificate.rough_bounds()[0, 1]
        for margin in (0, 100):
            peak = max(by_definition(results[:n], margin) for n in range(1, 5))
            assert (bound <= margin) == (peak >= 1 / 0.7)
        false_claims += (bound <= 100) * at_the_margin[list(results)].prod()
    assert 0 < false_claims <= 0.7


def test_a_tie_crosses_the_threshold_no_more_often_than_alpha():
    threshold = Goal(delta=0.05).threshold(4)

    def crossed(n, heads):
        counts = np.outer(heads, [-1, 0, 0, 0, 1]) + np.array([n, 0, 0, 0, 0])
        return log_evidence(counts) >= threshold

    assert 0.25 * 0.05 / 6 < chance_of_ever(crossed, 600) <= 0.05 / 6


def test_a_tie_passes_the_papers_boundary_no_more_often_than_delta():
    def crossed(n, heads):
        return beyond(np.full(n + 1, n), 2 * heads - n, 0.1)

    assert 0.04 < chance_of_ever(crossed, 1000) <= 0.1


@pytest.mark.parametrize("margin", [0, 30, 1000])
def test_the_quick_screen_never_misses_a_crossing(margin):
    rng = np.random.default_rng(margin)
    for _ in range(60):
        results = rng.choice(5, 400, p=rng.dirichlet([0.6] * 5)).astype(np.uint8).tobytes()
        running = running_counts(results)
        staked = Staked.of(results, [(bet, int(rng.integers(99)), 30.0) for bet in (0, 4)])
        for stakes in (UNSTAKED, staked):
            reached = log_evidence(running, margin, stakes) >= 4
            expected = reached.argmax() + 1 if reached.any() else None
            assert Crossing(margin, 4).find(running, stakes) == expected


@pytest.mark.parametrize("draws", [0, 8190, 16_380])
def test_a_crossing_is_found_where_the_definition_has_it(draws):
    """Draws change nothing, and put the crossing in a later block than the rounds before it."""
    decisive = (WINS + WINS + LOSSES) * 60
    needed = next(n for n in range(180) if by_definition(decisive[:n]) >= 20)
    certificate = certify(2, Goal(delta=0.05))
    assert certificate.add_until_claim((0, 1), DRAWS * draws + decisive) == draws + needed
    assert certificate.rounds[0, 1] == draws + needed


def test_a_narrow_lead_crosses_as_soon_as_the_definition_says():
    results = (bytes([3, 1]) * 3 + bytes([3])) * 1200
    needed = Crossing(0, 60).find(running_counts(results))
    assert by_definition(results[:needed]) >= math.exp(60)
    assert all(by_definition(results[: needed - n]) < math.exp(60) for n in range(1, 8))


@pytest.mark.parametrize("results", [DRAWS * 20, (WINS + LOSSES + DRAWS) * 7 + LOSSES * 9])
def test_a_bound_is_the_least_margin_that_any_prefix_certifies(results):
    def certified(margin):
        return any(by_definition(results[:n], margin) >= 20 for n in range(len(results) + 1))

    bound = certify(2, Goal(delta=0.05), {(0, 1): results}).bounds()[0, 1]
    assert (certified(bound), certified(bound - 1)) == (True, False)


def test_a_trace_starts_at_nothing_ends_at_the_total_and_shows_the_peak():
    results = DRAWS * 503 + WINS * 20 + LOSSES * 3000
    rounds, values = trace(results, 0, points=50)
    assert (rounds[0], values[0], rounds[-1]) == (0, 0, len(results))
    assert len(rounds) <= 50
    assert (np.diff(rounds) > 0).all()
    assert values.max() == pytest.approx(math.log(by_definition(WINS * 20)))
    assert [len(part) for part in trace(b"", 10)] == [1, 1]
