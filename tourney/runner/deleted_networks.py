"""Tells an engine whose network file was deleted from one that was changed."""

import os
from pathlib import Path

from tourney.engines import locate
from tourney.engines.spec import EngineSpec
from tourney.errors import StartError
from tourney.log.state import LogState


def missing_networks(spec: EngineSpec) -> list[Path]:
    """Values that look like a network file and name none. An engine may also have it built in."""
    try:
        paths = [locate.named_path(spec, value) for value in (*spec.args, *spec.options.values())]
    except StartError:
        return []
    return [path for path in paths if path and locate.is_network(path) and not os.path.exists(path)]  # noqa: PTH110


def deleted_network(spec: EngineSpec, log: LogState) -> Path | None:
    """A missing file, if it explains why an engine is not the one that played."""
    if spec.name not in log.players or not (missing := missing_networks(spec)):
        return None
    identity, now = log.engines[spec.name].identity, locate.fingerprint_if_found(spec)
    if now in (None, identity["binary"]):
        return None
    # The log knows a file that existed by its name alone, without its folder.
    logged = {*identity.get("args", ()), *(v for v in identity.values() if isinstance(v, str))}
    if not logged >= {*spec.args, *spec.options.values()}:
        return missing[0]
    program = None if spec.command == locate.BUILTIN else locate.find(spec.command, spec.folder)
    rebuilt = program and program.stat().st_ctime > log.sessions[-1].time
    return None if rebuilt else missing[0]
