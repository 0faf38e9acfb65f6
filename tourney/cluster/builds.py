"""Finds, on a worker's machine, the same engine and tables that the runner has."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tourney.engines import locate
from tourney.engines.identity.guard import EngineSetup, KnownEngine
from tourney.errors import StartError, TourneyError
from tourney.games.chess.tablebase import Tablebase


def find_build(setup: EngineSetup) -> EngineSetup:
    """The runner's own build, or one listed under `elsewhere`. Raises StartError if none is here.

    The rest of an engine's identity is confirmed when it first starts.
    """
    failures = []
    for build in _builds_of(setup.engine):
        spec = build.spec if Path(build.spec.folder).is_dir() else replace(build.spec, folder=".")
        try:
            locate.working_folder(spec)
            found = locate.fingerprint(spec)
            if found == build.fingerprint:
                return replace(setup, engine=replace(build, spec=spec))
            failures.append(f"{spec.command} has another fingerprint, {found}")
        except StartError as error:
            failures.append(str(error))
    raise StartError("; ".join(dict.fromkeys(failures)))


def check_tables(folders: tuple[str, ...], pieces: int | None) -> None:
    """Raises StartError unless they are here, for so many pieces."""
    try:
        tables = Tablebase([Path(folder) for folder in folders])
    except (TourneyError, ValueError) as error:
        raise StartError(str(error)) from error
    tables.close()
    if tables.pieces != pieces:
        raise StartError(f"its Syzygy tables are for {tables.pieces} pieces")


def _builds_of(engine: KnownEngine) -> Iterator[KnownEngine]:
    unseen = replace(engine, stamps=None)
    yield unseen
    for other in engine.spec.elsewhere:
        spec = replace(engine.spec, command=other.command, cwd=other.cwd or engine.spec.cwd)
        build = replace(unseen, spec=spec)
        if other.fingerprint:
            build = replace(build, fingerprint=other.fingerprint, contents=None, signature=None)
        yield build
