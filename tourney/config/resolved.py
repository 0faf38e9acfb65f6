"""A checked config: what its keys mean together."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from tourney.config.schema import ConfigFile, EngineSection, LimitsSection, ScoreSection
from tourney.config.toml_file import engine_label, log_of, read_table, validate
from tourney.engines.conditions import Conditions, ScoreRule
from tourney.engines.limits import Limits
from tourney.engines.locate import resolve
from tourney.engines.process import system
from tourney.engines.spec import EngineSpec
from tourney.errors import InputError
from tourney.games.rules import GameName, Rules
from tourney.ranking.goal import GoalError
from tourney.ranking.settings import SORTER_KEYS, RankingSettings
from tourney.text.suggestions import did_you_mean


@dataclass(frozen=True)
class Config:
    path: Path
    file: ConfigFile
    engines: tuple[EngineSpec, ...]
    conditions: Conditions

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def log(self) -> Path:
        return log_of(self.path, self.file.log)

    @property
    def settings(self) -> RankingSettings:
        return RankingSettings.of(self.file.ranking)


def load(path: Path, overrides: Mapping[str, object] | None = None) -> Config:
    config, problems = load_with_problems(path, overrides)
    if problems:
        raise InputError(*problems)
    return config


def load_with_problems(
    path: Path, overrides: Mapping[str, object] | None = None
) -> tuple[Config, list[str]]:
    """As much of the config as is sound, and all its mistakes.

    `overrides` replaces `concurrency` and keys of `[ranking]`.
    """
    table = read_table(path)
    given = checked_overrides(overrides or {})
    if "sorter" in given and isinstance(ranking := table.get("ranking"), dict):
        # The keys of the file's own sorter go with it.
        old, new = (str(keys.get("sorter")).lower() for keys in (ranking, given))
        for key in set(SORTER_KEYS.get(old, ())) - set(SORTER_KEYS.get(new, ())):
            ranking.pop(key, None)
    for key, value in given.items():
        section = table if key == "concurrency" else table.setdefault("ranking", {})
        if isinstance(section, dict):
            section[key] = value
    file, faults = validate(table)
    folder = path.parent.absolute()
    engines = tuple(_spec(engine, file.limits, folder) for engine in file.engine)
    adjudication = file.adjudication
    conditions = Conditions(
        Rules(file.game, bool(file.chess960), file.impasse or "27-point"),
        adjudication.max_plies,
        _score_rule(adjudication.resign),
        _score_rule(adjudication.draw),
        tuple(str(resolve(folder, tables)) for tables in adjudication.syzygy),
        file.timeouts.startup,
        file.timeouts.move,
    )
    config = Config(path, file, engines, conditions)

    # A key that was dropped for its own fault would only bring false alarms here.
    dropped = {part for location in faults for part in location}
    problems = [*faults.values(), *_field_problems(config)]
    if "game" not in dropped:
        problems += _game_problems(file)
    if not dropped & {"limits", "game"}:
        problems += _limit_problems(config)
    if "ranking" not in dropped and len(engines) >= 2:
        try:
            config.settings.check(len(engines))
        except GoalError as error:
            problems.append(f"ranking: {error}")
    return config, [f"{path}: {problem}" for problem in dict.fromkeys(problems)]


def checked_overrides(overrides: Mapping[str, object]) -> dict[str, object]:
    """Those that are set. Their mistakes are not the file's, so they are refused apart from it."""
    given = {key: value for key, value in overrides.items() if value is not None}
    ranking = {key: value for key, value in given.items() if key != "concurrency"}
    _, faults = validate({"concurrency": given.get("concurrency"), "ranking": ranking})
    if faults:
        raise InputError(*(fault.removeprefix("ranking.") for fault in faults.values()))
    return given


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
    )


def _score_rule(section: ScoreSection | None) -> ScoreRule | None:
    return ScoreRule(section.score, section.moves, section.after) if section else None


def _field_problems(config: Config) -> Iterator[str]:
    names = [engine.name for engine in config.engines]
    if len(names) < 2:
        yield f"a tournament needs at least two [[engine]] sections, and this has {len(names)}"
    for name, count in Counter(names).items():
        if name and count > 1:
            yield f"{count} engines have the name {name!r}; give each its own"
    for index, engine in enumerate(config.engines):
        for option, count in Counter(option.lower() for option in engine.options).items():
            if count > 1:
                yield f"{engine_label(index, engine.name)}, options: {option!r} is given twice"
    ratings = config.file.ratings
    if ratings.anchor is not None and ratings.anchor not in names:
        yield f"ratings.anchor: no engine {ratings.anchor!r}{did_you_mean(ratings.anchor, names)}"
    if ratings.anchor is None and ratings.anchor_elo:
        yield "ratings.anchor_elo: name the engine that has this rating in ratings.anchor"
    if config.file.affinity and not system.CAN_PIN:
        yield "affinity: this system cannot pin a process to a CPU"


def _game_problems(file: ConfigFile) -> Iterator[str]:
    settings: dict[str, tuple[GameName, object]] = {
        "chess960": ("chess", file.chess960),
        "adjudication.syzygy": ("chess", file.adjudication.syzygy),
        "impasse": ("shogi", file.impasse),
    }
    for key, (game, value) in settings.items():
        if value and game != file.game:
            yield f'{key}: only for game = "{game}"'
    if file.adjudication.resign and not file.adjudication.resign.score:
        yield "adjudication.resign.score: should be above 0"
    if file.openings.repeat and not file.openings.file:
        yield "openings.repeat: only for a book; name one in openings.file"


def _limit_problems(config: Config) -> Iterator[str]:
    for index, (section, engine) in enumerate(zip(config.file.engine, config.engines, strict=True)):
        label, limits = engine_label(index, engine.name), engine.limits
        where = f"{label}, limits" if section.limits else "limits"
        if not str(limits):
            yield f"{where}: set at least one of tc, byoyomi, movetime, nodes and depth"
        if limits.byoyomi and config.file.game != "shogi":
            yield f'{where}.byoyomi: only for game = "shogi"; movetime is the nearest in chess'
        if limits.byoyomi and limits.tc and (limits.tc.increment or limits.tc.moves):
            yield f'{where}.byoyomi: goes only with a plain main time, such as tc = "600"'
        if limits.movetime and (limits.tc or limits.byoyomi):
            yield f"{where}.movetime: cannot go with tc or byoyomi"
        if engine.ponder and not limits.timed:
            yield f"{label}, ponder: needs a clock, not {limits or 'no limit'}"
