"""The games that it costs to play several rounds of a pair in a row, so that engines load less."""

import heapq
import math
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.sorters import fields
from benchmarks.sorters.bench import SEED, Bench, Rows, figure
from tourney.ranking.assumptions import start_sorter
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.methods import Method
from tourney.ranking.played import Played
from tourney.ranking.settings import Question
from tourney.ranking.shares import first_shares
from tourney.ranking.sorters.planner import Together
from tourney.ranking.together import SpareRounds
from tourney.runner.pairs import Loads, PairChooser
from tourney.simulation.matrix import Matrix, from_elo
from tourney.simulation.random_results import RandomResults

SLOTS, LOAD, WANTED = 2, 2.0, 33  # a load takes as long as two rounds, and so is worth 33
_DIRECT_RUNS = 6  # with no cycles, both runs of a seed read the same rounds, so they differ little
_ASK_EVERY = 4  # rounds, as the runner lets short games share a sync


def play(
    matrix: Matrix, goal: Goal, draw_rate: float, seed: int, wanted: int, most: float = math.inf
) -> tuple[int, int]:
    """The rounds and the loads of a run in which each slot has room for two engines."""
    method, rng = Method("frontier"), np.random.default_rng(seed)
    goal = replace(goal, shares=first_shares(method, goal, len(matrix.mu)))
    order = rng.permutation(len(matrix.mu))
    results = RandomResults(matrix.mu[order][:, order], draw_rate, seed)
    streams: dict[Pair, bytearray] = defaultdict(bytearray)
    question = Question(matrix.names, method, goal, seed)
    driver = start_sorter(question, Played(streams))
    chooser, spare, begun = PairChooser(), SpareRounds(question), Counter[Pair]()
    loaded: dict[int, Pair] = dict.fromkeys(range(SLOTS), (-1, -1))
    running: list[tuple[float, int]] = []  # when each busy slot is free again
    now, loads, ended = 0.0, 0, 0
    while True:
        if ended % _ASK_EVERY == 0 or not running:
            together = Together(wanted, spare.of(driver.certificate) if wanted > 1 else 0)
            stay = wanted if goal.pools else together.ahead(len(order))
            requests = driver.advance(SLOTS, (), together)
            if not requests or ended >= most:
                return begun.total(), loads
        for slot in sorted(loaded.keys() - {slot for _, slot in running}):
            cost = Loads(lambda pair, has=loaded[slot]: len({*pair} - {*has}), wanted)  # type: ignore[misc]
            pair = chooser.choose(slot, requests, begun.__getitem__, SLOTS, cost, stay)
            if pair:
                begun[pair] += 1
                loads += cost.needed(pair)
                heapq.heappush(running, (now + LOAD * cost.needed(pair) + rng.gamma(8) / 8, slot))
                loaded[slot] = pair
        now, slot = heapq.heappop(running)
        stream, ended = streams[loaded[slot]], ended + 1
        stream += results.results(loaded[slot], len(stream), len(stream) + 1)


def loading(bench: Bench) -> Rows:
    yield ["field", "assuming", "runs", "games", "with rounds in a row", "median", "time in games"]
    builds = fields.close()["builds12"]
    for label, matrix, margin, draw_rate, runs in (
        ("8 engines, 100 Elo apart", from_elo([-100.0 * n for n in range(8)]), 10, 0.3, 100),
        ("12 engines, 30 Elo apart", from_elo([-30.0 * n for n in range(12)]), 10, 0.3, 150),
        ("builds12, margin 25", builds.matrix, 25, builds.draw_rate, 100),
    ):
        for goal in (Goal(margin=margin), Goal(margin=margin, assume="elo")):
            seeds = range(SEED, SEED + bench.runs(runs if goal.pools else _DIRECT_RUNS))
            one_run = partial(play, matrix, goal, draw_rate)
            with ProcessPoolExecutor() as pool:
                before, after = (
                    np.array(list(pool.map(partial(one_run, wanted=wanted), seeds)))
                    for wanted in (1, WANTED)
                )
            rounds = before[:, 0].mean()
            more = (after[:, 0] - before[:, 0]) / rounds
            busy = (1 / (1 + LOAD * run[:, 1].sum() / run[:, 0].sum()) for run in (before, after))
            yield [
                label,
                goal.assume,
                str(len(seeds)),
                figure(2 * rounds),
                f"{more.mean():+.1%} ± {more.std() / len(more) ** 0.5:.1%}",
                f"{np.median(more):+.1%}",
                " to ".join(f"{share:.0%}" for share in busy),
            ]
