"""Seeded simulations for the benchmark, and the yardsticks that they are held against."""

import math
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from tourney.ranking.goal import Goal
from tourney.ranking.methods import SORTERS, Method
from tourney.simulation.matrix import Matrix
from tourney.simulation.simulator import Simulation, simulate

SEED = 2017
EXACT = Goal()
PAPER_SORTERS = tuple(name for name, sorter in SORTERS.items() if sorter.paper)
RUNS = {
    "frontier": 40,
    "pac": 400,
    "iqs": 100,
    "mallows-mpr": 100,
    "fpru": 40,
    "plpac-ampr": 20,
    "round-robin": 20,
}

Rows = Iterator[list[str]]
"""A table: its header, and then its rows."""


def figure(games: float) -> str:
    return f"{float(f'{games:.3g}'):,.0f}"


def cell(result: Simulation) -> str:
    return figure(result.mean_games)


class Bench:
    """Makes `share` of the usual runs, and remembers the simulations that tables have in common."""

    def __init__(self, share: float) -> None:
        self._share = share
        self._simulate: Callable[..., Simulation] = cache(simulate)

    def runs(self, full: int) -> int:
        return max(1, round(full * self._share))

    def run(
        self,
        matrix: Matrix,
        sorter: str,
        goal: Goal = EXACT,
        *,
        most_runs: int = 400,
        draw_rate: float = 0.0,
        max_games: int | None = None,
        top_up: bool = False,
        runs: int | None = None,
    ) -> Simulation:
        """`runs` replaces the sorter's usual number."""
        return self._simulate(
            matrix,
            Method(sorter),
            goal,
            runs=self.runs(runs or min(most_runs, RUNS[sorter])),
            seed=SEED,
            draw_rate=draw_rate,
            max_games=max_games,
            top_up=top_up,
        )


def lower_bound(matrix: Matrix, delta: float) -> float:
    """H·log(1/δ), as the paper's table prints it, for a matrix with the strongest first."""
    p = matrix.mu.diagonal(1)
    return float((1 / (p * np.log(2 * p) + (1 - p) * np.log(2 - 2 * p))).sum() * -math.log(delta))
