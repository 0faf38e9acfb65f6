"""A tournament's settings, as the rest of the package sees them."""

from dataclasses import dataclass
from pathlib import Path

from tourney.engines.conditions import Conditions
from tourney.engines.spec import EngineSpec
from tourney.openings.settings import OpeningSettings
from tourney.ranking.settings import RankingSettings, RatingSettings


@dataclass(frozen=True)
class Config:
    """A tournament with every default filled in and every path resolved."""

    path: Path
    log: Path
    engines: tuple[EngineSpec, ...]
    conditions: Conditions
    openings: OpeningSettings
    ranking: RankingSettings
    ratings: RatingSettings
    max_games: int | None
    max_time: float | None
    concurrency: int | None  # None to fit the machine
    affinity: bool
    recovery_timeout: float
