"""Which of a config's engines play, and from which files."""

from collections.abc import Sequence
from dataclasses import replace

from tourney.config.config import Config
from tourney.engines import locate, side_files
from tourney.engines.spec import EngineSpec
from tourney.errors import InputError, StartError
from tourney.log.journal import JournalReader
from tourney.log.reading import read_state
from tourney.log.state import LogState
from tourney.runner import preflight, snapshots
from tourney.runner.deleted_networks import deleted_network, missing_networks
from tourney.runner.preflight import Notify, ResolvedInputs


def resolve_field(
    config: Config,
    problems: Sequence[str],
    notify: Notify,
    *,
    fresh: bool = False,
    copying: bool = True,
    whole_book: bool = False,
) -> tuple[Config, ResolvedInputs]:
    """The engines as they will play, and all else that the config names.

    Raises InputError with `problems` and its own. Without `copying`, no new snapshot is made.
    """
    if not problems and (config.snapshots or any(map(missing_networks, config.engines))):
        log = LogState() if fresh else read_state(JournalReader(config.log))
        specs = [from_snapshot(config, spec, log, notify, copying) for spec in config.engines]
        config = _without_deleted(config, specs, log, notify)
    return config, preflight.resolve_inputs(config, problems, notify, whole_book=whole_book)


def with_engines(config: Config, specs: Sequence[EngineSpec]) -> Config:
    """If the anchor is not among them, ratings are relative to the mean."""
    ratings = config.ratings
    if ratings.anchor not in {spec.name for spec in specs}:
        ratings = replace(ratings, anchor=None, anchor_elo=0)
    return replace(config, engines=tuple(specs), ratings=ratings)


def from_snapshot(
    config: Config, spec: EngineSpec, log: LogState, notify: Notify, copying: bool = True
) -> EngineSpec:
    """An engine that has played keeps the copy that it played from."""
    if spec.name not in config.snapshots:
        return spec
    now = locate.fingerprint_if_found(spec)
    played = log.engines[spec.name] if spec.name in log.players else None
    if played and played.snapshot:
        binary = played.identity["binary"]
        # A log that was set aside or rescued lies inside the folder that has its copies.
        homes = config.log, config.log.absolute().parent
        copies = (snapshots.existing_copy(spec, home, played.snapshot, binary) for home in homes)
        if copy := next(filter(None, copies), None):
            if now != binary or _side_files(spec) != played.side_files:
                _say_outdated(config, spec, notify)
                return copy
            if not copying:
                return copy
    if not (now and copying):
        return spec
    try:
        return snapshots.current_copy(spec, config.log)
    except StartError as error:
        raise InputError(f"engine {spec.name!r}, snapshot: {error}") from error


def _say_outdated(config: Config, spec: EngineSpec, notify: Notify) -> None:
    fact = "plays from its snapshot, although its files have changed since"
    if not config.tune:
        notify(f"engine {spec.name!r} {fact}. To rank the new build, give it a new name")
    elif spec is config.engines[0]:
        notify(f"engine {config.tune.engine!r} {fact}. To tune the new build, give --fresh")


def _side_files(spec: EngineSpec) -> dict[str, str] | None:
    try:
        return side_files.digests(spec)
    except StartError:
        return None


def _without_deleted(
    config: Config, specs: Sequence[EngineSpec], log: LogState, notify: Notify
) -> Config:
    deleted = {spec.name: path for spec in specs if (path := deleted_network(spec, log))}
    gone = [f"engine {name!r}: {path} has been deleted" for name, path in deleted.items()]
    if len(specs) - len(deleted) < 2 and deleted:
        raise InputError(*(f"{text}, which leaves fewer than two engines" for text in gone))
    for text in gone:
        notify(f"{text}, so it leaves the field; its games stay in the log")
    return with_engines(config, [spec for spec in specs if spec.name not in deleted])
