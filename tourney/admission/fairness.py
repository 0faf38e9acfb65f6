"""Makes a field fair where the config is silent: no books, and even hash and threads."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from tourney.engines import side_files
from tourney.engines.check.engine_check import BOOK_OPTIONS, HASH_OPTIONS, THREAD_OPTIONS
from tourney.engines.options import Option, parse_integer
from tourney.engines.spec import EngineSpec
from tourney.games.rules import GameName
from tourney.text.phrases import listed

Amounts = Mapping[str, int]  # by the keys of `_AMOUNTS`

# The names of each amount's options, and the least that is chosen if any engine's default allows.
_AMOUNTS = {"hash": (HASH_OPTIONS, 16), "threads": (THREAD_OPTIONS, 1)}
_MOST_NAMED = 5


@dataclass(frozen=True)
class FairOptions:
    options: Mapping[str, str]  # to add to the config's
    amounts: Amounts  # that the engine then has, of those that the config does not choose


def default_amounts(spec: EngineSpec, offered: Sequence[Option]) -> dict[str, int]:
    return {kind: default for kind, (_, default) in _open_amounts(spec, offered).items()}


def common_amounts(played: Iterable[Amounts], new: Iterable[Amounts]) -> dict[str, int]:
    """Engines that have played cannot change, so where they have an amount, they decide it."""
    common = {}
    played, new = list(played), list(new)
    for kind, (_, least) in _AMOUNTS.items():
        values = [each[kind] for each in played if kind in each]
        values = values or [each[kind] for each in new if kind in each]
        if values:
            common[kind] = min((value for value in values if value >= least), default=max(values))
    return common


def fair_options(
    spec: EngineSpec, offered: Sequence[Option], common: Amounts, game: GameName
) -> FairOptions:
    options, amounts = _book_off(spec, offered, game), {}
    for kind, (option, default) in _open_amounts(spec, offered).items():
        amount = max(common.get(kind, default), option.low or 0)
        amounts[kind] = amount if option.high is None else min(amount, option.high)
        if amounts[kind] != default:
            options[option.name] = str(amounts[kind])
    return FairOptions(options, amounts)


def summary(options_by_engine: Mapping[str, Mapping[str, str]]) -> str | None:
    """What was set, in one line."""
    engines = defaultdict(list)
    for name, options in options_by_engine.items():
        for option, value in options.items():
            engines[f"{option} = {value}"].append(name)
    if not engines:
        return None
    parts = (f"{setting} for {_some(names)}" for setting, names in sorted(engines.items()))
    return f"for a fair match, tourney sets {'; '.join(parts)} (`options` overrides this)"


def uneven(amounts_by_engine: Mapping[str, Amounts]) -> Iterable[str]:
    """A warning for each amount that could not be evened out."""
    for kind in _AMOUNTS:
        engines = defaultdict(list)
        for name, amounts in amounts_by_engine.items():
            if kind in amounts:
                engines[amounts[kind]].append(name)
        if len(engines) > 1:
            parts = (f"{amount} for {_some(names)}" for amount, names in sorted(engines.items()))
            yield (
                f"the engines differ in {kind} ({'; '.join(parts)}), since each keeps to its own "
                "range, and to what it has played with in this log"
            )


def _some(names: Sequence[str]) -> str:
    return listed([repr(name) for name in names], _MOST_NAMED)


def _chosen(spec: EngineSpec) -> set[str]:
    return {name.lower() for name in (*spec.options, *side_files.fixed_options(spec))}


def _open_amounts(spec: EngineSpec, offered: Sequence[Option]) -> dict[str, tuple[Option, int]]:
    """For each amount that the user has not chosen, the engine's option and its default."""
    by_name, chosen = {option.name.lower(): option for option in offered}, _chosen(spec)
    found = {}
    for kind, (names, _) in _AMOUNTS.items():
        keys = [name.lower() for name in names]
        option = next((by_name[key] for key in keys if key in by_name), None)
        default = parse_integer(option.default) if option and option.type == "spin" else None
        if option and default is not None and chosen.isdisjoint(keys):
            found[kind] = option, default
    return found


def _book_off(spec: EngineSpec, offered: Sequence[Option], game: GameName) -> dict[str, str]:
    """A user who sets any option of an engine's book has decided about that book."""
    if any("book" in name for name in _chosen(spec)):
        return {}
    switches, options = [name.lower() for name in BOOK_OPTIONS], {}
    for option in offered:
        if option.name.lower() in switches and option.default.lower() == "true":
            options[option.name] = "false"
        elif option.name.lower() == "bookdepth" and game == "shogi" and option.default != "0":
            options |= {} if option.objection("0") else {option.name: "0"}
    return options
