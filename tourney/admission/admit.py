"""Admits the engines of a config: for a new log, a continued one, or a run that they join."""

import asyncio
import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import partial

from tourney.admission import built, editable, history, settings, snapshots
from tourney.admission.examination import Examination
from tourney.admission.examined import Examined
from tourney.admission.fair_choice import FairChoice, with_fair
from tourney.admission.fairness import FairOptions
from tourney.admission.history import History
from tourney.admission.ready import Broken, Changed, Incomplete, ReadyEngine, Refusal, Unfit
from tourney.builds.build import Build, Quiet
from tourney.config.config import Config
from tourney.engines import locate
from tourney.engines.check.engine_check import ChooseOptions
from tourney.engines.hardware import on_device
from tourney.engines.identity import signature
from tourney.engines.identity.guard import OTHER_SEARCHES, KnownEngine
from tourney.engines.identity.own_writes import written_in_games
from tourney.engines.spec import EngineSpec
from tourney.engines.starter import EngineStarter, plain_starter
from tourney.errors import StartError
from tourney.events import Emit, Notice
from tourney.log.logged_engine import LoggedEngine, LoggedFamily
from tourney.openings.book import Book
from tourney.text.phrases import listed

_MOST_CHANGES = 6  # that are named for one engine


class Purpose(Enum):
    RUN = auto()
    FOLLOW = auto()  # a changed engine joins under a new name, and is not refused
    TEST = auto()  # a snapshot is always of the files as they are now
    BISECT = auto()
    CHECK = auto()  # no copy is made, and no new signature confirmed


@dataclass(frozen=True)
class Terms:
    """What engines are admitted to."""

    config: Config
    history: History
    purpose: Purpose
    quiet: Quiet = contextlib.nullcontext  # in the middle of a run, keeps builds away from games
    examined: Examined | None = None  # for engines that other logs have just admitted
    book: Book | None = None


@dataclass
class _Applicant:
    """An engine on its way through the steps."""

    listed: EngineSpec
    spec: EngineSpec
    versions: dict[str, LoggedEngine]  # that it may be, the latest first
    build: Build | None = None
    snapshot: str | None = None
    fair: FairOptions | None = None
    earlier: LoggedEngine | None = None  # the version whose options it keeps
    found: Examination | None = None
    played_as: str | None = None
    changes: list[str] = field(default_factory=list)  # from its latest version, if it is none
    refusal: Refusal | None = None
    notices: list[str] = field(default_factory=list)  # that its step in a thread has for the user

    @property
    def played_with(self) -> Mapping[str, str | None]:
        return (self.earlier and self.earlier.played_with) or {}

    @property
    def logged(self) -> LoggedEngine | None:
        return self.versions[self.played_as] if self.played_as else None


async def admit(
    specs: Sequence[EngineSpec], terms: Terms, emit: Emit
) -> dict[str, ReadyEngine | Refusal]:
    """By listed name."""
    async with plain_starter(terms.config.conditions, terms.config.hardware) as starter:
        return await _Admission(specs, terms, starter, emit).run()


