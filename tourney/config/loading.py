"""Reads a config file, resolves it and checks it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tourney.config.checks import (
    absent_engine_problems,
    device_problems,
    field_problems,
    game_problems,
    limit_problems,
    list_problems,
    tune_problems,
    unknown_name_problems,
)
from tourney.config.config import Config, OpeningSettings, TuneSettings
from tourney.config.families import ExpandedEngine, expand
from tourney.config.ranking import TOP_LEVEL_OVERRIDES, checked_overrides, ranking_settings
from tourney.config.schema import (
    ConfigFile,
    RankingSection,
    ScoreSection,
    TuneSection,
)
from tourney.config.spsa_input import read_spsa_input
from tourney.config.toml_file import log_of, normalized, read_table
from tourney.config.validation import validate
from tourney.engines.conditions import Conditions, ScoreRule
from tourney.engines.hardware import Hardware
from tourney.engines.locate import resolve
from tourney.errors import GoalError, InputError
from tourney.games.rules import Rules
from tourney.ranking.settings import SORTER_KEYS, RatingSettings


@dataclass(frozen=True)
class ConfigSource:
    """A config file, or a table that is taken to be the contents of `path`."""

    path: Path
    table: Mapping[str, object] | None = None

    def load(
        self, overrides: Mapping[str, object] | None = None, *, growing: bool = False
    ) -> tuple[Config, list[str]]:
        """As much of the config as is sound, and all its mistakes.

        `overrides` replaces `TOP_LEVEL_OVERRIDES` and keys of `[ranking]`. In a `growing` field
        more engines may come, so it is no mistake to have too few.
        """
        path = self.path
        table = read_table(path) if self.table is None else normalized(self.table, path)
        given = checked_overrides(overrides or {})
        ranking = table.get("ranking")
        if "sorter" in given and isinstance(ranking, dict):
            # The keys of the file's own sorter go with it.
            old, new = (str(keys.get("sorter")).lower() for keys in (ranking, given))
            for key in set(SORTER_KEYS.get(old, ())) - set(SORTER_KEYS.get(new, ())):
                ranking.pop(key, None)
        for key, value in given.items():
            section = table if key in TOP_LEVEL_OVERRIDES else table.setdefault("ranking", {})
            if isinstance(section, dict):
                section[key] = value
        tune = table.get("tune")
        if isinstance(tune, dict) and isinstance(tune.get("options"), str):
            tune["options"] = read_spsa_input(tune["options"], path)
        file, faults = validate(table)
        engines, family_problems = expand(file, path.parent.absolute(), growing)
        config = _resolve(path, file, engines)

        # A key with a mistake of its own has been dropped, so the checks that read it are skipped.
        dropped = {part for location in faults for part in location}
        problems = [*faults.values(), *family_problems, *field_problems(config)]
        if file.tune and "tune" not in dropped:
            problems += tune_problems(file, len(engines))
            config = _for_tuning(config, file.tune)
        may_have_more = dropped & {"sweep", "files", "revisions", "tune"}
        if not (growing or family_problems or file.tune or may_have_more):
            problems += absent_engine_problems(config)
        if not dropped & {"devices", "args", "env", "options"}:
            problems += device_problems(config, engines)
        may_grow = growing and any(e.files or e.revisions for e in (file.each, *file.engine))
        if not (may_grow or family_problems or file.tune or may_have_more):
            problems += unknown_name_problems(config, file, "history" in dropped)
        problems += list_problems(config, file)
        if "game" not in dropped:
            problems += game_problems(file)
        if not dropped & {"limits", "game"}:
            problems += limit_problems(config, engines)
        if "ranking" not in dropped and (growing or len(config.engines) >= 2):
            try:
                config = replace(config, ranking=ranking_settings(file.ranking))
                config.ranking.check(max(2, len(config.engines)))
            except GoalError as error:
                problems.append(f"ranking: {error}")
        return config, [f"{path}: {problem}" for problem in dict.fromkeys(problems)]


def load(path: Path, overrides: Mapping[str, object] | None = None) -> Config:
    config, problems = ConfigSource(path).load(overrides)
    if problems:
        raise InputError(*problems)
    return config


def _resolve(path: Path, file: ConfigFile, engines: Sequence[ExpandedEngine]) -> Config:
    """The ranking is left at its default, since resolving that can fail."""
    folder, adjudication, openings = path.parent.absolute(), file.adjudication, file.openings
    book = resolve(path.parent, openings.file) if openings.file else None
    return Config(
        path=path,
        log=log_of(path, file.log),
        engines=tuple(engine.spec for engine in engines),
        conditions=Conditions(
            Rules(file.game, bool(file.chess960), file.impasse or "27-point", file.variant),
            adjudication.max_plies,
            _score_rule(adjudication.resign),
            _score_rule(adjudication.draw),
            tuple(str(resolve(folder, tables)) for tables in adjudication.syzygy),
            file.timeouts.startup,
            file.timeouts.move,
            log_pvs=file.log_pvs,
            use_move_number=adjudication.use_move_number,
        ),
        openings=OpeningSettings(
            file.seed, book, openings.plies, openings.repeat, keep_colours=not openings.swap
        ),
        ranking=ranking_settings(RankingSection()),
        ratings=_rating_settings(file),
        history=tuple(file.ratings.history),
        max_games=file.ranking.max_games,
        max_time=file.ranking.max_time,
        concurrency=file.concurrency,
        affinity=file.affinity,
        recovery_timeout=file.timeouts.recovery,
        hardware=Hardware(file.max_loaded, tuple(file.devices)),
        assume_is_given="assume" in file.ranking.model_fields_set,
        members={engine.spec.name: engine.member for engine in engines if engine.member},
        snapshots=frozenset(engine.spec.name for engine in engines if engine.snapshot),
        keys_as_written=_keys_as_written(file),
    )


def _rating_settings(file: ConfigFile) -> RatingSettings:
    """An anchor must be in the field. On a rating list it need not, so it is a fixed rating."""
    ratings = file.ratings
    settings = RatingSettings(ratings.anchor, ratings.anchor_elo, ratings.advantage, ratings.fixed)
    if (ratings.history or file.ranking.place) and ratings.anchor is not None:
        return RatingSettings(advantage=ratings.advantage, fixed=settings.anchors)
    return settings


def _keys_as_written(file: ConfigFile) -> dict[str, object]:
    keys: dict[str, object] = {
        "openings.file": file.openings.file,
        "adjudication.syzygy": file.adjudication.syzygy,
        "affinity": file.affinity,
        "max_loaded": file.max_loaded,
        "devices": file.devices,
    }
    timeouts = file.timeouts.model_dump(exclude_defaults=True)
    return {key: value for key, value in keys.items() if value} | {
        f"timeouts.{key}": value for key, value in timeouts.items()
    }


def _for_tuning(config: Config, tune: TuneSection) -> Config:
    """The engine plays itself, with its options moved one way and the other."""
    if len(config.engines) != 1:
        return config
    (engine,) = config.engines
    sides = tuple(replace(engine, name=f"{engine.name} {sign}") for sign in "+-")
    return replace(
        config,
        engines=sides,
        ratings=RatingSettings(),
        history=(),
        members={},
        snapshots=frozenset(side.name for side in sides if config.snapshots),
        tune=TuneSettings(engine.name, tune.options, tune.games, tune.match_games, tune.rate),
    )


def _score_rule(section: ScoreSection | None) -> ScoreRule | None:
    return ScoreRule(section.score, section.moves, section.after) if section else None
