"""Lets engines join and leave a run as its config and their files change."""

import asyncio
import contextlib
import functools
import threading
import time
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from tourney.admission.admit import Terms, admit
from tourney.admission.ready import Changed, Incomplete, ReadyEngine, Refusal
from tourney.config.config import Config
from tourney.config.loading import ConfigSource
from tourney.engines.identity.guard import KnownEngine, confirm
from tourney.engines.spec import EngineSpec
from tourney.errors import InputError, StartError
from tourney.runner import departures, identity
from tourney.runner.field import Field, lost_checkpoints, options_set, refusal_of
from tourney.runner.file_watch import ConfigWatch, FileWatch, Version, version_of
from tourney.runner.open_run import OpenRun, RunOptions
from tourney.runner.preflight import Notify
from tourney.system.stamps import stamp_of

POLL_SECONDS = 1.0
_POLL_SHARE = 0.02  # of the run's time, at most
_FIRST_RETRY, _LONGEST_RETRY = 5.0, 60.0  # seconds before a refused engine is tried again

_INCOMPLETE = "its files are still being written"
_UNCHECKED = "it is new or has changed, and has not joined the field yet"
_LEFT = "it has left, and the others have not been ranked without it"
_UNREAD = "the config has changed, and is not saved whole or has a mistake"


@dataclass(frozen=True)
class _Entry:
    """An engine as one reading of the config found it."""

    spec: EngineSpec
    version: Version  # of its checkpoint, if it has one


@dataclass
class _Playing:
    entry: _Entry
    engine: ReadyEngine
    known: KnownEngine  # with its latest stamps


@dataclass(frozen=True)
class _Refused:
    entry: _Entry
    cause: str
    pause: float
    until: float


