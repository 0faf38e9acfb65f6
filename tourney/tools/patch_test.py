"""Makes the config of `tourney test`: an SPRT between two programs."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tourney.config.config import Config
from tourney.config.loading import ConfigSource
from tourney.config.schema import RankingSection, Table
from tourney.config.toml_file import read_table
from tourney.config.validation import validate
from tourney.engines import locate, side_files
from tourney.engines.spec import EngineSpec
from tourney.errors import InputError
from tourney.games.rules import GameName
from tourney.log.journal import JournalReader
from tourney.log.reading import read_state
from tourney.log.state import LogState
from tourney.ranking.methods import SPRT_KEYS
from tourney.runner import field, identity, preflight
from tourney.runner.open_run import Execute
from tourney.runner.preflight import Notify, ResolvedInputs
from tourney.tools import discovery
from tourney.tools.discovery import Program

_HYPOTHESES = {"elo0": 0, "elo1": 5}
_USUAL_LIMITS: dict[str, Table] = {
    "chess": {"tc": "10+0.1"},
    "shogi": {"byoyomi": 1.0, "time_margin": 1.0},
}
_BUDGET_KEYS = ("max_games", "max_time")


@dataclass(frozen=True)
class PatchTest:
    config: Config
    inputs: ResolvedInputs
    fresh: bool  # its log holds a test of other builds, or on other terms


def prepare(
    programs: Sequence[str],
    settings: Path | None,
    limits: Mapping[str, object],
    overrides: Mapping[str, object],
    execute: Execute,
    notify: Notify,
) -> PatchTest:
    """`programs` are the candidate and the baseline. `settings` is a config for all the rest."""
    limits = {key: value for key, value in limits.items() if value is not None}
    if faults := validate({"limits": dict(limits)})[1]:
        raise InputError(*(fault.replace("limits.", "--", 1) for fault in faults.values()))
    table = read_table(settings) if settings else {}
    if "byoyomi" in limits:
        table.setdefault("game", "shogi")
    if settings:
        engines = _from_config(programs, table)
    else:
        table["game"], engines = execute(_detected(programs, table.get("game")))
    table["engine"] = _named(programs, engines)
    _set_limits(table, limits)
    _set_test(table)
    source = ConfigSource(settings or Path("test"), table)
    config, problems = source.load(overrides)
    if not settings:
        problems = [
            problem.removeprefix(f"{source.path}: ").removeprefix("ranking: ")
            for problem in problems
        ]
    inputs = preflight.resolve_inputs(config, problems, notify)
    # No file has this path, so nothing advises `tourney run` on the config of the settings.
    title = "-vs-".join(re.sub(r"[^\w.+-]+", "_", spec.name)[:30] for spec in config.engines)
    config = replace(config, path=config.path.with_name(f"{title}.test"))
    if not overrides.get("log"):
        config = replace(config, log=config.log.with_name(f"{title}-{_digest(config, inputs)}"))
    log = read_state(JournalReader(config.log))
    fresh = _holds_another_test(log, config, inputs)
    for warning in _warnings(config, inputs, continued=bool(log.totals.games) and not fresh):
        notify(f"warning: {warning}")
    if config.snapshots:
        config, inputs = field.resolve_field(config, (), lambda _: None, fresh=True)
    return PatchTest(config, inputs, fresh)


async def _detected(commands: Sequence[str], game: GameName | None) -> tuple[GameName, list[Table]]:
    programs = [Program(command) for command in commands]
    answers = await discovery.examine(programs)
    game = game or discovery.commonest_game(answers)
    tables, problems = [], []
    for program, answer in zip(programs, answers, strict=True):
        if isinstance(answer, str) or game not in answer:
            problems.append(f"{program.command}: {discovery.why_not(answer, game)}")
        else:
            tables.append(discovery.engine_table(program, answer[game], Path(), game))
    if problems:
        raise InputError(*dict.fromkeys(problems))
    return game, tables


def _from_config(commands: Sequence[str], table: Table) -> list[Table]:
    """Each is the name of one of the config's engines, or else a program."""
    sections = table.get("engine")
    sections = [s for s in sections if isinstance(s, dict)] if isinstance(sections, list) else []
    tables = []
    for command in commands:
        named = next((section for section in sections if section.get("name") == command), None)
        is_path = os.path.isfile(command) or bool(re.search(r"[/\\]", command))  # noqa: PTH113
        tables.append(named or {"command": str(Path(command).absolute()) if is_path else command})
    return tables


def _named(commands: Sequence[str], engines: Sequence[Table]) -> list[Table]:
    names = discovery.distinct_names(commands, [engine.get("name", "") for engine in engines])
    if names[0] == names[1]:
        names = ["candidate", "baseline"]
    return [engine | {"name": name} for engine, name in zip(engines, names, strict=True)]


def _set_limits(table: Table, flags: Table) -> None:
    """Limits given as flags replace all those of the config, apart from `time_margin`."""
    sections = [table, table.get("each"), *table["engine"]]
    limited = [s for s in sections if isinstance(s, dict) and isinstance(s.get("limits"), dict)]
    usual = _USUAL_LIMITS.get(str(table.get("game")).lower(), _USUAL_LIMITS["chess"])
    if not flags and not limited:
        table.setdefault("limits", dict(usual))
    elif flags:
        if not any(section is table for section in limited):
            table["limits"] = usual
            limited.append(table)
        for section in limited:
            margin = section["limits"].get("time_margin")
            section["limits"] = {**flags, "time_margin": margin}


def _set_test(table: Table) -> None:
    """Of the config's `[ranking]`, only the test's keys and the budget apply."""
    ranking = table.get("ranking", {})
    if isinstance(ranking, dict):
        known = RankingSection.model_fields.keys() - {*SPRT_KEYS, *_BUDGET_KEYS}
        kept = {key: value for key, value in ranking.items() if key not in known}
        table["ranking"] = _HYPOTHESES | kept | {"sorter": "sprt"}
    for key in ("ratings", "tune", "log"):
        table.pop(key, None)


def _engine_facts(spec: EngineSpec, inputs: ResolvedInputs) -> list[object]:
    return [identity.engine_facts(spec, inputs.fingerprints[spec.name]), side_files.digests(spec)]


def _digest(config: Config, inputs: ResolvedInputs) -> str:
    """Of all that decides the games, so that any change to that begins another test."""
    facts: list[object] = [identity.condition_facts(config, inputs)]
    for spec in config.engines:
        facts += _engine_facts(spec, inputs)
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:8]


def _holds_another_test(log: LogState, config: Config, inputs: ResolvedInputs) -> bool:
    if not log.session or not log.totals.games:
        return False
    if not log.session.settings.method.sprt:
        raise InputError(f"{config.log} holds a tournament, not a test; give another --log")
    try:
        identity.refuse_changes(config, inputs, log)
    except InputError:
        return True
    return list(log.session.engines) != [spec.name for spec in config.engines]


def _warnings(config: Config, inputs: ResolvedInputs, continued: bool) -> Iterator[str]:
    candidate, baseline = config.engines
    if _engine_facts(candidate, inputs) == _engine_facts(baseline, inputs):
        yield f"{candidate.name} and {baseline.name} are the same program with the same settings"
    for spec in config.engines if continued else ():
        if locate.is_wrapper(spec):
            yield (
                f"{spec.name} is a script, so a change to what it runs is not noticed. "
                "After such a change, give --fresh"
            )
