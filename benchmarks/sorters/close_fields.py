"""The tables for close fields: the games to a margin, a night's margin, and `precision`."""

from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.sorters import fields
from benchmarks.sorters.bench import Bench, Rows, cell, figure
from benchmarks.sorters.fields import CloseField
from tourney.ranking.evidence.betting import OUTCOMES, edge
from tourney.ranking.goal import Goal
from tourney.simulation.random_results import round_odds
from tourney.simulation.simulator import Simulation

NIGHT = 15_000
"""Games."""


def margins(chosen: Callable[[], dict[str, CloseField]], runs: int, bench: Bench) -> Rows:
    yield [
        *("field", "margin", "games, assuming Elo", "with known gaps", "games, default"),
        *("a night's margin, assuming Elo", "default"),
    ]
    for name, field in chosen().items():
        run = partial(
            bench.run, field.matrix, "frontier", most_runs=runs, draw_rate=field.draw_rate
        )
        elo, default = Goal(margin=field.margin, assume="elo"), Goal(margin=field.margin)
        yield [
            *(name, f"{field.margin:g}", cell(run(elo)), figure(with_known_gaps(field))),
            cell(run(default, most_runs=5)),
            *(_margin(run(goal, max_games=NIGHT)) for goal in (elo, default)),
        ]


def _margin(result: Simulation) -> str:
    return "none" if result.mean_margin is None else f"{result.mean_margin:.1f}"


def with_known_gaps(field: CloseField) -> float:
    """The games until all neighbours' evidence reaches the threshold, at its best mean growth."""
    bets = np.linspace(0, 0.9, 901)
    gains = np.log1p(np.outer(OUTCOMES + edge(field.margin), bets))
    scores = field.matrix.mu.diagonal(1)
    growth = np.array([(round_odds(score, field.draw_rate) @ gains).max() for score in scores])
    return float(2 * (Goal().threshold(len(field.matrix.mu)) / growth).sum())


def precision(bench: Bench) -> Rows:
    yield ["field", "`frontier`", "`round-robin`", "ratio"]
    for name, field in fields.close().items():
        run = partial(bench.run, field.matrix, most_runs=5, draw_rate=field.draw_rate)
        ours, even = (run(s, Goal(precision=10)).mean_games for s in ("frontier", "round-robin"))
        yield [name, figure(ours), figure(even), f"{ours / even:.2f}"]