class FieldWatcher:
    """Reads the config again and again. Only engines and ratings are taken from later readings.

    An engine that changes leaves the field, and is admitted again once its files are complete.
    The tables here are by the engines' names in the config.
    """

    def __init__(self, source: ConfigSource, options: RunOptions) -> None:
        self.deadline = options.until  # by the wall clock; the wait for the first engines counts
        self._options = options
        self._configs, self._files = ConfigWatch(source), FileWatch()
        self._sound = self._configs.settled()  # the latest config with no mistake
        self._config = self._load(self._sound)
        self._terms: Terms  # once the log is open
        self._entries: dict[str, _Entry] = {}  # of all that are listed
        self._playing: dict[str, _Playing] = {}
        self._rewritten: dict[str, set[Path]] = {}  # the files whose change made an engine leave
        self._complete: list[str] = []  # those that do not play, and have all their files
        self._refused: dict[str, _Refused] = {}
        self._said: set[str] = set()
        self._looking = threading.RLock()  # a look in a thread may outlast the games

    async def first_config(self) -> Config:
        """Waits until two engines have all their files."""
        began, waiting = time.time(), False
        while True:
            self._sound = self._configs.settled()
            self._config = config = self._load(self._sound)
            self._look_at_files()
            if config.ranking.method.sprt:
                raise InputError("--follow: an SPRT has two engines, and no other can join it")
            ends = self._options.until, config.max_time and began + config.max_time
            self.deadline = min(filter(None, ends), default=None)
            if len(self._complete) >= 2:
                return config
            if self.deadline and time.time() >= self.deadline:
                raise InputError("the time ran out before two engines were ready to play")
            if not waiting:
                waiting = True
                self._options.notify("waiting until two engines are ready")
            await asyncio.sleep(POLL_SECONDS)

    async def first_field(self, terms: Terms) -> Field:
        """A checkpoint that is refused may yet be written whole. Any other engine is a mistake."""
        self._terms = terms
        _, refusals = await self._admit(self._options.notify)
        can_wait = (
            isinstance(refusal, Incomplete)
            or (self._entries[name].spec.checkpoint and not isinstance(refusal, Changed))
            for name, refusal in refusals.items()
        )
        if len(self._playing) < 2 or not all(can_wait):
            raise refusal_of(self._config, refusals, len(self._playing))
        field = self._field()
        self._said.update(field.warnings)
        return replace(field, absent=self._absent(field)).warning(*lost_checkpoints(terms))

    async def changes(self, run: OpenRun) -> AsyncIterator[Field]:
        pause, sent = POLL_SECONDS, run.field
        while True:
            await asyncio.sleep(pause)
            began = time.monotonic()
            doubted = await asyncio.to_thread(self._look, run)
            pause = max(POLL_SECONDS, (time.monotonic() - began) / _POLL_SHARE)
            await self._confirm(doubted)
            run.set_absent(self._absent(run.field))
            joined, refusals = await self._admit(run.notify)
            for name, refusal in refusals.items():
                self._warn_once(run, f"engine {name!r} could not join: {refusal.cause}")
            if joined or [engine.name for engine in self._engines()] != sent.names:
                field = await asyncio.to_thread(self._field)
                self._announce(run, sent, field, joined)
                sent = field
                yield field
            run.set_absent(self._absent(run.field))

    def last_look(self, run: OpenRun) -> None:
        """So that the verdict is about the engines that the user has as the run ends."""
        with self._looking:
            for name in self._look(run):
                del self._playing[name]
            run.set_absent(self._absent(run.field))

    def _load(self, source: ConfigSource) -> Config:
        config, problems = source.load(self._options.overrides, growing=True)
        if problems:
            raise InputError(*problems)
        return config

    def _look(self, run: OpenRun) -> list[str]:
        """Drops the engines that have changed. Returns those that might now load other files."""
        with self._looking:
            self._read_config(run)
            return self._look_at_files()

    def _read_config(self, run: OpenRun) -> None:
        """Past a mistake, the families of the last sound config still take in new files."""
        try:
            source = self._configs.settled()
            self._config, self._sound = self._checked(run, source), source
        except InputError as error:
            self._warn_once(run, f"a change to the config had a mistake, and was ignored: {error}")
            with contextlib.suppress(InputError):
                self._config = self._checked(run, self._sound)

    def _checked(self, run: OpenRun, source: ConfigSource) -> Config:
        config = self._load(source)
        if not run.config.openings.swap:
            orders = (*combinations(run.field.names, 2), *run.log.totals.scores)
            for change in identity.colour_changes(config, self._terms.history, orders):
                raise InputError(change)
        return config

    def _look_at_files(self) -> list[str]:
        members = self._config.members.items()
        checkpoints = {name: member.file for name, member in members if member.file}
        self._entries = {
            spec.name: _Entry(spec, version_of(checkpoints[spec.name]) if spec.checkpoint else ())
            for spec in self._config.engines
        }
        doubted, stamp_now = [], functools.cache(stamp_of)
        for name, playing in list(self._playing.items()):
            stamps = playing.known.stamps
            assert stamps
            if playing.entry != self._entries.get(name) or stamps.changed_file(stamp_now):
                touched = (p for p, file in stamps.loaded.items() if stamp_now(p) != file.stamp)
                self._rewritten[name] = set(map(Path, touched))
                del self._playing[name]
            elif stamps.may_load_others(stamp_now):
                doubted.append(name)
        waiting = {name: set[Path]() for name in self._entries if name not in self._playing}
        for name, files in waiting.items():
            files.update(path for path in self._rewritten.get(name, ()) if stamp_now(str(path)))
            files.update([checkpoints[name]] if name in checkpoints else [])
        complete = self._files.complete(set[Path]().union(*waiting.values()))
        self._complete = [name for name, files in waiting.items() if files <= complete]
        return doubted

    async def _confirm(self, doubted: list[str]) -> None:
        for name in doubted:
            playing = self._playing[name]
            try:
                playing.known = await confirm(playing.known, self._terms.config.conditions)
            except StartError:
                del self._playing[name]

    async def _admit(self, notify: Notify) -> tuple[list[ReadyEngine], dict[str, Refusal]]:
        """Those that are complete, unless they were refused a short while ago."""
        now = time.monotonic()
        refused = {n: r for n, r in self._refused.items() if r.entry == self._entries.get(n)}
        due = [name for name in self._complete if name not in refused or refused[name].until <= now]
        terms = self._terms = replace(self._terms, config=self._config)
        specs = [self._entries[name].spec for name in due]
        joined, refusals = [], {}
        for name, result in (await admit(specs, terms, notify) if specs else {}).items():
            entry, earlier = self._entries[name], refused.pop(name, None)
            if isinstance(result, ReadyEngine):
                self._playing[name] = _Playing(entry, result, result.known)
                self._rewritten.pop(name, None)
                joined.append(result)
            else:
                pause = min(2 * earlier.pause, _LONGEST_RETRY) if earlier else _FIRST_RETRY
                refused[name] = _Refused(entry, result.cause, pause, time.monotonic() + pause)
                refusals[name] = result
        self._refused = refused
        if joined:
            self._terms = replace(terms, history=terms.history.with_engines(joined))
        return joined, refusals

    def _engines(self) -> list[ReadyEngine]:
        return [self._playing[name].engine for name in self._entries if name in self._playing]

    def _field(self) -> Field:
        return Field.of(self._terms, self._engines(), {})

    def _absent(self, ranked: Field) -> Mapping[str, str]:
        """Wherever the field that is being ranked differs from what the user has."""
        in_field = {engine.listed.name: engine.name for engine in ranked.engines}
        absent = {name: _LEFT for name in in_field if name not in self._entries}
        for name, entry in self._entries.items():
            playing, refused = self._playing.get(name), self._refused.get(name)
            if refused and refused.entry == entry:
                absent[name] = refused.cause
            elif not playing and name not in self._complete:
                absent[name] = _INCOMPLETE
            elif not playing or playing.engine.name != in_field.get(name):
                absent[name] = _UNCHECKED
        if self._configs.differs_from(self._sound):
            absent[f"what {self._sound.path.name} now lists"] = _UNREAD
        return absent

    def _announce(self, run: OpenRun, before: Field, now: Field, joined: list[ReadyEngine]) -> None:
        staying = set(now.names)
        for engine in before.engines:
            listed = engine.listed
            if listed.checkpoint and not stamp_of(Path(listed.folder, listed.checkpoint)):
                departures.say_deleted(run, [engine.name])
            elif engine.name not in staying:
                run.notify(f"engine {engine.name!r} has left the field; its games stay in the log")
        for engine in joined:
            run.notify(f"engine {engine.name!r} joins the field")
        options = options_set(joined)
        if options:
            run.notify(options)
        departures.warn_of_new_candidate(run, now)
        for warning in now.warnings:
            self._warn_once(run, warning)

    def _warn_once(self, run: OpenRun, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            run.notify(f"warning: {text}")
