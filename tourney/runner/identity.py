"""Describes a run for its log, and refuses to mix games that were played on different terms."""

import hashlib
import platform
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from importlib.metadata import version

from tourney import system
from tourney.config.config import Config
from tourney.engines import locate, side_files
from tourney.engines.spec import EngineSpec
from tourney.errors import InputError
from tourney.games.registry import game_type
from tourney.log.logged_engine import LoggedEngine, LoggedFamily
from tourney.log.records import Facts
from tourney.log.session import LoggedRanking, LoggedRatings, Session
from tourney.log.state import LogState
from tourney.runner.preflight import ResolvedInputs

_DIGESTS = {"binary": "its binary, script or network file", "openings.file": "the opening book"}


def _set_only(facts: Mapping[str, object]) -> Facts:
    return {key: value for key, value in facts.items() if value is not None and value is not False}


def condition_facts(config: Config, inputs: ResolvedInputs) -> Facts:
    openings, conditions = config.openings, config.conditions
    return _set_only(
        {
            "game": conditions.rules.game,
            "chess960": conditions.rules.chess960,
            "impasse": "impasse" in game_type(conditions.rules).own_keys
            and conditions.rules.impasse,
            "variant": conditions.rules.variant,
            "seed": openings.seed,
            "openings.file": inputs.book.fingerprint if inputs.book else None,
            "openings.plies": openings.plies,
            "openings.repeat": openings.repeat,
            "openings.keep_colours": not openings.swap,
            "adjudication.max_plies": conditions.max_plies,
            "adjudication.use_move_number": conditions.use_move_number,
            "adjudication.resign": conditions.resign and asdict(conditions.resign),
            "adjudication.draw": conditions.draw and asdict(conditions.draw),
            "adjudication.syzygy": inputs.tablebase_pieces,
        }
    )


def engine_facts(spec: EngineSpec, fingerprint: str) -> Facts:
    def portable(value: str) -> str:
        """A file that the fingerprint covers is known by its name, wherever it is kept."""
        flag = value.partition("=")[0] + "=" if value.startswith("-") else ""
        name = locate.resolve("", value.removeprefix(flag)).name
        return flag + name if locate.parts(spec, value) else value

    limits = asdict(spec.limits) | {"tc": spec.limits.tc and str(spec.limits.tc)}
    if not spec.limits.timed:
        del limits["time_margin"]
    return _set_only(
        {
            "binary": fingerprint,
            "args": [portable(arg) for arg in spec.args] or None,
            "cwd": spec.cwd != "." and spec.cwd,
            "protocol": spec.protocol == "xboard" and spec.protocol,
            "ponder": spec.ponder,
            "restart": spec.restart,
            **{f"limits.{key}": value for key, value in limits.items()},
            **{f"options.{key}": portable(value) for key, value in spec.options.items()},
            # Logs get published, and environments hold secrets.
            **{
                f"env.{k}": hashlib.sha256(v.encode()).hexdigest()[:12] for k, v in spec.env.items()
            },
        }
    )


def new_session(
    config: Config,
    inputs: ResolvedInputs,
    titles: Mapping[str, str],
    concurrency: int | None,
    max_time: float | None,
    playing: Mapping[str, LoggedEngine],
) -> Session:
    """Engines that are `playing` keep their identity, whatever has become of their files."""

    def logged(spec: EngineSpec) -> LoggedEngine:
        family = _logged_family(config, spec.name)
        known = playing.get(spec.name)
        if known and known.identity["binary"] == inputs.fingerprints[spec.name]:
            return known.model_copy(update={"family": family})
        facts = engine_facts(spec, inputs.fingerprints[spec.name])
        return LoggedEngine(
            identity=facts,
            as_written=_as_written(config.engines_as_written.get(spec.name, spec), facts),
            command=config.snapshots.get(spec.name, spec.command),
            title=titles.get(spec.name, ""),
            side_files=side_files.digests(spec),
            snapshot=spec.snapshot,
            family=family,
        )

    return Session(
        time=round(time.time(), 3),
        tourney=version("tourney"),
        title=config.path.stem,
        machine=f"{platform.system()} {platform.machine()}, {len(system.usable_cpus())} CPUs",
        concurrency=concurrency,
        book=config.openings.book.name if config.openings.book else None,
        book_size=len(inputs.book) if inputs.book else None,
        defaults=config.conditions.defaults,
        conditions=condition_facts(config, inputs),
        engines={spec.name: logged(spec) for spec in config.engines},
        ranking=LoggedRanking.of(config.ranking, config.max_games, max_time),
        ratings=LoggedRatings(**asdict(config.ratings)),
        as_written=dict(config.keys_as_written) or None,
    )


