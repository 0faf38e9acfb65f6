"""An engine from a commit: its build, and whether that is the one that has played in a log."""

import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tourney.admission.examination import Examination
from tourney.admission.history import History
from tourney.admission.ready import Changed, ReadyEngine, Refusal, Unbuilt, Unfit
from tourney.builds.build import Build, Quiet, build
from tourney.builds.git import GitError
from tourney.builds.repository import Repository
from tourney.config.config import Config
from tourney.engines import secrets
from tourney.engines.identity.labels import real
from tourney.engines.spec import EngineSpec, Source
from tourney.errors import BuildError
from tourney.events import Emit, Notice
from tourney.log.logged_engine import LoggedBuild, LoggedEngine
from tourney.text.phrases import listed


async def build_all(
    specs: Sequence[EngineSpec],
    played: History | None,
    emit: Emit,
    quiet: Quiet,
    device: str | None,
) -> dict[str, Build | Refusal]:
    """By name, for those with a source. One at a time, so that each bench has the machine.

    With `played`, a name that has moved on to another commit is refused before it is built.
    """
    results: dict[str, Build | Refusal] = {}
    failures: dict[Source, Unbuilt] = {}
    said: set[Source] = set()
    async with _once(quiet) as stay_quiet:
        for spec in specs:
            source = spec.source
            if not source:
                continue
            refusal = failures.get(source) or _moved(spec, played)
            try:
                result: Build | Refusal = refusal or await build(spec, emit, stay_quiet, device)
            except BuildError as error:
                result = failures[source] = Unbuilt(str(error))
            if isinstance(result, Build) and result.objection and not spec.force:
                result = Unfit((result.objection,))
            if isinstance(result, Build) and source not in said:
                said.add(source)
                emit(Notice(result.summary))
            results[spec.name] = result
    return results


async def stand_ins(config: Config, emit: Emit) -> dict[str, Build]:
    """For an estimate, which builds one commit of each repository, to play for all of them."""
    specs, device = config.engines, config.hardware.device()
    latest = {(s.source.repository, s.source.recipe): s.source for s in specs if s.source}
    builds = {}
    for spec in specs:
        if spec.source:
            source = latest[spec.source.repository, spec.source.recipe]
            name = spec.name if source == spec.source else source.commit.short
            built = await build(replace(spec, name=name, source=source), emit, device=device)
            builds[spec.name] = replace(built, spec=replace(built.spec, name=spec.name))
    return builds


@contextlib.asynccontextmanager
async def _once(quiet: Quiet) -> AsyncIterator[Quiet]:
    """Stays entered from its first use, or each build would wait for new games to end."""
    entered = False
    async with contextlib.AsyncExitStack() as stack:

        @contextlib.asynccontextmanager
        async def enter() -> AsyncIterator[None]:
            nonlocal entered
            if not entered:
                entered = True
                await stack.enter_async_context(quiet())
            yield

        yield enter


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
    elif not secrets.same(old.command, _sealed(built.recipe.build)):
        yield f"it was built with {old.shown_command!r}"
    elif old.program != built.recipe.program:
        yield f"its program was {old.program!r}"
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
    return logged.model_copy(update={"files": files})


def logged_build(built: Build | None) -> LoggedBuild | None:
    if not built:
        return None
    assert built.spec.source
    return LoggedBuild(
        repository=built.spec.source.as_written,
        commit=built.commit.hash,
        subject=built.commit.subject,
        depth=built.depth,
        command=_sealed(built.recipe.build),
        program=built.recipe.program,
        time=built.time,
        nodes=built.bench.nodes if built.bench else None,
        speed=built.bench.speed if built.bench else None,
    )


def _sealed(command: str) -> str:
    return str(secrets.logged({"args": [command]})["args"][0])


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
