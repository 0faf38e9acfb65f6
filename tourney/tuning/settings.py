"""From `[tune]` and the options that the engine offers, to the settings that are logged."""

import math
import statistics
from collections.abc import Collection, Mapping

from tourney.admission.ready import ReadyEngine
from tourney.config.config import Config
from tourney.config.schema import TunedOptionSection
from tourney.engines import side_files
from tourney.engines.options import Option
from tourney.engines.spec import EngineSpec
from tourney.errors import InputError
from tourney.log.session import LoggedTunedOption, LoggedTuning
from tourney.text.phrases import did_you_mean
from tourney.tuning.spsa import default_rate, rounds_for

_USUAL_GAMES, _MOST_USUAL_GAMES = 2000, 100_000


def resolve_tuning(config: Config, engine: ReadyEngine) -> LoggedTuning:
    """Raises InputError with all that does not fit the engine's options."""
    tune, spec = config.tune, engine.spec
    assert tune
    offered = {option.name.lower(): option for option in engine.check.options}
    options, problems = {}, []
    for name, section in tune.options.items():
        try:
            options[name] = _resolved(section, _option(name, offered, spec), spec)
        except InputError as error:
            problems.append(f"{config.path}: tune.options.{name}: {error}")
    if problems:
        raise InputError(*problems)
    games = tune.games or _usual_games(options.values())
    match_games = min(games, max(200, games // 2)) if tune.match_games is None else tune.match_games
    rounds = games // 2
    return LoggedTuning(
        engine=tune.engine,
        options=options,
        rounds=rounds,
        rate=tune.rate or default_rate(rounds, len(options)),
        match_rounds=(match_games + 1) // 2,
    )


def _usual_games(options: Collection[LoggedTunedOption]) -> int:
    """Options with rates of their own need the games that suit those, or they barely move."""
    rates = [option.rate for option in options if option.rate]
    if not rates:
        return _USUAL_GAMES
    games = 2 * rounds_for(max(1e-9, statistics.median(rates)), len(options))
    return int(min(max(_USUAL_GAMES, round(games, -3)), _MOST_USUAL_GAMES))


def refuse_other_options(config: Config, logged: LoggedTuning, wanted: LoggedTuning) -> None:
    """Each option's direction in a round depends on its place, so the order counts too."""
    old, new = (
        {name: option.model_dump(exclude={"rate"}) for name, option in tuning.options.items()}
        for tuning in (logged, wanted)
    )
    if list(old.items()) == list(new.items()):
        return
    changed = [name for name in old | new if old.get(name) != new.get(name)]
    raise InputError(
        f"cannot resume {config.log}: in tune.options, {', '.join(changed) or 'the order'} "
        "changed. Undo that to continue, or start again with --fresh, which keeps the old log"
    )


def _option(name: str, offered: Mapping[str, Option], spec: EngineSpec) -> Option:
    option = offered.get(name.lower())
    if not option and not spec.force:
        hint = did_you_mean(name, (option.name for option in offered.values()))
        raise InputError(f"the engine has no such option{hint}")
    if option and option.type not in ("spin", "string"):
        raise InputError(f"only numbers can be tuned, and this is a {option.type} option")
    for fixed, (_, file) in side_files.fixed_options(spec).items():
        if fixed.lower() == name.lower():
            raise InputError(f"the engine's {file} fixes this option; remove it from that file")
    return option or Option(name, "string")


def _resolved(section: TunedOptionSection, option: Option, spec: EngineSpec) -> LoggedTunedOption:
    start = _own_value(section, option, spec) if section.start is None else section.start
    points = {"min": section.min, "max": section.max, "start": start}
    for key, value in points.items():
        wanted = option.objection(str(int(value) if value == int(value) else value))
        if wanted and not spec.force:
            raise InputError(f"{key} is {value}, and the engine takes {wanted}")
    written_whole = all(isinstance(value, int) for value in (*points.values(), section.step))
    is_int = section.type == "int" if section.type else written_whole
    whole = is_int or (option.type == "spin" and not spec.force)
    return LoggedTunedOption(**points, step=section.step, whole=whole, rate=section.rate)


def _own_value(section: TunedOptionSection, option: Option, spec: EngineSpec) -> float:
    """The value in the engine's `options`, or else its default."""
    configured = {name.lower(): value for name, value in spec.options.items()}
    text = configured.get(option.name.lower(), option.default)
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not section.min <= value <= section.max:
        raise InputError(
            f"the engine's own value, {text!r:.40}, is not a number from {section.min} to "
            f"{section.max}; give a start"
        )
    return int(value) if text.lstrip("+-").isdecimal() else value
