"""Mistakes that lie in several keys together."""

from collections import Counter
from collections.abc import Iterator

from tourney.config.config import Config
from tourney.config.schema import (
    ConfigFile,
)
from tourney.config.validation import engine_label
from tourney.engines.process import system
from tourney.games.registry import GAME_NAMES, game_type
from tourney.games.rules import Rules
from tourney.text.suggestions import did_you_mean


def field_problems(config: Config) -> Iterator[str]:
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
    ratings = config.ratings
    if ratings.anchor is not None and ratings.anchor not in names:
        yield f"ratings.anchor: no engine {ratings.anchor!r}{did_you_mean(ratings.anchor, names)}"
    if ratings.anchor is None and ratings.anchor_elo:
        yield "ratings.anchor_elo: name the engine that has this rating in ratings.anchor"
    if config.affinity and not system.CAN_PIN:
        yield "affinity: this system cannot pin a process to a CPU"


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
    if file.adjudication.resign and not file.adjudication.resign.score:
        yield "adjudication.resign.score: should be above 0"
    if file.openings.repeat and not file.openings.file:
        yield "openings.repeat: only for a book; name one in openings.file"


def limit_problems(config: Config, file: ConfigFile) -> Iterator[str]:
    for index, (section, engine) in enumerate(zip(file.engine, config.engines, strict=True)):
        label, limits = engine_label(index, engine.name), engine.limits
        where = f"{label}, limits" if section.limits else "limits"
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
