"""The tables for close fields: the games to a margin, a night's margin, and `precision`."""

from collections.abc import Callable
from functools import partial

from benchmarks.sorters import fields
from benchmarks.sorters.bench import Bench, Rows, cell, figure
from benchmarks.sorters.fields import CloseField
from tourney.ranking.goal import Goal
from tourney.simulation.simulator import Simulation

NIGHT = 15_000
"""Games."""


def margins(chosen: Callable[[], dict[str, CloseField]], runs: int, bench: Bench) -> Rows:
    yield ["field", "margin", "games, pooled", "direct", "a night's margin, pooled", "direct"]
    for name, field in chosen().items():
        run = partial(bench.run, field.matrix, "frontier", runs=runs, draw_rate=field.draw_rate)
        pooled, direct = Goal(margin=field.margin, assume="elo"), Goal(margin=field.margin)
        games = cell(run(pooled)), cell(run(direct, runs=5))
        nights = (_margin(run(goal, max_games=NIGHT, runs=5)) for goal in (pooled, direct))
        yield [name, f"{field.margin:g}", *games, *nights]


def first_place(bench: Bench) -> Rows:
    yield ["field", "margin", "games, pooled"]
    for name, field in (fields.close() | fields.close_held_out()).items():
        goal = Goal(margin=field.margin, top=1, assume="elo")
        result = bench.run(field.matrix, "frontier", goal, runs=12, draw_rate=field.draw_rate)
        yield [name, f"{field.margin:g}", cell(result)]


def _margin(result: Simulation) -> str:
    return "none" if result.mean_margin is None else f"{result.mean_margin:.1f}"


def precision(bench: Bench) -> Rows:
    yield ["field", "`frontier`", "`round-robin`", "ratio"]
    for name, field in fields.close().items():
        run = partial(bench.run, field.matrix, most_runs=5, draw_rate=field.draw_rate)
        ours, even = (run(s, Goal(precision=10)).mean_games for s in ("frontier", "round-robin"))
        yield [name, figure(ours), figure(even), f"{ours / even:.2f}"]
