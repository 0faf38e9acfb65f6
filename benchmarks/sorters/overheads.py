"""What it costs to run a sorter: planning time, replay time, and games wasted by many slots."""

import time
from dataclasses import dataclass
from functools import partial

import numpy as np

from benchmarks.sorters import fields
from benchmarks.sorters.bench import SEED, Bench, Rows, figure
from benchmarks.sorters.live import LiveRun
from tourney.ranking.goal import Goal
from tourney.ranking.methods import Method
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.simulation.matrix import Matrix

DRAW_RATE = 0.4
SLOTS = 64


@dataclass(frozen=True)
class Cost:
    played: int
    """Games of the rounds begun, which includes those that the sorter never read."""
    read: int
    """Games that the sorter read."""
    planning: float
    """Processor seconds in `advance`, called after every round."""
    pause: float
    """The longest of those calls."""
    replay: float
    """Processor seconds to resume from the finished streams."""


def measure(matrix: Matrix, method: Method, goal: Goal, games: int, seed: int) -> Cost:
    run = LiveRun(matrix, method, goal, slots=SLOTS, draw_rate=DRAW_RATE, seed=seed)
    pauses: list[float] = []
    while 2 * len(pauses) < games:
        before = time.process_time()
        requests = run.requests()
        pauses.append(time.process_time() - before)
        if not requests:
            break
        run.play_a_round(requests)

    before = time.process_time()
    run.new_sorter(run.sorter.choices).advance()
    replay = time.process_time() - before
    read = sum(run.sorter.read.values())
    return Cost(2 * run.begun.total(), 2 * read, sum(pauses), max(pauses), replay)


def slots(bench: Bench) -> Rows:
    yield ["field, sorter and goal", "games read", "more played"]
    for label, name, sorter, goal in (
        ("shogi, `frontier`, margin 10", "shogi", "frontier", Goal(margin=10)),
        ("the same, assuming Elo", "shogi", "frontier", Goal(margin=10, assume="elo")),
        ("sushi, `frontier`, agreement 0.8", "sushi", "frontier", Goal(agreement=0.8)),
        ("ladder30, `frontier`, agreement 0.8", "ladder30", "frontier", Goal(agreement=0.8)),
        ("shogi, `pac`, exact", "shogi", "pac", Goal()),
    ):
        live = partial(measure, fields.stored(name), Method(sorter), goal, 10**7)
        runs = [live(seed) for seed in range(bench.runs(10))]
        read, played = sum(run.read for run in runs), sum(run.played for run in runs)
        yield [label, figure(read / len(runs)), f"{played / read - 1:.1%}"]


def planning(bench: Bench) -> Rows:
    yield ["engines", "spread", "goal", "planning for each game", "longest call", "replay"]
    goals = {
        "margin 10": Goal(margin=10),
        "margin 10, assuming Elo": Goal(margin=10, assume="elo"),
        "precision 10": Goal(precision=10),
    }
    for k, spread in ((100, 20), (100, 200), (1000, 400)):
        rating = np.random.default_rng(SEED).normal(0, spread * LOGIT_PER_ELO, k)
        matrix = Matrix(tuple(map(str, range(k))), 1 / (1 + np.exp(rating - rating[:, None])))
        for label, goal in goals.items():
            cost = measure(matrix, Method("frontier"), goal, bench.runs(10_000), SEED)
            each = f"{1000 * cost.planning / cost.played:.2f} ms"
            yield [
                f"{k:,}",
                str(spread),
                label,
                each,
                f"{cost.pause:.2f} s",
                f"{cost.replay:.1f} s",
            ]
