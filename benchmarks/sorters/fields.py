"""The fields that the benchmarks rank."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.simulation.matrix import Matrix, from_elo, read_matrix

DATA = Path(__file__).parents[1] / "data"


@cache
def stored(name: str) -> Matrix:
    return read_matrix(DATA / "matrices" / f"{name}.csv")


def published(delta: float) -> list[dict[str, str]]:
    """Table 1 of Honda et al. at one δ, a row for each matrix."""
    with (DATA / "published.csv").open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if float(row["delta"]) == delta]


@cache
def held_out() -> dict[str, Matrix]:
    """Fields that played no part in tuning `frontier`, strongest first. Only two obey Elo."""
    rng = np.random.default_rng(2026)
    ladder = from_elo(np.cumsum(-rng.uniform(20, 120, 10)).tolist())
    tiers = from_elo([tier - 25.0 * step for tier in (600, 300, 0) for step in range(4)])
    lead = ladder.mu - 0.5
    distance = np.abs(np.arange(10)[:, None] - np.arange(10))
    return {
        "Elo ladder": ladder,
        "Elo tiers": tiers,
        # Each lead of the ladder is scaled by a chance factor, as by a clash of styles.
        "styles": _from_leads(np.minimum(lead * rng.lognormal(0, 0.5, lead.shape), 0.45)),
        "leads at random": _from_leads(rng.uniform(0.02, 0.4, (10, 10))),
        # The opposite of Elo: the further apart two items are, the closer their games.
        "far is close": _from_leads(0.25 / np.maximum(distance, 1)),
    }


def _from_leads(leads: Floats) -> Matrix:
    upper = np.triu(leads, 1)
    return Matrix(tuple(str(n + 1) for n in range(len(upper))), 0.5 + upper - upper.T)


@dataclass(frozen=True)
class CloseField:
    matrix: Matrix
    margin: float
    draw_rate: float
    """Between equals."""


@cache
def close() -> dict[str, CloseField]:
    """Fields of the kinds that users bring. The bets and the planner were tuned on these."""
    with (DATA / "close-fields.csv").open(encoding="utf-8", newline="") as file:
        return {
            row["field"]: CloseField(
                from_elo([float(elo) for elo in row["elo"].split(",")]),
                float(row["margin"]),
                float(row["draw_rate"]),
            )
            for row in csv.DictReader(file)
        }


@cache
def close_held_out() -> dict[str, CloseField]:
    """More of those kinds, which played no part in the tuning."""
    rng = np.random.default_rng(2027)
    fields = {
        "patches20": (rng.normal(0, 6, 20), 10, 0.7),
        "option9": (-3.0 * np.arange(-3, 6) ** 2, 5, 0.8),
        "clusters15": (np.repeat([300, 150, 0], 5) + rng.normal(0, 5, 15), 10, 0.4),
        "shogi24": (rng.normal(0, 100, 24), 20, 0.05),
    }
    return {
        name: CloseField(from_elo(sorted(elo.tolist(), reverse=True)), margin, draw_rate)
        for name, (elo, margin, draw_rate) in fields.items()
    }
