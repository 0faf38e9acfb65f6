"""Finds, on a worker's machine, the same engines and tables that the runner has."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tourney.engines import locate
from tourney.engines.conditions import Conditions
from tourney.engines.identity.guard import KnownEngine
from tourney.errors import StartError
from tourney.games.chess.tablebase import Tablebase

Builds = tuple[KnownEngine, ...]  # the places where an engine may be, and what must be found there


def possible_builds(engines: Sequence[KnownEngine]) -> dict[str, Builds]:
    """For each engine, the runner's own build and those listed under `elsewhere`."""
    return {engine.spec.name: tuple(_builds_of(engine)) for engine in engines}


def find_builds(engines: Mapping[str, Builds]) -> tuple[KnownEngine, ...]:
    """The builds that are here. Raises StartError if one is not.

    The rest of an engine's identity is confirmed when it first starts.
    """
    return tuple(_find_build(name, builds) for name, builds in engines.items())


def check_tables(conditions: Conditions, pieces: int | None) -> None:
    if conditions.syzygy:
        tables = Tablebase([Path(folder) for folder in conditions.syzygy])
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


def _find_build(name: str, builds: Builds) -> KnownEngine:
    failures = []
    for build in builds:
        spec = build.spec if Path(build.spec.folder).is_dir() else replace(build.spec, folder=".")
        try:
            locate.working_folder(spec)
            if (found := locate.fingerprint(spec)) == build.fingerprint:
                return replace(build, spec=spec)
            failures.append(f"{spec.command} has another fingerprint, {found}")
        except StartError as error:
            failures.append(str(error))
    raise StartError(f"engine {name!r}: {'; '.join(dict.fromkeys(failures))}")