def _as_written(spec: EngineSpec, identity: Facts) -> Facts | None:
    options = {f"options.{key}": value for key, value in spec.options.items()}
    keys = _set_only({"args": list(spec.args) or None, "force": spec.force, **options})
    return {key: value for key, value in keys.items() if identity.get(key) != value} or None


def _logged_family(config: Config, name: str) -> LoggedFamily | None:
    member = config.members.get(name)
    return LoggedFamily(name=member.family, values=dict(member.values)) if member else None


def continue_log(config: Config, inputs: ResolvedInputs, log: LogState) -> Config:
    """The config as it applies to this log. Raises InputError as `refuse_changes` does."""
    refuse_changes(config, inputs, log)
    conditions = config.conditions
    if log.session and log.totals.games:
        conditions = replace(conditions, defaults=log.session.defaults)
    if conditions.defaults < 2:
        return replace(config, conditions=conditions)
    specs = (replace(spec, side_files=side_files.digests(spec)) for spec in config.engines)
    return replace(config, conditions=conditions, engines=tuple(specs))


def refuse_changes(config: Config, inputs: ResolvedInputs, log: LogState) -> None:
    """Raises InputError if the log's games were played by other engines or on other terms."""
    if not log.session or not log.totals.games:
        return
    if bool(config.tune) != bool(log.session.tuning):
        held = "a tuning, which `tourney tune` continues" if log.session.tuning else "a tournament"
        raise InputError(f"{config.log} holds {held}. Use another log, or start again with --fresh")
    changes = list(_changes(log.session.conditions, condition_facts(config, inputs)))
    remedy = "Undo that to continue"
    played = log.totals.players()
    for spec in config.engines:
        if spec.name in played:
            now = engine_facts(spec, inputs.fingerprints[spec.name])
            logged = log.engines[spec.name]
            found = list(_changes(logged.identity, now))
            if logged.side_files is not None:
                found += side_files.changes(logged.side_files, side_files.digests(spec))
            for change in found:
                changes.append(f"engine {spec.name!r}: {change}")
                remedy = (
                    "Undo that to continue, or give a changed engine a new name to rank it anew"
                )
    if log.session.keeps_colours:
        changes += colour_changes(config, list(log.totals.scores))
    if changes:
        raise InputError(
            f"cannot resume {config.log}, whose games were played on other terms:\n"
            + "".join(f"    {change}\n" for change in changes)
            + f"{remedy}, or start again with --fresh, which keeps the old log"
        )


def colour_changes(config: Config, orders: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Where colours are kept, the engine listed first moves first. `orders` are those so far."""
    place = {spec.name: n for n, spec in enumerate(config.engines)}
    for first, second in orders:
        if first in place and second in place and place[first] > place[second]:
            yield f"{second!r} is now listed before {first!r}, which changes their colours"


def _changes(old: Facts, new: Facts) -> Iterator[str]:
    labels = {key.lower(): key for key in (*old, *new)}
    old, new = ({key.lower(): value for key, value in facts.items()} for facts in (old, new))
    for key, label in labels.items():
        if old.get(key) == new.get(key):
            continue
        if key in _DIGESTS or key.startswith("env."):
            yield f"{_DIGESTS.get(key, label)} has changed"
        else:
            yield f"{label} has changed from {old.get(key, 'unset')} to {new.get(key, 'unset')}"
