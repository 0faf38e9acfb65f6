"""Finds, on a worker's machine, the same engines and tables that the runner has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tourney.engines import locate
from tourney.engines.conditions import Conditions
from tourney.engines.spec import EngineSpec
from tourney.errors import StartError
from tourney.games.chess.tablebase import Tablebase


@dataclass(frozen=True)
class Build:
    """One place where an engine may be, and what must be found there."""

    spec: EngineSpec
    fingerprint: str


def possible_builds(
    specs: Sequence[EngineSpec], fingerprints: Mapping[str, str]
) -> dict[str, tuple[Build, ...]]:
    """For each engine, the runner's own build and those listed under `elsewhere`."""
    return {
        spec.name: (
            Build(spec, fingerprints[spec.name]),
            *(
                Build(
                    replace(
                        spec,
                        command=other.command,
                        cwd=other.cwd or spec.cwd,
                        side_files=None if other.fingerprint else spec.side_files,
                    ),
                    other.fingerprint or fingerprints[spec.name],
                )
                for other in spec.elsewhere
            ),
        )
        for spec in specs
    }


def find_builds(
    engines: Mapping[str, tuple[Build, ...]],
) -> tuple[tuple[EngineSpec, ...], dict[str, str]]:
    """The specs and fingerprints of the builds that are here. Raises StartError if one is not."""
    found = {name: _find_build(name, builds) for name, builds in engines.items()}
    fingerprints = {name: build.fingerprint for name, build in found.items()}
    return tuple(build.spec for build in found.values()), fingerprints


def check_tables(conditions: Conditions, pieces: int | None) -> None:
    if conditions.syzygy:
        tables = Tablebase([Path(folder) for folder in conditions.syzygy])
        tables.close()
        if tables.pieces != pieces:
            raise StartError(f"its Syzygy tables are for {tables.pieces} pieces")


def _find_build(name: str, builds: tuple[Build, ...]) -> Build:
    failures = []
    for build in builds:
        spec = build.spec if Path(build.spec.folder).is_dir() else replace(build.spec, folder=".")
        try:
            locate.working_folder(spec)
            if (found := locate.fingerprint(spec)) == build.fingerprint:
                return Build(spec, found)
            failures.append(f"{spec.command} has another fingerprint, {found}")
        except StartError as error:
            failures.append(str(error))
    raise StartError(f"engine {name!r}: {'; '.join(dict.fromkeys(failures))}")
