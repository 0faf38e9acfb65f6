"""An engine from a commit: its build, and whether that is the one that has played in a log."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tourney.admission.examiner import Examination
from tourney.admission.history import History
from tourney.admission.ready import Changed, ReadyEngine, Refusal, Unbuilt, Unfit
from tourney.builds.build import Build, Quiet, build
from tourney.builds.git import GitError
from tourney.builds.repository import Repository
from tourney.engines.identity.labels import real
from tourney.engines.spec import EngineSpec, Source
from tourney.errors import BuildError
from tourney.events import Emit, Notice
from tourney.log.logged_engine import LoggedBuild, LoggedEngine
from tourney.text.phrases import listed


async def build_all(
    specs: Sequence[EngineSpec], played: History | None, emit: Emit, quiet: Quiet
) -> dict[str, Build | Refusal]:
    """By name, for those with a source. One at a time, so that each bench has the machine.

    With `played`, a name that has moved on to another commit is refused before it is built.
    """
    results: dict[str, Build | Refusal] = {}
    failures: dict[Source, Unbuilt] = {}
    said: set[Source] = set()
    for spec in specs:
        source = spec.source
        if not source:
            continue
        refusal = failures.get(source) or _moved(spec, played)
        try:
            built = results[spec.name] = refusal or await build(spec, emit, quiet)
        except BuildError as error:
            built = results[spec.name] = failures[source] = Unbuilt(str(error))
        if not isinstance(built, Build):
            continue
        if built.objection and not spec.force:
            results[spec.name] = Unfit((built.objection,))
        elif source not in said:
            said.add(source)
            emit(Notice(built.summary))
    return results


def _moved(spec: EngineSpec, played: History | None) -> Changed | None:
    versions = played.versions(spec.name).values() if played else ()
    others = [_other_commit(engine, spec) for engine in versions]
    return Changed((others[0],)) if others and others[0] and all(others) else None


def _other_commit(logged: LoggedEngine, spec: EngineSpec) -> str | None:
    if not logged.build or not spec.source or logged.build.commit == spec.source.commit.hash:
        return None
    return f"it was commit {logged.build.short}, and is now {spec.source.commit.short}"


def changes(logged: LoggedEngine, built: Build | None) -> Iterator[str]:
    """Two commits are two engines, even if they build the same bytes."""
    old = logged.build
    if not old or not built:
        return
    other = _other_commit(logged, built.spec)
    if other:
        yield other
    elif (old.command, old.program) != (built.recipe.build, built.recipe.program):
        yield f"it was {old.program!r} from `{old.command}`"
    elif old.nodes and built.bench and old.nodes != built.bench.nodes:
        yield f"its bench counted {old.nodes:,} nodes, and now counts {built.bench.nodes:,}"


def as_rebuilt(logged: LoggedEngine, built: Build | None, found: Examination) -> LoggedEngine:
    """With today's digests of the files in its copy, if it has been built again since it played.

    A compiler need not write the same bytes twice. Its other files and its searches must agree.
    """
    if not (built and logged.build and logged.files) or logged.build.time == built.time:
        return logged
    copy = f"{real(built.spec.folder)}/"
    loaded = found.observation.stamps.loaded.items()
    own = {file.label for path, file in loaded if real(path).startswith(copy)}
    now = {k: v for k, v in found.observation.contents.sealed().digests.items() if k in own}
    files = replace(
        logged.files,
        always={label: now.get(label, old) for label, old in logged.files.always.items()},
        sometimes={label: now.get(label, old) for label, old in logged.files.sometimes.items()},
    )
    identity = logged.identity.model_copy(update={"binary": found.fingerprint})
    return logged.model_copy(update={"files": files, "identity": identity})


def logged_build(built: Build | None) -> LoggedBuild | None:
    if not built:
        return None
    assert built.spec.source
    return LoggedBuild(
        repository=built.spec.source.as_written,
        commit=built.commit.hash,
        subject=built.commit.subject,
        command=built.recipe.build,
        program=built.recipe.program,
        time=built.time,
        nodes=built.bench.nodes if built.bench else None,
        speed=built.bench.speed if built.bench else None,
    )


def warnings(engines: Sequence[ReadyEngine]) -> Iterator[str]:
    by_count: defaultdict[int, dict[object, str]] = defaultdict(dict)  # an engine of each build
    for engine in engines:
        built = engine.build
        if built and built.objection:
            yield f"engine {engine.name!r} is playing as forced, although it {built.objection}"
        if built and built.bench:
            by_count[built.bench.nodes].setdefault(built.spec.folder, repr(engine.name))
    for nodes, names in by_count.items():
        if len(names) > 1:
            yield (
                f"{listed(list(names.values()))} have the same bench count, {nodes:,}, so they "
                "probably search alike, and differ at most in speed or in their use of time"
            )
    sources = (engine.listed.source for engine in engines)
    for folder in dict.fromkeys(source.repository for source in sources if source):
        yield from _uncommitted(Path(folder))


def _uncommitted(folder: Path) -> Iterator[str]:
    try:
        files = Repository.at(folder).uncommitted()
    except GitError:  # the builds no longer need it
        return
    if files:
        names = listed([repr(file) for file in files], most=4)
        yield f"only commits are built, so the uncommitted changes to {names} are left out"
