"""A tournament's settings, as the rest of the package sees them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tourney.config.schema import TunedOptionSection
from tourney.engines.conditions import Conditions
from tourney.engines.hardware import Hardware
from tourney.engines.spec import EngineSpec
from tourney.ranking.settings import RankingSettings, RatingSettings


@dataclass(frozen=True)
class OpeningSettings:
    seed: int = 1
    book: Path | None = None
    plies: int | None = None
    repeat: bool = False
    keep_colours: bool = False  # in a round's second game


@dataclass(frozen=True)
class FamilyMember:
    """One of the engines that an `[[engine]]` with `sweep`, `files` or `revisions` stands for."""

    family: str
    values: Mapping[str, str]  # of the swept options, its "revision" and its "checkpoint" number
    file: Path | None = None  # the one that `files` matched
    is_inside_range: bool = False  # of `revisions`, and not its last commit


@dataclass(frozen=True)
class TuneSettings:
    engine: str
    options: Mapping[str, TunedOptionSection]
    games: int | None  # None to fit the options' own rates
    match_games: int | None  # of the closing match against the starting values
    rate: float | None  # None to fit the number of games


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
    hardware: Hardware = field(default_factory=Hardware)
    history: tuple[str, ...] = ()  # as written: paths and globs, from the config's folder
    assume_is_given: bool = False  # or else each session chooses, and `ranking` has no say
    members: Mapping[str, FamilyMember] = field(default_factory=dict)  # by engine name
    snapshots: frozenset[str] = frozenset()  # the names of the engines that play from a copy
    # What the report needs to repeat a run, and the fields above lose as files are found.
    keys_as_written: Mapping[str, object] = field(default_factory=dict)  # by dotted name
    title: str | None = None  # of a run that a command made up, which `path` does not describe
    tune: TuneSettings | None = None  # then `engines` are the two sides of the tuned engine
