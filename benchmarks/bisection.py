"""The games that a bisection takes on made-up histories, and how often it convicts falsely.

    python benchmarks/bisection.py [--scale 1] [--only TEXT]

Equal commits draw 60% of their games. The changes are put at random places, and the other commits
drift by a normal amount each. The tables are those in docs/bisect.md.
"""

import argparse
import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tourney.ranking.bisection.search import Cleared, Convicted, Search
from tourney.ranking.match_score import match_score
from tourney.simulation.bisection import MadeUpHistory, bisect


@dataclass(frozen=True)
class Case:
    name: str
    runs: int
    commits: int = 30  # after GOOD
    changes: Sequence[float] = (-20,)
    drift: float = 0
    slope: float = 0  # of every commit
    broken: float = 0  # the share that do not build
    same_games: bool = False
    slots: int = 1
    delta: float = 0.05
    margin: float = 10
    max_games: int = 200_000

    def history(self, seed: int) -> MadeUpHistory:
        random = np.random.default_rng(seed)
        steps = random.normal(self.slope, self.drift, self.commits)
        steps[random.choice(self.commits, len(self.changes), replace=False)] = self.changes
        broken = {n for n in range(1, self.commits) if random.random() < self.broken}
        return MadeUpHistory(np.append(0, steps.cumsum()), 0.6, broken, self.same_games)

    def results(self, scale: float) -> Iterator[tuple[MadeUpHistory, Search]]:
        for seed in range(max(2, round(scale * self.runs))):
            history = self.history(seed)
            goal = {"delta": self.delta, "margin": self.margin}
            yield history, bisect(history, seed, **goal, slots=self.slots, max_games=self.max_games)


CASES = (
    Case("30, one drop of 20", 400),
    Case("the same, drifting by ±1", 400, drift=1),
    Case("the same, on 64 slots", 100, drift=1, slots=64),
    Case("the same, on 256 slots", 100, drift=1, slots=256),
    Case("30, one drop of 20, the others playing the same games", 100, same_games=True),
    Case("30, one drop of 50, ±1", 100, changes=[-50], drift=1),
    Case("30, one drop of 50, ±1, a fifth not building", 100, changes=[-50], drift=1, broken=0.2),
    Case("30, one drop of 10", 50, changes=[-10]),
    Case("8, one drop of 100, ±3", 100, 8, [-100], drift=3),
    Case("100, one drop of 20, ±0.5", 50, 100, drift=0.5),
    Case("1,000, one drop of 35, ±0.5", 30, 1000, [-35], drift=0.5),
    Case("30, two drops of 30, ±1", 100, changes=[-30, -30], drift=1),
    Case("30, a drop of 50 and a gain of 25, ±1", 100, changes=[-50, 25], drift=1),
    Case("30, each losing 1, to 30,000 games", 30, changes=[], slope=-1, max_games=30_000),
    Case("30, all level", 50, changes=[]),
    Case("30, one gain of 20", 50, changes=[20]),
)
# With no margin, a run seldom ends by clearing BAD, and so goes on looking.
LEVEL = tuple(
    Case("level", runs, commits, [], delta=delta, margin=0, slots=128, max_games=20_000)
    for commits, delta, runs in ((1, 0.5, 400), (4, 0.5, 200), (30, 0.5, 200), (30, 0.05, 200))
)


def row(case: Case, scale: float) -> str:
    games, builds = [], []
    found = cleared = covered = partial = false = 0
    for history, search in case.results(scale):
        games.append(2 * search.rounds)
        builds.append(len(search.commits.built))
        verdict = search.verdict()
        if isinstance(verdict, Convicted):
            drop = history.elo[verdict.link[0]] - history.elo[verdict.link[1]]
            score, rest = (
                match_score(bytes(search.streams[verdict.link]), 0),
                search.rest(verdict.link),
            )
            assert score.elo is not None and score.elo_error is not None
            found += 1
            false += drop <= 0
            covered += abs(score.elo - drop) <= score.elo_error
            partial += bool(rest and rest.seems_real)
        elif isinstance(verdict, Cleared):
            cleared += 1
            false += -history.elo[-1] > case.margin
    runs = len(games)
    mean = f"{statistics.mean(games):,.0f} ±{statistics.stdev(games) / math.sqrt(runs):,.0f}"
    shares = (f"{n / found:.0%}" if found else "-" for n in (covered, partial))
    cells = case.name, runs, mean, round(statistics.mean(builds)), found, cleared, false, *shares
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of runs")
    parser.add_argument("--only", default="", help="a part of the names of the cases to run")
    args = parser.parse_args()
    print("| commits | runs | games | builds | found | cleared | false | covered | part |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for case in (each for each in CASES if args.only in each.name):
        print(row(case, args.scale), flush=True)
    print("\n| level commits | δ | runs | convicted |\n|--:|--:|--:|--:|")
    for case in (each for each in LEVEL if args.only in each.name):
        false = [isinstance(search.verdict(), Convicted) for _, search in case.results(args.scale)]
        print(f"| {case.commits} | {case.delta} | {len(false)} | {statistics.mean(false):.1%} |")


if __name__ == "__main__":
    main()
