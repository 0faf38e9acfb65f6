"""From what an engine was seen to do with files, to those that make it the engine that it is."""

import contextlib
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import psutil

from tourney import system
from tourney.engines import locate, side_files
from tourney.engines.identity.contents import MOST_LABELS, SMALL, Contents
from tourney.engines.identity.labels import PROGRAM, Labels, NamedPath, named_paths, real
from tourney.engines.identity.stamps import Listing, LoadedFile, Stamps, digest_of, names_in
from tourney.engines.identity.system_files import SystemFiles, package_of
from tourney.engines.spec import EngineSpec
from tourney.errors import StartError
from tourney.system.stamps import Stamp, stamp_of
from tourney.system.tracing import Use

Uses = Mapping[tuple[str, Use], Stamp | None]

LOADING = (Use.READ, Use.RUN, Use.UPDATE)
_COMPILED = re.compile(r"(?P<folder>.*?)(/__pycache__)?/(?P<module>[^/.]+)\.[\w-]+(\.opt-\d)?\.pyc")
_LOG_NAME = re.compile(r"(?<![a-z])(logs?|log(file|path)|(debug)?log)(?![a-z])|\.(pgn|out)\b")
_NEVER_LOADED = ("__pycache__", ".log", "~", ".swp")


@dataclass(frozen=True)
class Processes:
    """What the running processes of an engine show, on any system."""

    programs: frozenset[str] = frozenset()
    mapped: frozenset[str] = frozenset()
    open: frozenset[str] = frozenset()
    writing: frozenset[str] = frozenset()  # only Linux says

    @classmethod
    def of(cls, pid: int, *, with_maps: bool) -> "Processes":
        programs, mapped, held, writing = set(), set(), set(), set()
        for process in system.process_tree(pid):
            with contextlib.suppress(psutil.Error, OSError, KeyError, RuntimeError):
                programs.add(real(process.exe()))
                if with_maps and hasattr(process, "memory_maps"):
                    mapped |= {real(each.path) for each in process.memory_maps()}
                for file in process.open_files():
                    held.add(real(file.path))
                    if getattr(file, "mode", "r") != "r":
                        writing.add(real(file.path))
        return cls(*map(frozenset, (programs, mapped, held, writing)))


@dataclass(frozen=True)
class Sighting:
    """One life of an engine. The uses are empty if it could not be traced."""

    before: Mapping[str, Stamp | None]  # `configured_files`, before it started
    early_uses: Collection[tuple[str, Use]]  # up to the end of its first short searches
    uses: Uses
    processes: Processes


def configured_files(spec: EngineSpec) -> dict[str, Stamp | None]:
    """Those that its settings name, and those that engines of its kind find by themselves."""
    paths = [] if spec.command == locate.BUILTIN else [locate.find(spec.command, spec.folder)]
    for named in named_paths(spec):
        paths += [named.path, *locate.networks_in(named.path)]
    paths += [path for _, path in side_files.find(spec)]
    return {path.absolute().as_posix(): stamp_of(path) for path in paths}