class _Admission:
    def __init__(
        self, specs: Sequence[EngineSpec], terms: Terms, starter: EngineStarter, emit: Emit
    ) -> None:
        self._terms, self._starter, self._emit = terms, starter, emit
        self._examined = terms.examined or Examined()
        self._follows = terms.purpose is Purpose.FOLLOW
        self._all = [_Applicant(spec, spec, terms.history.versions(spec.name)) for spec in specs]

    @property
    def _applicants(self) -> list[_Applicant]:
        return [each for each in self._all if not each.refusal]

    async def run(self) -> dict[str, ReadyEngine | Refusal]:
        await self._build()
        await self._for_each(self._copy)
        await self._for_each(self._recall_options)
        await self._examine_with_fair_options()
        await self._find_own_writes()
        await self._for_each(self._recognise)
        await self._compare_searches()
        await self._for_each(self._try_book)
        await self._for_each(self._judge)
        repeatable = await self._confirm_signatures()
        results: dict[str, ReadyEngine | Refusal] = {}

        def conclude(applicant: _Applicant) -> None:
            results[applicant.listed.name] = self._ready(applicant, repeatable)

        await self._for_each(conclude)
        return {a.listed.name: a.refusal or results[a.listed.name] for a in self._all}

    async def _for_each(self, step: Callable[[_Applicant], None]) -> None:
        """Off the event loop, which may be playing games, since files are read."""
        for applicant in self._applicants:
            try:
                await asyncio.to_thread(step, applicant)
            except StartError as error:
                applicant.refusal = Broken(str(error))
            while applicant.notices:
                self._emit(Notice(applicant.notices.pop(0)))

    async def _build(self) -> None:
        played = None if self._follows else self._terms.history
        specs = [applicant.listed for applicant in self._all]
        quiet, device = self._terms.quiet, self._starter.device
        builds = await built.build_all(specs, played, self._emit, quiet, device)
        for applicant in self._all:
            result = builds.get(applicant.listed.name)
            if isinstance(result, Build):
                applicant.build, applicant.spec = result, result.spec
            else:
                applicant.refusal = result

    def _copy(self, applicant: _Applicant) -> None:
        """An engine that has played keeps the copy that it played from."""
        spec, config, purpose = applicant.listed, self._terms.config, self._terms.purpose
        if spec.name not in config.snapshots:
            return
        copy = None if purpose is Purpose.TEST else self._earlier_copy(applicant)
        if copy and snapshots.is_outdated(copy, spec):
            applicant.notices += self._outdated(spec)
        if not copy and purpose is not Purpose.CHECK and not self._lost_file(applicant):
            copy = snapshots.current_copy(spec, config.log)
        if copy:
            applicant.spec, applicant.snapshot = copy.spec, copy.folder.name

    def _earlier_copy(self, applicant: _Applicant) -> snapshots.Copy | None:
        spec, log = applicant.listed, self._terms.config.log
        copies = []
        for engine in applicant.versions.values():
            # A log that was set aside or rescued lies inside the folder that has its copies.
            for home in (log, log.absolute().parent) if engine.snapshot else ():
                binary = engine.identity.binary
                copies.append(snapshots.existing_copy(spec, home, engine.snapshot or "", binary))
        found = [copy for copy in copies if copy]
        current = [copy for copy in found if snapshots.has_same_checkpoint(copy, spec)]
        return next(iter(current if self._follows else current + found), None)

    def _outdated(self, spec: EngineSpec) -> Iterator[str]:
        config = self._terms.config
        fact = "plays from its snapshot, although its files have changed since"
        if not config.tune:
            yield f"engine {spec.name!r} {fact}. To rank the new build, give it a new name"
        elif spec is config.engines[0]:
            yield f"engine {config.tune.engine!r} {fact}. To tune the new build, give --fresh"

    def _lost_file(self, applicant: _Applicant) -> str | None:
        latest = next(iter(applicant.versions.values()), None)
        return history.lost_file(latest, applicant.spec) if latest else None

    def _recall_options(self, applicant: _Applicant) -> None:
        """An engine that has played keeps the options that it was given."""
        lost = self._lost_file(applicant)
        if lost:
            applicant.refusal = Incomplete(f"{lost} has been deleted")
            return
        fingerprint = locate.fingerprint(applicant.spec)
        versions = list(applicant.versions.values())
        alike = [each for each in versions if history.is_alike(each, applicant.spec, fingerprint)]
        earlier = next(iter(alike if self._follows else alike + versions), None)
        if earlier and earlier.amounts is not None:
            applicant.fair = FairOptions(earlier.fair_options or {}, earlier.amounts)
        applicant.earlier = earlier

    async def _examine_with_fair_options(self) -> None:
        new = [each for each in self._applicants if not each.fair]
        played = [engine.amounts or {} for engine in self._terms.history.engines.values()]
        choice = FairChoice([each.spec for each in new], played, self._starter)
        await self._examine(self._applicants, choice.guess)
        for applicant in new:
            if applicant.found:
                choice.see(applicant.spec, applicant.found.check.options)
        for applicant in new:
            if applicant.refusal and choice.was_wrong(applicant.spec):
                applicant.refusal = None  # it may have had no memory for the guess
        await self._for_each(partial(self._give_fair_options, choice))
        await self._examine([each for each in self._applicants if not each.found])

    def _give_fair_options(self, choice: FairChoice, applicant: _Applicant) -> None:
        """Drops what was found with other options."""
        spec, found, is_new = applicant.spec, applicant.found, not applicant.fair
        offered = found.check.options if found else choice.offer(spec)
        fair = applicant.fair or choice.fair(spec, offered)
        applicant.fair, applicant.spec = fair, with_fair(spec, fair)
        if applicant.earlier and (is_new or applicant.played_with):
            rules = self._terms.config.conditions.rules
            change = history.other_options(applicant.earlier, spec, fair.options, offered, rules)
            applicant.refusal = Changed((change,)) if change else None
        given = on_device(applicant.spec, self._starter.device).options
        fingerprint = locate.fingerprint(applicant.spec)
        if found and (found.options != given or found.fingerprint != fingerprint):
            applicant.found = None

    async def _examine(
        self, applicants: Sequence[_Applicant], choose_options: ChooseOptions | None = None
    ) -> None:
        signed = {a.spec.name for a in applicants if any(e.signature for e in a.versions.values())}
        specs = [with_fair(each.spec, each.fair) for each in applicants]
        results = await self._examined.examine(
            specs, self._starter, self._emit, signed, choose_options
        )
        for applicant in applicants:
            result = results[applicant.spec.name]
            if isinstance(result, StartError):
                applicant.refusal = Broken(str(result))
            else:
                applicant.found = result

    async def _find_own_writes(self) -> None:
        """Of the engines that differ from their logs only in files that they find by themselves."""
        for applicant in self._applicants:
            found = applicant.found
            assert found
            if history.differs_in_found_files(applicant.versions.values(), applicant.spec, found):
                written = await written_in_games(applicant.spec, self._starter)
                contents = found.observation.contents.writing(written)
                observation = replace(found.observation, contents=contents)
                applicant.found = replace(found, observation=observation)

    def _recognise(self, applicant: _Applicant) -> None:
        """Keeps the versions that have its settings and files."""
        assert applicant.found
        for name, engine in list(applicant.versions.items()):
            engine = built.as_rebuilt(engine, applicant.build, applicant.found)
            changes = list(built.changes(engine, applicant.build))
            changes = changes or list(history.changes(engine, applicant.spec, applicant.found))
            misread = history.misread_scores(engine, applicant.found)
            if misread and self._terms.config.conditions.resign:
                replay = "`tourney void` with --engine has its games played again"
                changes.append(f"it {misread}, on which they were adjudicated; {replay}")
            if changes:
                applicant.changes = applicant.changes or changes
                del applicant.versions[name]

    async def _compare_searches(self) -> None:
        def agreeing(applicant: _Applicant) -> list[str]:
            now = applicant.found.signature if applicant.found else None
            versions = applicant.versions.items()
            return [name for name, e in versions if not signature.contradicts(e.signature, now)]

        doubted = [each for each in self._applicants if each.versions and not agreeing(each)]
        changed = await self._signing_again(doubted, signature.WITNESSES)
        for applicant in self._applicants:
            if applicant.spec.name in changed:
                applicant.changes = [OTHER_SEARCHES]
            else:
                applicant.played_as = next(iter([*agreeing(applicant), *applicant.versions]), None)

    def _try_book(self, applicant: _Applicant) -> None:
        found, book, played = applicant.found, self._terms.book, self._terms.history
        assert found
        if book and played.engines and not (played.editable_only or found.check.takes_any_position):
            objection = editable.late_objection(book, self._terms.config.conditions.rules)
            if objection:
                applicant.found = replace(found, check=found.check.objecting(objection))

    def _judge(self, applicant: _Applicant) -> None:
        objections = _objections(applicant)
        if applicant.changes and not applicant.played_as and not self._follows:
            applicant.refusal = Changed(_first_few(applicant.changes))
        elif objections and not applicant.listed.force:
            applicant.refusal = Unfit(objections)

    async def _confirm_signatures(self) -> set[str]:
        """The listed names of the engines that are to have a new signature logged."""

        def needs_one(applicant: _Applicant) -> bool:
            now = applicant.found.signature if applicant.found else None
            recorded = applicant.logged.signature if applicant.logged else None
            return bool(now) and recorded != now and not signature.contradicts(recorded, now)

        if self._terms.purpose is Purpose.CHECK:
            return set()
        unsigned = list(filter(needs_one, self._applicants))
        sure = {a.spec.name for a in unsigned if a.found and a.found.observation.will_repeat}
        doubted = [each for each in unsigned if each.spec.name not in sure]
        return sure | await self._signing_again(doubted, times=1)

    async def _signing_again(self, applicants: Iterable[_Applicant], times: int) -> set[str]:
        examined = [(each.spec, each.found) for each in applicants if each.found]
        return await self._examined.signing_again(examined, self._starter, times)

    def _ready(self, applicant: _Applicant, repeatable: set[str]) -> ReadyEngine:
        found, earlier, listed_name = applicant.found, applicant.logged, applicant.listed.name
        assert found and applicant.fair
        name = applicant.played_as or listed_name
        if applicant.changes and not applicant.played_as:
            taken = [spec.name for spec in self._terms.config.engines]
            name = self._terms.history.next_name(listed_name, taken)
            what = "; ".join(_first_few(applicant.changes))
            applicant.notices.append(
                f"engine {listed_name!r} has changed ({what}), so it plays as {name!r}"
            )

        contents = found.observation.contents
        if earlier and earlier.files:
            contents = contents.writing(earlier.files.written)
        recorded = earlier.signature if earlier else None
        taken_signature = found.signature if listed_name in repeatable else recorded
        limits = found.check.conveyed(applicant.spec.limits)
        for_white = found.check.scores_for_white or bool(earlier and earlier.scores_for_white)
        known = KnownEngine(
            replace(applicant.spec, name=name, limits=limits, scores_for_white=for_white),
            found.fingerprint,
            contents,
            taken_signature,
            found.observation.stamps.without(contents.written),
            failed_trial=not found.check.searches_soundly,
            forgets=found.observation.repeats,
            footprint=found.check.footprint,
        )
        logged = self._logged(applicant, known)
        return ReadyEngine(
            applicant.listed,
            known,
            found.check,
            logged,
            tuple(_warnings(applicant, self._terms.history)),
            applicant.build,
        )

    def _logged(self, applicant: _Applicant, known: KnownEngine) -> LoggedEngine:
        found, earlier, name = applicant.found, applicant.logged, known.spec.name
        assert found and applicant.fair and known.contents
        identity = settings.identity_like(earlier, applicant.spec, found)
        contents = known.contents.sealed()
        if earlier and earlier.files:
            contents = contents.continuing(earlier.files)
        member = self._terms.config.members.get(applicant.listed.name)
        return LoggedEngine(
            identity=identity,
            command=applicant.build.recipe.program if applicant.build else applicant.listed.command,
            title=found.check.title,
            files=contents,
            signature=known.signature,
            fair_options=dict(applicant.fair.options) or None,
            amounts=dict(applicant.fair.amounts),
            played_with=earlier.played_with if earlier else None,
            scores_for_white=known.spec.scores_for_white or None,
            version_of=applicant.listed.name if name != applicant.listed.name else None,
            snapshot=applicant.snapshot,
            family=LoggedFamily(name=member.family, values=dict(member.values)) if member else None,
            build=built.logged_build(applicant.build),
            as_written=settings.as_written(applicant.listed, identity),
        )


def _objections(applicant: _Applicant) -> tuple[str, ...]:
    assert applicant.found
    missing = (f"does not find {label}" for label in applicant.found.observation.missing)
    return (*applicant.found.check.objections, *missing)


def _warnings(applicant: _Applicant, played: History) -> Iterator[str]:
    assert applicant.found
    check = applicant.found.check
    yield from (f"is playing as forced, although it {text}" for text in _objections(applicant))
    if check.own_book:
        yield (
            f"has its own opening book on (option {check.own_book}), "
            "so its first moves are not its own play"
        )
    yield from check.warnings
    yield from filter(None, [history.misread_scores(applicant.logged, applicant.found)])
    if applicant.logged and not applicant.logged.files and not applicant.listed.checkpoint:
        newer = history.newer_unrecorded(applicant.spec, applicant.found, played.last_game)
        if newer:
            yield (
                f"loads {listed(_first_few(newer))}, written since its last game, of which its "
                "log has no record. If that changed the engine, start again with --fresh"
            )


def _first_few(changes: Sequence[str]) -> tuple[str, ...]:
    more = len(changes) - _MOST_CHANGES
    return (*changes[:_MOST_CHANGES], f"{more:,} more") if more > 1 else tuple(changes)
