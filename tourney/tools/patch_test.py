"""Makes the config of `tourney test`: an SPRT between two programs."""

import asyncio
import contextlib
import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tourney.admission.admit import Purpose
from tourney.admission.ready import ReadyEngine
from tourney.admission.settings import plain_identity
from tourney.config.config import Config
from tourney.config.loading import ConfigSource
from tourney.config.schema import RankingSection, TomlTable
from tourney.config.toml_file import read_table
from tourney.config.validation import validate
from tourney.engines import locate, secrets, side_files
from tourney.errors import InputError, OtherTerms, StartError
from tourney.events import Emit, Notice
from tourney.games.rules import GameName
from tourney.log import journal
from tourney.log.logged_engine import Identity
from tourney.log.records import Facts
from tourney.log.session import Session
from tourney.log.state import LogState
from tourney.log.upgrade import earlier_facts
from tourney.ranking.methods import SPRT_KEYS
from tourney.runner import preflight
from tourney.runner.field import Field, admit_field
from tourney.runner.preflight import ResolvedInputs
from tourney.runner.progress import Sink
from tourney.runner.ranking import RankingTournament
from tourney.runner.run import Execute, run_alone
from tourney.runner.setup import RunOptions, open_log
from tourney.runner.tournament import RunResult
from tourney.tools import discovery
from tourney.tools.discovery import Program

_HYPOTHESES = {"elo0": 0, "elo1": 5}
_USUAL_LIMITS: dict[str, TomlTable] = {
    "chess": {"tc": "10+0.1"},
    "shogi": {"byoyomi": 1.0, "time_margin": 1.0},
}
_OTHER_KEYS = ("max_games", "max_time", "forfeits")


@dataclass(frozen=True)
class PatchTest:
    config: Config
    inputs: ResolvedInputs


def prepare(
    programs: Sequence[str],
    settings: Path | None,
    limits: Mapping[str, object],
    overrides: Mapping[str, object],
    execute: Execute,
    emit: Emit,
) -> PatchTest:
    """`programs` are the candidate and the baseline. `settings` is a config for all the rest."""
    limits = {key: value for key, value in limits.items() if value is not None}
    faults = validate({"limits": dict(limits)})[1]
    if faults:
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
    inputs = preflight.resolve_inputs(config, problems, emit)
    title = "-vs-".join(re.sub(r"[^\w.+-]+", "_", spec.name)[:30] for spec in config.engines)
    log = config.log if overrides.get("log") else _log_of(config, inputs, title)
    return PatchTest(replace(config, title=title, log=log), inputs)


async def run_test(test: PatchTest, options: RunOptions, events: Sink) -> RunResult:
    """Continues the test in its log, unless that was of other engines or on other terms."""
    config, inputs, emit = test.config, test.inputs, events.emit

    async def admit(log: LogState) -> Field:
        if log.session and log.totals.games:
            _refuse_another_kind(config, log.session)
        terms = preflight.terms_of(config, inputs, log, Purpose.TEST)
        field = await admit_field(terms, emit)
        return field.warning(*_warnings(*field.engines))

    async with contextlib.AsyncExitStack() as stack:
        try:
            opened = await stack.enter_async_context(open_log(config, inputs, admit, options, emit))
        except OtherTerms as error:
            changes = "; ".join(error.changes)
            emit(Notice(f"this is a new test, since the one in its log differs: {changes}"))
            anew = replace(options, fresh=True)
            opened = await stack.enter_async_context(open_log(config, inputs, admit, anew, emit))
        setup, recorder = opened
        as_typed = replace(setup, options=options)  # for the words on how to continue
        return await run_alone(RankingTournament(as_typed, recorder), events)


async def _detected(
    commands: Sequence[str], game: GameName | None
) -> tuple[GameName, list[TomlTable]]:
    programs = [Program(command) for command in commands]
    answers = await asyncio.gather(*map(discovery.ask, programs))
    game = game or discovery.commonest_game(answers)
    tables, problems = [], []
    for program, answer in zip(programs, answers, strict=True):
        if isinstance(answer, str) or game not in answer:
            problems.append(f"{program.command}: {discovery.why_not(answer, game)}")
        else:
            tables.append(discovery.engine_section(program, answer[game], Path(), game))
    if problems:
        raise InputError(*dict.fromkeys(problems))
    return game, tables


def _from_config(commands: Sequence[str], table: TomlTable) -> list[TomlTable]:
    """Each is the name of one of the config's engines, or else a program."""
    sections = table.get("engine")
    sections = [s for s in sections if isinstance(s, dict)] if isinstance(sections, list) else []
    tables = []
    for command in commands:
        named = next((section for section in sections if section.get("name") == command), None)
        is_path = os.path.isfile(command) or bool(re.search(r"[/\\]", command))  # noqa: PTH113
        tables.append(named or {"command": str(Path(command).absolute()) if is_path else command})
    return tables


def _named(commands: Sequence[str], engines: Sequence[TomlTable]) -> list[TomlTable]:
    names = discovery.distinct_names(commands, [engine.get("name", "") for engine in engines])
    if names[0] == names[1]:
        names = ["candidate", "baseline"]
    return [engine | {"name": name} for engine, name in zip(engines, names, strict=True)]


def _set_limits(table: TomlTable, flags: TomlTable) -> None:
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


def _set_test(table: TomlTable) -> None:
    """Of the config's `[ranking]`, only the test's keys, the budget and `forfeits` apply."""
    ranking = table.get("ranking", {})
    if isinstance(ranking, dict):
        known = RankingSection.model_fields.keys() - {*SPRT_KEYS, *_OTHER_KEYS}
        kept = {key: value for key, value in ranking.items() if key not in known}
        table["ranking"] = _HYPOTHESES | kept | {"sorter": "sprt"}
    for key in ("ratings", "tune", "log"):
        table.pop(key, None)


def _log_of(config: Config, inputs: ResolvedInputs, title: str) -> Path:
    """Named by the settings and by the files that they name, so each such test keeps its own."""

    def named(hide: Callable[[Identity], Facts]) -> Path:
        facts: list[object] = [preflight.logged_conditions(config, inputs).facts()]
        for spec in config.engines:
            try:
                own = hide(plain_identity(spec, locate.fingerprint(spec)))
                facts += [own, side_files.digests(spec)]
            except StartError as error:
                raise InputError(f"engine {spec.name!r}: {error}") from error
        digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
        return config.log.with_name(f"{title}-{digest[:8]}")

    earlier = named(earlier_facts)
    if (earlier / journal.NAME).exists():
        return earlier
    return named(lambda plain: secrets.without_key(plain.sealed().facts()))


def _refuse_another_kind(config: Config, session: Session) -> None:
    if not session.settings.method.sprt:
        raise InputError(f"{config.log} holds a tournament, not a test; give another --log")
    if list(session.engines) != [spec.name for spec in config.engines]:
        raise OtherTerms("", [f"it tested {' against '.join(map(repr, session.engines))}"])


def _warnings(candidate: ReadyEngine, baseline: ReadyEngine) -> Iterator[str]:
    ours, theirs = candidate.known.contents, baseline.known.contents
    assert ours and theirs
    if candidate.logged.identity == baseline.logged.identity and not any(ours.changes_to(theirs)):
        yield f"{candidate.name} and {baseline.name} are the same program with the same settings"
