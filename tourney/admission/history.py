"""The engines that have played in a log, and whether a listed engine is still one of them."""

import itertools
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from tourney.admission import settings
from tourney.admission.examination import Examination
from tourney.admission.ready import ReadyEngine
from tourney.engines import locate, side_files
from tourney.engines.identity.labels import named_paths, real
from tourney.engines.options import EngineOptions, Option
from tourney.engines.protocols.uci_family import EMPTY
from tourney.engines.protocols.usi import rule_options
from tourney.engines.spec import EngineSpec
from tourney.games.rules import Rules
from tourney.log.logged_engine import LoggedEngine
from tourney.log.state import LogState
from tourney.text.toml import as_typed, assignment

_OTHER_FINGERPRINT = "its binary, script or network file has changed"


class History:
    """A listed engine may have played in several versions, as `NAME`, `NAME@2` and so on."""

    def __init__(
        self, engines: Mapping[str, LoggedEngine], last_game: float = 0, editable_only: bool = False
    ) -> None:
        self.editable_only = editable_only  # as `Session` has it
        self.engines, self.last_game = dict(engines), last_game  # by the wall clock
        self._versions: defaultdict[str, dict[str, LoggedEngine]] = defaultdict(dict)
        for name, engine in reversed(self.engines.items()):
            self._versions[engine.version_of or name][name] = engine

    @classmethod
    def of(cls, log: LogState) -> "History":
        """An engine whose games have all been voided may be changed."""
        played = log.totals.engines()
        engines = {name: engine for name, engine in log.engines.items() if name in played}
        last_game = max(session.last_game_time for session in log.sessions)
        return cls(engines, last_game, bool(log.session and log.session.editable_only))

    def versions(self, listed: str) -> dict[str, LoggedEngine]:
        """By name, the latest first."""
        own = {listed: self.engines[listed]} if listed in self.engines else {}
        return self._versions.get(listed, {}) | own

    def with_engines(self, engines: Collection[ReadyEngine]) -> "History":
        """Those of a run count before they have finished a game."""
        logged = self.engines | {engine.name: engine.logged for engine in engines}
        needs_edit = not all(engine.check.takes_any_position for engine in engines)
        return History(logged, self.last_game, self.editable_only or needs_edit)

    def listed_name(self, name: str) -> str:
        engine = self.engines.get(name)
        return (engine and engine.version_of) or name

    def next_name(self, listed: str, taken: Collection[str]) -> str:
        names = (f"{listed}@{number}" for number in itertools.count(2))
        return next(name for name in names if name not in self.engines and name not in taken)


def changes(logged: LoggedEngine, spec: EngineSpec, found: Examination) -> Iterator[str]:
    """In its settings and files. Its signature takes more processes to compare."""
    yield from logged.identity.changes_to(settings.identity_like(logged, spec, found))
    contents, known = found.observation.contents, logged.files
    differences = list(known.changes_to(contents.sealed())) if known else []
    yield from differences
    if differences or (known and known.traced == contents.traced):
        return
    if not is_alike(logged, spec, found.fingerprint):
        yield _OTHER_FINGERPRINT
    if logged.side_files is not None:
        yield from side_files.changes(logged.side_files, side_files.digests(spec))


def misread_scores(logged: LoggedEngine | None, found: Examination) -> str | None:
    """If it has played with its scores as Black taken for its own. It begins with a verb."""
    if logged and found.check.scores_for_white and not logged.scores_for_white:
        return "scores from White's side, and its earlier scores as Black have the wrong sign"
    return None


def is_alike(logged: LoggedEngine, spec: EngineSpec, fingerprint: str) -> bool:
    """Whether it has the logged fingerprint. For a commit, which may be built again, its hash."""
    if logged.build and spec.source:
        return logged.build.commit == spec.source.commit.hash
    return logged.identity.binary == fingerprint


def differs_in_found_files(
    versions: Iterable[LoggedEngine], spec: EngineSpec, found: Examination
) -> bool:
    """Whether some versions have its fingerprint, and none of those has all its files."""
    contents = found.observation.contents.sealed()
    alike = [each.files for each in versions if is_alike(each, spec, found.fingerprint)]
    differences = [known and any(known.changes_to(contents)) for known in alike]
    return contents.traced and bool(differences) and all(differences)


def other_options(
    logged: LoggedEngine,
    spec: EngineSpec,
    fair: Mapping[str, str],
    offered: Sequence[Option],
    rules: Rules,
) -> str | None:
    """If tourney would set options otherwise than the engine has had them, how to keep those."""
    options = EngineOptions(offered)
    had: dict[str, str | None] = dict.fromkeys(fair) if logged.amounts is None else {}
    had |= logged.played_with or {}
    ours = rule_options(options, spec.limits, rules, handicap=True) | dict(fair)
    chosen = {name.lower(): value for name, value in spec.options.items()}
    now, then = {}, {}
    for name, value in had.items():
        option = options.get(name)
        if not option or chosen.get(name.lower()):
            continue
        before = option.spelled(option.default if value is None else value)
        due = EMPTY if name.lower() in chosen else ours.get(name, before)
        if due != before:
            now[name], then[name] = due, before
    if not now:
        return None
    return (
        f"it would now get {_inline(now)}. "
        f"To keep it as it was, give it the options {{ {_inline(then)} }}"
    )


def _inline(options: Mapping[str, str]) -> str:
    return ", ".join(assignment(name, as_typed(value)) for name, value in options.items())


def newer_unrecorded(spec: EngineSpec, found: Examination, since: float) -> list[str]:
    """The labels of files that it loads, that its log does not know, and that are newer."""
    values = (*spec.args, *spec.options.values())
    recorded = [path for value in values for path in locate.parts(spec, value)]
    recorded += [path for _, path in side_files.find(spec)]
    known = {real(locate.argv(spec)[0]), *map(real, recorded)}
    loaded = found.observation.stamps.loaded.items()
    newer = ((path, file.label) for path, file in loaded if file.stamp.modified > since * 1e9)
    return sorted({label for path, label in newer if real(path) not in known})


def lost_file(logged: LoggedEngine, spec: EngineSpec) -> str | None:
    """The label of a file that its settings name, that it played with, and that is gone."""
    for named in named_paths(spec):
        if os.path.exists(named.path):  # noqa: PTH110 (Path.exists raises on a long name)
            continue
        if logged.files:
            if named.label in logged.files.always:
                return named.label
        elif locate.is_network(named.path) and locate.fingerprint(spec) != logged.identity.binary:
            return named.label
    return None
