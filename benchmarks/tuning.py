"""How near SPSA comes to a known optimum in simulated games, and how often the last match errs.

    python benchmarks/tuning.py [--runs 20]

An engine loses Elo with the square of each option's distance from its best value, and 40% of the
games between equal engines are drawn. The table is the one in docs/tuning.md.
"""

import argparse
import statistics
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tourney.log.session import LoggedTunedOption, LoggedTuning
from tourney.ranking.match_score import match_score
from tourney.simulation.random_results import round_odds
from tourney.tuning import spsa

BEST, STEP, DRAWS = 100, 10, 0.4
AT_ONCE = 8  # rounds in progress, whose results are not yet known when the next one begins
FISHTEST_RATE = 0.002


@dataclass(frozen=True)
class Case:
    options: int
    start: int
    elo_a_step: float  # lost by being one step from the best value
    games: int

    def loss(self, values: Mapping[str, float]) -> float:
        return sum(self.elo_a_step * ((value - BEST) / STEP) ** 2 for value in values.values())


CASES = (
    Case(1, 60, 8, 400),
    Case(1, 60, 8, 2000),
    Case(4, 70, 2, 2000),
    Case(4, 70, 2, 16000),
    Case(20, 80, 0.5, 16000),
    Case(4, 100, 2, 2000),
)


def tuned(case: Case, rate: float | None, seed: int) -> spsa.Values:
    rounds, random = case.games // 2, np.random.default_rng(seed)
    option = LoggedTunedOption(start=case.start, min=0, max=200, step=STEP, whole=True)
    tuning = LoggedTuning(
        engine="simulated",
        options={str(number): option for number in range(case.options)},
        rounds=rounds,
        rate=rate or spsa.default_rate(rounds, case.options),
    )
    method, values = spsa.Spsa(tuning, seed), spsa.starting_values(tuning)
    leads: list[int] = []
    for number in range(rounds + AT_ONCE):
        if (finished := number - AT_ONCE) >= 0:
            values = method.moved(values, finished, leads[finished])
        if number < rounds:
            plus, minus = method.sides(values, number)
            expected = 1 / (1 + 10 ** ((case.loss(plus) - case.loss(minus)) / 400))
            cuts = round_odds(expected, DRAWS).cumsum()[:-1]
            leads.append(int((random.random() >= cuts).sum()) - 2)
    return spsa.rounded(tuning, values)


def false_gains(games: int, matches: int) -> float:
    """The share of matches between equal engines that call the first one better."""
    random, odds = np.random.default_rng(0), round_odds(0.5, DRAWS)
    results = random.choice(5, (matches, games // 2), p=odds).astype(np.uint8)
    return sum(match_score(row.tobytes(), 0).leader == 0 for row in results) / matches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    runs = parser.parse_args().runs
    print("| options | games | Elo lost at the start | after tuning | at fishtest's rate |")
    print("|--:|--:|--:|--:|--:|")
    for case in CASES:
        start = case.loss({str(number): case.start for number in range(case.options)})
        ours, theirs = (
            statistics.mean(case.loss(tuned(case, rate, seed)) for seed in range(runs))
            for rate in (None, FISHTEST_RATE)
        )
        print(f"| {case.options} | {case.games:,} | {start:.0f} | {ours:.1f} | {theirs:.1f} |")
    for games in (4, 10, 20, 50, 200, 1000):
        print(f"equal engines, {games} games: {false_gains(games, 20_000):.1%} called better")


if __name__ == "__main__":
    main()
