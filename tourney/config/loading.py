"""Reads a config file, resolves it and checks it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tourney.config.checks import field_problems, game_problems, limit_problems
from tourney.config.config import Config
from tourney.config.ranking import TOP_LEVEL_OVERRIDES, checked_overrides, ranking_settings
from tourney.config.schema import (
    ConfigFile,
    EngineSection,
    LimitsSection,
    RankingSection,
    ScoreSection,
)
from tourney.config.toml_file import log_of, read_table
from tourney.config.validation import validate
from tourney.engines.conditions import Conditions, ScoreRule
from tourney.engines.limits import Limits
from tourney.engines.locate import resolve
from tourney.engines.spec import EngineSpec, RemoteBuild
from tourney.errors import GoalError, InputError
from tourney.games.rules import Rules
from tourney.openings.settings import OpeningSettings
from tourney.ranking.settings import SORTER_KEYS, RatingSettings


def load(path: Path, overrides: Mapping[str, object] | None = None) -> Config:
    config, problems = load_with_problems(path, overrides)
    if problems:
        raise InputError(*problems)
    return config


def load_with_problems(
    path: Path, overrides: Mapping[str, object] | None = None
) -> tuple[Config, list[str]]:
    """As much of the config as is sound, and all its mistakes.

    `overrides` replaces `concurrency`, `log` and keys of `[ranking]`.
    """
    table = read_table(path)
    given = checked_overrides(overrides or {})
    if "sorter" in given and isinstance(ranking := table.get("ranking"), dict):
        # The keys of the file's own sorter go with it.
        old, new = (str(keys.get("sorter")).lower() for keys in (ranking, given))
        for key in set(SORTER_KEYS.get(old, ())) - set(SORTER_KEYS.get(new, ())):
            ranking.pop(key, None)
    for key, value in given.items():
        section = table if key in TOP_LEVEL_OVERRIDES else table.setdefault("ranking", {})
        if isinstance(section, dict):
            section[key] = value
    file, faults = validate(table)
    config = _resolve(path, file)

    # A key that was dropped for its own fault would only bring false alarms here.
    dropped = {part for location in faults for part in location}
    problems = [*faults.values(), *field_problems(config)]
    if "game" not in dropped:
        problems += game_problems(file)
    if not dropped & {"limits", "game"}:
        problems += limit_problems(config, file)
    if "ranking" not in dropped and len(config.engines) >= 2:
        try:
            config = replace(config, ranking=ranking_settings(file.ranking))
            config.ranking.check(len(config.engines))
        except GoalError as error:
            problems.append(f"ranking: {error}")
    return config, [f"{path}: {problem}" for problem in dict.fromkeys(problems)]


def _resolve(path: Path, file: ConfigFile) -> Config:
    """The ranking is left at its default, since resolving that can fail."""
    folder, adjudication, openings = path.parent.absolute(), file.adjudication, file.openings
    book = resolve(path.parent, openings.file) if openings.file else None
    return Config(
        path=path,
        log=log_of(path, file.log),
        engines=tuple(_spec(engine, file.limits, folder) for engine in file.engine),
        conditions=Conditions(
            Rules(file.game, bool(file.chess960), file.impasse or "27-point", file.variant),
            adjudication.max_plies,
            _score_rule(adjudication.resign),
            _score_rule(adjudication.draw),
            tuple(str(resolve(folder, tables)) for tables in adjudication.syzygy),
            file.timeouts.startup,
            file.timeouts.move,
        ),
        openings=OpeningSettings(file.seed, book, openings.plies, openings.repeat, openings.swap),
        ranking=ranking_settings(RankingSection()),
        ratings=RatingSettings(**dict(file.ratings)),
        max_games=file.ranking.max_games,
        max_time=file.ranking.max_time,
        concurrency=file.concurrency,
        affinity=file.affinity,
        recovery_timeout=file.timeouts.recovery,
    )


def _spec(engine: EngineSection, shared: LimitsSection, folder: Path) -> EngineSpec:
    limits = Limits(**{key: value for key, value in engine.limits or shared if value is not None})
    if engine.limits and engine.limits.time_margin is None and shared.time_margin is not None:
        limits = replace(limits, time_margin=shared.time_margin)
    return EngineSpec(
        name=engine.name or resolve("", engine.command).stem,
        command=engine.command,
        limits=limits,
        folder=str(folder),
        args=tuple(engine.args),
        cwd=engine.cwd,
        env=engine.env,
        options=engine.options,
        ponder=engine.ponder,
        restart=engine.restart,
        protocol=engine.protocol,
        force=engine.force,
        elsewhere=tuple(RemoteBuild(**dict(build)) for build in engine.elsewhere),
    )


def _score_rule(section: ScoreSection | None) -> ScoreRule | None:
    return ScoreRule(section.score, section.moves, section.after) if section else None
