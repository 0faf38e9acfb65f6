"""The engines that play, as they were admitted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from tourney.admission import built, fairness, snapshots
from tourney.admission.admit import Terms, admit
from tourney.admission.ready import (
    Broken,
    Changed,
    Incomplete,
    ReadyEngine,
    Refusal,
    Unbuilt,
    Unfit,
)
from tourney.admission.versions import Entrant
from tourney.config.config import Config
from tourney.config.families import CHECKPOINT
from tourney.engines.check.engine_check import check_engine
from tourney.engines.hardware import Hardware, uses_device
from tourney.engines.starter import plain_starter
from tourney.errors import InputError, StartError
from tourney.events import Emit, Notice
from tourney.ranking.settings import RatingSettings
from tourney.runner import preflight
from tourney.text.phrases import listed

_MOST_NAMED = 10


@dataclass(frozen=True)
class Field:
    engines: tuple[ReadyEngine, ...]  # in the config's order
    ratings: RatingSettings
    absent: Mapping[str, str]  # listed engines that cannot play, and why
    warnings: tuple[str, ...]
    place: tuple[str, ...] = ()  # as the config names them

    @classmethod
    def of(cls, terms: Terms, engines: Sequence[ReadyEngine], absent: Mapping[str, str]) -> "Field":
        warnings = tuple(_warnings(engines))
        return cls(
            tuple(engines), terms.config.ratings, absent, warnings, terms.config.ranking.place
        )

    def warning(self, *texts: str) -> "Field":
        return replace(self, warnings=(*self.warnings, *texts))

    @property
    def names(self) -> list[str]:
        return [engine.name for engine in self.engines]

    @property
    def newcomers(self) -> tuple[str, ...]:
        """`place`, with the new name of each engine that has changed and is ranked anew."""
        playing_as = {engine.listed.name: engine.name for engine in self.engines}
        return tuple(playing_as.get(name, name) for name in self.place)

    def entrants(self) -> list[Entrant]:
        return [_entrant(engine) for engine in self.engines]


def _entrant(engine: ReadyEngine) -> Entrant:
    family = engine.logged.family
    return Entrant(engine.listed, engine.logged.title, family.name if family else None)


async def admit_field(terms: Terms, emit: Emit) -> Field:
    """All of the config's engines. Raises InputError with all that is refused.

    One whose network has been deleted is absent, and the others can play without it.
    """
    results = await admit(terms.config.engines, terms, emit)
    ready = [result for result in results.values() if isinstance(result, ReadyEngine)]
    refusals = {name: each for name, each in results.items() if not isinstance(each, ReadyEngine)}
    unbuilt = stepped_over(terms, refusals)
    missing = {name: each for name, each in refusals.items() if name not in unbuilt}
    if len(ready) < 2 or not all(isinstance(each, Incomplete) for each in missing.values()):
        raise refusal_of(terms.config, refusals, len(ready))
    field = Field.of(terms, ready, {name: refusal.cause for name, refusal in missing.items()})
    return field.warning(*say_stepped_over(unbuilt, emit), *lost_checkpoints(terms))


def stepped_over(terms: Terms, refusals: Mapping[str, Refusal]) -> dict[str, Unbuilt]:
    """The commits inside a range that do not build. No goal waits for them.

    A range's last commit has to build, so that a wrong build command cannot drop a whole family.
    So does one that has played, or that the goal or the ratings depend on.
    """
    config = terms.config
    needed = {*config.ranking.place, *config.ratings.anchors}
    if config.ranking.method.sorter.has_candidate:
        needed.update(spec.name for spec in config.engines[:1])
    inside = {name for name, member in config.members.items() if member.is_inside_range}
    return {
        name: refusal
        for name, refusal in refusals.items()
        if isinstance(refusal, Unbuilt)
        and name in inside
        and name not in needed
        and not terms.history.versions(name)
    }


def say_stepped_over(unbuilt: Mapping[str, Unbuilt], emit: Emit) -> list[str]:
    """Says why each failed, and returns the warning for the verdict."""
    for cause in dict.fromkeys(refusal.cause for refusal in unbuilt.values()):
        emit(Notice(cause))
    names = listed([repr(name) for name in unbuilt], _MOST_NAMED)
    return [f"commits that do not build are not ranked: {names}"] if unbuilt else []


async def check_devices(config: Config, field: Field) -> None:
    """Admission has tried the first. Raises InputError if another does not work."""
    engine = next((each for each in field.engines if uses_device(each.spec)), None)
    others = dict.fromkeys(d for d in config.hardware.devices if d != config.hardware.device())
    for device in others if engine else ():
        assert engine
        async with plain_starter(config.conditions, Hardware(devices=(device,))) as starter:
            try:
                faults = (await check_engine(starter, engine.spec)).objections
            except StartError as error:
                faults = (f"does not start: {error}",)
        if faults and not engine.check.objections:
            raise InputError(f"devices: on {device!r}, engine {engine.name!r} {faults[0]}")


def refusal_of(config: Config, refusals: Mapping[str, Refusal], ready: int) -> InputError:
    findings, changes, problems = [], [], []
    for name, refusal in refusals.items():
        match refusal:
            case Broken(cause):
                findings.append((name, f"does not start: {cause}"))
            case Unbuilt(cause):
                problems += [cause] * (cause not in problems)  # a sweep shares its build
            case Unfit(objections):
                findings += [(name, objection) for objection in objections]
            case Changed():
                changes += [(name, change) for change in refusal.changes]
            case Incomplete(cause):
                more = ", which leaves fewer than two engines" if ready < 2 else ""
                problems.append(f"engine {name!r}: {cause}{more}")
    problems += _about_engines(findings)
    if any(isinstance(refusal, Unfit) for refusal in refusals.values()):
        problems[-1] += "\n(`force = true` in a config's [[engine]] lets it play regardless)"
    if changes:
        remedy = "Undo that to continue, or give a changed engine a new name to rank it anew"
        if any(spec.checkpoint or spec.source for spec in config.engines if spec.name in refusals):
            remedy += " (--follow does so by itself)"
        error = preflight.other_terms(config, list(_about_engines(changes, ": ")), remedy)
        return InputError(*problems, *error.problems) if problems else error
    return InputError(*problems)


def _about_engines(findings: Iterable[tuple[str, str]], joint: str = " ") -> Iterator[str]:
    """Each finding is a name and what follows it. One that many engines share is said once."""
    names_by_text = defaultdict(list)
    for name, text in findings:
        names_by_text[text].append(name)
    for text, (name, *others) in names_by_text.items():
        also = f" (also {listed([repr(other) for other in others])})" if others else ""
        yield f"engine {name!r}{also}{joint}{text}"


def _warnings(engines: Sequence[ReadyEngine]) -> Iterator[str]:
    yield from _about_engines((e.name, text) for e in engines for text in e.warnings)
    yield from fairness.uneven({engine.name: engine.logged.amounts or {} for engine in engines})
    yield from snapshots.mixed_builds(engines)
    yield from built.warnings(engines)


def options_set(engines: Iterable[ReadyEngine]) -> str | None:
    """Says which options were set that the config does not set."""
    added = {}
    for engine in engines:
        own = {name.lower() for name in engine.listed.options}
        fair = engine.logged.fair_options or {}
        added[engine.name] = {name: fair[name] for name in fair if name.lower() not in own}
    return fairness.summary(added)


def lost_checkpoints(terms: Terms) -> Iterator[str]:
    """A warning about those that have played and that their family's pattern no longer matches."""
    config = terms.config
    present = {spec.name for spec in config.engines}
    gone = {
        terms.history.listed_name(name): None
        for name, engine in terms.history.engines.items()
        if engine.family and CHECKPOINT in engine.family.values
    }
    names = [repr(name) for name in gone if name not in present]
    if len(names) > _MOST_NAMED:
        names[:-_MOST_NAMED] = [f"{len(names) - _MOST_NAMED:,} earlier ones"]
    if names:
        yield f"checkpoints that played and are no longer found are not ranked: {listed(names)}"