class EngineFiles:
    """Sorts the files of one sighting. It raises StartError for one that changed meanwhile."""

    def __init__(self, spec: EngineSpec, sighting: Sighting) -> None:
        self._spec, self._sighting = spec, sighting
        self._labels = Labels(spec)
        self._named = {each.path.as_posix(): each for each in named_paths(spec)}
        self._program = Path(locate.argv(spec)[0]).as_posix()
        self._run = {real(path) for path in self._paths(Use.RUN)}
        programs = {*self._run, *sighting.processes.programs, real(self._program)}
        running = {*sighting.processes.programs, real(self._program)}
        self.system = SystemFiles(real(locate.working_folder(spec)), programs, running)
        self._written = self._find_written()
        self._loaded: dict[str, LoadedFile] = {}
        self._always: set[str] = set()
        self._add_traced()
        self._add_configured()
        self._add_held()

    def contents(self) -> Contents:
        early: defaultdict[str, set[str]] = defaultdict(set)
        late: defaultdict[str, set[str]] = defaultdict(set)
        for path, file in self._loaded.items():
            if path in self._always:
                early[file.label].add(file.digest)
            elif not package_of(path):  # a package's digest is of a fixed set of files
                late[file.label].add(file.digest)
        labels = sorted(early, key=lambda label: (label != PROGRAM, label))
        always = {label: _combined(early[label]) for label in labels[:MOST_LABELS]}
        if len(labels) > MOST_LABELS:
            rest = [f"{label} {_combined(early[label])}" for label in labels[MOST_LABELS:]]
            always["one of its many other files"] = SMALL + locate.short_digest(sorted(rest))
        labels = sorted(late.keys() - early.keys())[:MOST_LABELS]
        sometimes = {label: _combined(late[label]) for label in labels}
        written = {self._labels.of(path) for path in self._written if not package_of(path)}
        labels = sorted(written - early.keys() - late.keys())[:MOST_LABELS]
        return Contents(always, sometimes, tuple(labels), bool(self._sighting.uses))

    def stamps(self) -> Stamps:
        sought, listed = {}, {}
        for (path, use), stamp in self._sighting.uses.items():
            if path in self._loaded or path in self.system or not self._is_own(path):
                continue
            if path.endswith(_NEVER_LOADED):
                continue
            if stamp is None or stamp.is_file:
                sought[sys.intern(path)] = stamp
            elif use is Use.READ:
                listed[sys.intern(path)] = self._listing(path, stamp)
        if not self._sighting.uses:
            folders = {Path(self._program).parent, locate.working_folder(self._spec).absolute()}
            for folder in map(str, folders) if self._spec.command != locate.BUILTIN else ():
                listed[folder] = self._listing(folder, stamp_of(folder))
        return Stamps(self._loaded, sought, listed)

    def missing_networks(self) -> Iterator[NamedPath]:
        """Those that its settings name, and that it tried to read and found nowhere."""
        tried = {real(path) for path in self._paths(Use.READ, Use.LOOK)} - self._written
        found = {Path(path).name for path in self._loaded}
        for named in self._named.values():
            is_missing = stamp_of(named.path) is None and named.path.name not in found
            if locate.is_network(named.path) and is_missing and real(named.path) in tried:
                yield named

    def may_learn(self) -> bool:
        """Whether it writes a file that it reads or looks for. With no trace, any may be one."""
        sought = {real(path) for path in self._paths(Use.READ, Use.LOOK, Use.UPDATE)}
        own = {path for path in self._written if not package_of(path)}
        return bool(own & sought if self._sighting.uses else own)

    def _paths(self, *uses: Use) -> list[str]:
        return [path for path, use in self._sighting.uses if use in uses]

    def _is_own(self, path: str) -> bool:
        resolved = real(path)
        return resolved not in self._written and resolved not in self.system

    def _find_written(self) -> set[str]:
        """A file that was opened for both counts if it stays open, as learning files do."""
        sighting = self._sighting
        written = {real(path) for path in self._paths(Use.WRITE)}
        for (path, use), stamp in sighting.uses.items():
            if use is Use.UPDATE and stamp and not stamp.same_contents(stamp_of(path)):
                written.add(real(path))
        if not sighting.uses:
            for path, stamp in sighting.before.items():
                now = stamp_of(path)
                if (
                    now
                    and now.is_file
                    and not now.same_contents(stamp)
                    and not self._is_vital(path)
                ):
                    written.add(real(path))
        named = {real(path) for path in self._named if self._is_vital(path)}
        written |= sighting.processes.writing - self._vital_paths() - named
        return {path for path in written - self._run if path not in self.system}

    def _vital_paths(self) -> set[str]:
        checkpoint = (path for path, each in self._named.items() if each.setting == "checkpoint")
        return {real(path) for path in (self._program, *checkpoint)}

    def _is_vital(self, path: str) -> bool:
        """Whether a file that the settings name is part of the engine, even if nothing shows it."""
        known_kind = locate.is_network(Path(path)) or locate.is_script(Path(path))
        return known_kind or real(path) in self._vital_paths()

    def _add_traced(self) -> None:
        early = self._sighting.early_uses
        named = {real(path) for path in self._named}
        for (path, use), stamp in self._sighting.uses.items():
            source = self._source_of(path) if use is Use.READ else None
            if source:
                if self._is_own(source):
                    looked_at = self._sighting.uses.get((source, Use.LOOK))
                    self._add(source, looked_at or stamp_of(source), (path, use) in early)
            elif use is Use.RUN and (path, Use.WRITE) in self._sighting.uses:
                self._add(path, stamp_of(path), (path, use) in early)  # it built or unpacked it
            elif use in LOADING and stamp and stamp.is_file:
                resolved = real(path)
                is_named = resolved in named and resolved not in self._written | self._run
                if is_named or self._is_own(path):
                    self._add(path, stamp, (path, use) in early)

    def _source_of(self, path: str) -> str | None:
        """Python reads a module's source only if its compiled form is out of date."""
        compiled = _COMPILED.fullmatch(path)
        if not compiled:
            return None
        source = f"{compiled['folder']}/{compiled['module']}.py"
        if "/__pycache__/" in path:
            return source
        return next((each for each in self._paths(Use.LOOK) if source.endswith(each)), None)

    def _add_configured(self) -> None:
        """These may be read where no trace reaches: in a container, or late in a game."""
        loaded = {real(path) for path in self._loaded}
        read_folders = {path.rpartition("/")[0] for path in loaded}
        for path, stamp in self._sighting.before.items():
            resolved, named = real(path), self._named.get(path)
            if not stamp or not stamp.is_file or resolved in loaded or not self._is_own(path):
                continue
            is_certain = resolved in self._vital_paths()
            if named and not self._is_vital(path):
                if stamp.size and not _LOG_NAME.search(
                    f"{named.setting} {named.path.name}".lower()
                ):
                    self._add(path, stamp, always=False)
            elif is_certain or named or not self._sighting.uses:
                self._add(path, stamp, always=True)
            elif resolved.rpartition("/")[0] not in read_folders:
                self._add(path, stamp, always=False)

    def _add_held(self) -> None:
        processes = self._sighting.processes
        if self._sighting.uses:
            return
        # Where the system does not say how a file was opened, it may be a log.
        held = processes.open if psutil.LINUX else filter(self._is_vital, processes.open)
        loaded = {real(path) for path in self._loaded}
        for path in {*processes.programs, *processes.mapped, *held} - loaded:
            if self._is_own(path) and not package_of(path):
                self._add(path, stamp_of(path), always=False)

    def _add(self, path: str, stamp: Stamp | None, always: bool) -> None:
        if not stamp or not stamp.is_file:
            return
        if path not in self._loaded:
            label = self._labels.of(real(path))
            try:
                digest = digest_of(path, stamp)
            except StartError:
                if stamp == stamp_of(path):
                    return  # the engine cannot have read it either, but may run it
                digest = ""
            if not stamp.same_contents(stamp_of(path)):
                raise StartError(f"{label} changed while the engine was being checked; try again")
            self._loaded[sys.intern(path)] = LoadedFile(
                sys.intern(label), stamp, sys.intern(digest)
            )
        if always:
            self._always.add(path)

    def _listing(self, folder: str, stamp: Stamp | None) -> Listing:
        """New checkpoints are nothing to an engine that is told its own, and nor are new logs."""
        inside = f"{real(folder)}/"
        own = [path.removeprefix(inside) for path in self._written if path.startswith(inside)]
        suffixes = {Path(name).suffix for name in own} - {Path(p).suffix for p in self._loaded}
        suffixes.add(Path(self._spec.checkpoint or "").suffix)
        ignored = (*_NEVER_LOADED, *own, *sorted(suffixes - {""}))
        names = names_in(folder, ignored)
        is_steady = bool(own) or stamp == stamp_of(folder)
        return Listing(stamp, names if is_steady else "", ignored)


def _combined(digests: Collection[str]) -> str:
    if len(digests) == 1:
        return next(iter(digests))
    is_small = all(each.startswith(SMALL) for each in digests)
    return SMALL * is_small + locate.short_digest(sorted(digests))
