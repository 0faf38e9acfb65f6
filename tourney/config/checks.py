"""Finds the mistakes that involve more than one key."""

from collections import Counter
from collections.abc import Iterator, Sequence

from tourney import system
from tourney.config.config import Config
from tourney.config.families import ExpandedEngine
from tourney.config.schema import ConfigFile
from tourney.config.validation import engine_label
from tourney.engines.hardware import uses_device
from tourney.games.registry import GAME_NAMES, game_type
from tourney.games.rules import Rules
from tourney.text.phrases import did_you_mean, listed


def absent_engine_problems(config: Config) -> Iterator[str]:
    names, anchor = [engine.name for engine in config.engines], config.ratings.anchor
    if len(names) < 2 and config.members:
        yield f"a tournament needs at least two engines, and this has only {names[0]!r}"
    elif len(names) < 2:
        yield f"a tournament needs at least two [[engine]] sections, and this has {len(names)}"
    if anchor is not None and anchor not in names:
        yield f"ratings.anchor: no engine {anchor!r:.210}{did_you_mean(anchor[:200], names)}"


def unknown_name_problems(config: Config, file: ConfigFile, had_history: bool) -> Iterator[str]:
    """A fixed rating may be of a player in the history, which has not been read yet."""
    names = [engine.name for engine in config.engines]
    fixed = () if config.history or had_history else file.ratings.fixed
    for key, given in (("ranking.place", file.ranking.place), ("ratings.fixed", fixed)):
        for name in given:
            if name not in names:
                hint = did_you_mean(name[:200], names) or f"; the engines are {listed(names)}"
                yield f"{key}: no engine {name!r:.210}{hint}"


def list_problems(config: Config, file: ConfigFile) -> Iterator[str]:
    ratings, anchors = file.ratings, config.ratings.anchors
    if ratings.fixed.get(ratings.anchor or "", ratings.anchor_elo) != ratings.anchor_elo:
        yield f"ratings.fixed: {ratings.anchor!r:.210} has another rating as the anchor"
    for name in file.ranking.place:
        if name in anchors:
            yield f"ranking.place: {name!r:.210} has a fixed rating, so there is nothing to find"
    names = {engine.name for engine in config.engines}
    if file.ranking.precision and len(names) > 1 and names <= anchors.keys():
        yield "ranking.precision: every engine has a fixed rating, so there is nothing to find"
    if ratings.history and not file.openings.swap:
        yield "openings.swap: to be rated with a history, engines must play both colours"


def field_problems(config: Config) -> Iterator[str]:
    for name, count in Counter(engine.name for engine in config.engines).items():
        if name and count > 1:
            yield f"{count} engines have the name {name!r}; give each its own"
    for index, engine in enumerate(config.engines):
        for option in _repeated(list(engine.options)):
            yield f"{engine_label(index, engine.name)}, options: {option!r} is given twice"
    if config.ratings.anchor is None and config.ratings.anchor_elo:
        yield "ratings.anchor_elo: name the engine that has this rating in ratings.anchor"
    if config.affinity and not system.CAN_PIN:
        yield "affinity: this system cannot pin a process to a CPU"


def device_problems(config: Config, engines: Sequence[ExpandedEngine]) -> Iterator[str]:
    users = [engine.label for engine in engines if uses_device(engine.spec)]
    if users and not config.hardware.devices:
        yield f'{users[0]}: has {{device}}, so the config needs a line such as devices = ["0", "1"]'
    if engines and config.hardware.devices and not users:
        yield "devices: no engine is told its device; put {device} in its options, args or env"


def tune_problems(file: ConfigFile, engines: int) -> Iterator[str]:
    assert file.tune
    if engines != 1:
        yield f"tune: needs exactly one [[engine]], and this has {engines}"
    if not file.tune.options:
        yield "tune.options: name at least one, as in { Skill = { min = 0, max = 100, step = 10 } }"
    for option in _repeated(list(file.tune.options)):
        yield f"tune.options: {option!r} is given twice"
    if not file.openings.swap:
        yield "openings.swap: tuning needs both sides to play each colour"
    for key in sorted(file.ranking.model_fields_set - {"max_time"}):
        yield f"ranking.{key}: does not apply to tuning" + "; set tune.games" * (key == "max_games")


def _repeated(options: Sequence[str]) -> list[str]:
    return [option for option, count in Counter(map(str.lower, options)).items() if count > 1]


def game_problems(file: ConfigFile) -> Iterator[str]:
    given = {
        "chess960": file.chess960,
        "variant": file.variant,
        "adjudication.syzygy": file.adjudication.syzygy,
        "impasse": file.impasse,
    }
    for key, value in given.items():
        if value and key not in game_type(Rules(file.game)).own_keys:
            game = next(name for name in GAME_NAMES if key in game_type(Rules(name)).own_keys)
            yield f'{key}: only for game = "{game}"'
    if file.variant and file.adjudication.syzygy:
        yield f"adjudication.syzygy: only for standard chess, not for {file.variant}"
    if file.chess960 and file.variant in ("horde", "racingkings"):
        yield f"chess960: {file.variant} has its own start position"
    if file.adjudication.resign and not file.adjudication.resign.score:
        yield "adjudication.resign.score: should be above 0"
    if file.openings.repeat and not file.openings.file:
        yield "openings.repeat: only for a book; name one in openings.file"


def limit_problems(config: Config, engines: Sequence[ExpandedEngine]) -> Iterator[str]:
    for expanded in engines:
        engine, label, limits = expanded.spec, expanded.label, expanded.spec.limits
        where = f"{label}, limits" if expanded.own_limits else "limits"
        game = config.conditions.rules.game
        if engine.protocol and (engine.protocol == "usi") != (game == "shogi"):
            yield f'{label}, protocol: {engine.protocol} is not for game = "{game}"'
        if not str(limits):
            yield f"{where}: set at least one of tc, byoyomi, movetime, nodes and depth"
        if limits.byoyomi and "byoyomi" not in game_type(config.conditions.rules).own_keys:
            yield f'{where}.byoyomi: only for game = "shogi"; movetime is the nearest in chess'
        if limits.byoyomi and limits.tc and (limits.tc.increment or limits.tc.moves):
            yield f'{where}.byoyomi: goes only with a plain main time, such as tc = "600"'
        if limits.movetime and (limits.tc or limits.byoyomi):
            yield f"{where}.movetime: cannot go with tc or byoyomi"
        if engine.ponder and not limits.timed:
            yield f"{label}, ponder: needs a clock, not {limits or 'no limit'}"
