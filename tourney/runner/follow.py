"""Lets engines join and leave a run as its config and their files change."""

import asyncio
import contextlib
import functools
import math
import os
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from tourney.admission.admit import Terms, admit
from tourney.admission.ready import Changed, Incomplete, ReadyEngine, Refusal, Unbuilt, Unfit
from tourney.config.config import Config
from tourney.config.loading import ConfigSource
from tourney.engines.identity.guard import KnownEngine, confirm
from tourney.engines.spec import EngineSpec
from tourney.engines.starter import plain_starter
from tourney.errors import InputError, StartError
from tourney.events import Emit, Notice, RunWarning
from tourney.runner import preflight
from tourney.runner.field import (
    Field,
    lost_checkpoints,
    options_set,
    refusal_of,
    say_stepped_over,
    stepped_over,
)
from tourney.runner.file_watch import ConfigWatch, FileWatch, Version, version_of
from tourney.runner.pool import Pool
from tourney.runner.ranking import RankingTournament
from tourney.runner.setup import RunOptions
from tourney.runner.task_pool import uninterrupted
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
    refusal: Refusal
    pause: float
    until: float


@dataclass(frozen=True)
class _Look:
    """What one look at the config and its files found."""

    source: ConfigSource  # the latest config with no mistake
    config: Config
    entries: dict[str, _Entry]  # of all that are listed
    changed: dict[str, set[Path]]  # engines that were playing, with their files that were touched
    doubted: list[str]  # those that play, and might now load other files
    complete: list[str]  # those that do not play, and have all their files
    mistake: InputError | None = None  # in a later config than `source`


class Follower:
    """For --follow: reads the config again and again. Only engines and ratings may change.

    An engine that changes leaves the field, and is admitted again once its files are complete.
    The tables here are by the engines' names in the config.
    """

    def __init__(self, source: ConfigSource, options: RunOptions, emit: Emit) -> None:
        self.deadline = options.until  # by the wall clock; the wait for the first engines counts
        self._options, self._emit = options, emit
        self._configs, self._files = ConfigWatch(source), FileWatch()
        self._latest: _Look
        self._terms: Terms  # once the log is open
        self._playing: dict[str, _Playing] = {}
        self._rewritten: dict[str, set[Path]] = {}  # the files whose change made an engine leave
        self._refused: dict[str, _Refused] = {}
        self._said: set[str] = set()

    async def first_config(self) -> Config:
        """Waits until two engines have all their files."""
        began, waiting = time.time(), False
        while True:
            source = self._configs.settled()
            config = self._load(source)
            self._latest = self._look_at_files(source, config)
            if config.ranking.method.sprt:
                raise InputError("--follow: an SPRT has two engines, and no other can join it")
            self.deadline = self._options.deadline(config, began)
            if len(self._latest.complete) >= 2:
                return config
            if self.deadline and time.time() >= self.deadline:
                raise InputError("the time ran out before two engines were ready to play")
            if not waiting:
                waiting = True
                self._emit(Notice("waiting until two engines are ready"))
            await asyncio.sleep(POLL_SECONDS)

    async def first_field(self, terms: Terms) -> Field:
        """A checkpoint that is refused may yet be written whole. Any other engine is a mistake."""
        self._terms = terms
        _, refusals = await self._admit()
        unbuilt = stepped_over(terms, refusals)
        can_wait = (
            isinstance(refusal, Incomplete)
            or name in unbuilt
            or (self._latest.entries[name].spec.checkpoint and not isinstance(refusal, Changed))
            for name, refusal in refusals.items()
        )
        if len(self._playing) < 2 or not all(can_wait):
            raise refusal_of(self._latest.config, refusals, len(self._playing))
        field = Field.of(self._terms, self._engines(), {})
        self._said.update(field.warnings)
        field = field.warning(*say_stepped_over(unbuilt, self._emit), *lost_checkpoints(terms))
        return replace(field, absent=self._absent(field))

    async def changes(self, run: RankingTournament) -> AsyncIterator[Field]:
        pause, sent = POLL_SECONDS, run.field
        self._terms = replace(self._terms, quiet=run.quiet)
        while True:
            await asyncio.sleep(pause)
            began = time.monotonic()
            look = await uninterrupted(asyncio.to_thread(self._look, self._colour_orders(run)))
            pause = max(POLL_SECONDS, (time.monotonic() - began) / _POLL_SHARE)
            self._apply(run, look)
            await self._confirm(run.pool, look.doubted)
            run.set_absent(self._absent(run.field))
            joined, refusals = await self._admit(run.pool)
            for name, refusal in refusals.items():
                self._warn_once(run, f"engine {name!r} could not join: {refusal.cause}")
            if joined or [engine.name for engine in self._engines()] != sent.names:
                field = await asyncio.to_thread(Field.of, self._terms, self._engines(), {})
                self._announce(run, sent, field, joined)
                sent = field
                yield field
            run.set_absent(self._absent(run.field))

    def last_look(self, run: RankingTournament) -> None:
        """So that the verdict is about the engines that the user has as the run ends."""
        self._apply(run, self._look(self._colour_orders(run)))
        for name in self._latest.doubted:
            del self._playing[name]
        run.set_absent(self._absent(run.field))

    def _load(self, source: ConfigSource) -> Config:
        config, problems = source.load(self._options.overrides, growing=True)
        if problems:
            raise InputError(*problems)
        return config

    def _colour_orders(self, run: RankingTournament) -> list[tuple[str, str]]:
        """Who has moved first against whom, or will, if colours are kept."""
        if not run.setup.config.openings.keep_colours:
            return []
        return [*combinations(run.field.names, 2), *run.log.totals.scores]

    def _apply(self, run: RankingTournament, look: _Look) -> None:
        self._latest = look
        self._rewritten |= look.changed
        for name in look.changed:
            del self._playing[name]
        if look.mistake:
            text = f"a change to the config had a mistake, and was ignored: {look.mistake}"
            self._warn_once(run, text)

    def _look(self, orders: Sequence[tuple[str, str]]) -> _Look:
        """Past a mistake, the families of the last sound config still take in new files."""
        try:
            source = self._configs.settled()
            return self._look_at_files(source, self._checked(source, orders))
        except InputError as error:
            source, config = self._latest.source, self._latest.config
            with contextlib.suppress(InputError):
                config = self._checked(source, orders)
            return replace(self._look_at_files(source, config), mistake=error)

    def _checked(self, source: ConfigSource, orders: Sequence[tuple[str, str]]) -> Config:
        config = self._load(source)
        if config.hardware != self._terms.config.hardware:
            raise InputError("max_loaded and devices can change only between runs")
        for change in preflight.colour_changes(config, self._terms.history, orders):
            raise InputError(change)
        return config

    def _look_at_files(self, source: ConfigSource, config: Config) -> _Look:
        checkpoints = {name: each.file for name, each in config.members.items() if each.file}
        entries = {
            spec.name: _Entry(spec, version_of(checkpoints[spec.name]) if spec.checkpoint else ())
            for spec in config.engines
        }
        changed, doubted, stamp_now = {}, [], functools.cache(stamp_of)
        for name, playing in self._playing.items():
            stamps = playing.known.stamps
            assert stamps
            if playing.entry != entries.get(name) or stamps.changed_file(stamp_now):
                touched = (p for p, file in stamps.loaded.items() if stamp_now(p) != file.stamp)
                changed[name] = set(map(Path, touched))
            elif stamps.may_load_others(stamp_now):
                doubted.append(name)
        staying, rewritten = self._playing.keys() - changed.keys(), self._rewritten | changed
        waiting = {name: set[Path]() for name in entries if name not in staying}
        for name, files in waiting.items():
            files.update(path for path in rewritten.get(name, ()) if stamp_now(str(path)))
            files.update([checkpoints[name]] if name in checkpoints else [])
        whole = self._files.complete(set[Path]().union(*waiting.values()))
        complete = [name for name, files in waiting.items() if files <= whole]
        return _Look(source, config, entries, changed, doubted, complete)

    async def _confirm(self, pool: Pool, doubted: list[str]) -> None:
        config = self._terms.config
        for name in doubted:
            playing = self._playing[name]
            async with pool.checking(), plain_starter(config.conditions, pool.hardware) as starter:
                try:
                    playing.known = await confirm(playing.known, starter)
                except StartError:
                    del self._playing[name]

    async def _admit(
        self, pool: Pool | None = None
    ) -> tuple[list[ReadyEngine], dict[str, Refusal]]:
        """Those that are complete, unless they were refused a short while ago."""
        now = time.monotonic()
        refused = {n: r for n, r in self._refused.items() if r.entry == self._latest.entries.get(n)}
        due = [
            name
            for name in self._latest.complete
            if name not in refused or refused[name].until <= now
        ]
        terms = self._terms = replace(self._terms, config=self._latest.config)
        specs = [self._latest.entries[name].spec for name in due]
        joined, refusals, results = [], {}, {}
        if specs:
            async with pool.checking() if pool else contextlib.nullcontext():
                results = await admit(specs, terms, self._emit)
        for name, result in results.items():
            entry, earlier = self._latest.entries[name], refused.pop(name, None)
            if isinstance(result, ReadyEngine):
                self._playing[name] = _Playing(entry, result, result.known)
                self._rewritten.pop(name, None)
                joined.append(result)
            else:
                pause = min(2 * earlier.pause, _LONGEST_RETRY) if earlier else _FIRST_RETRY
                if entry.spec.source and isinstance(result, Unbuilt | Unfit):
                    pause = math.inf  # a commit stays as it is, and each try would stop the games
                refused[name] = _Refused(entry, result, pause, time.monotonic() + pause)
                refusals[name] = result
        self._refused = refused
        if joined:
            self._terms = replace(terms, history=terms.history.with_engines(joined))
        return joined, refusals

    def _engines(self) -> list[ReadyEngine]:
        return [
            self._playing[name].engine for name in self._latest.entries if name in self._playing
        ]

    def _absent(self, ranked: Field) -> Mapping[str, str]:
        """Wherever the field that is being ranked differs from what the user has."""
        in_field = {engine.listed.name: engine.name for engine in ranked.engines}
        absent = {name: _LEFT for name in in_field if name not in self._latest.entries}
        entries = self._latest.entries
        refusals = {n: r.refusal for n, r in self._refused.items() if r.entry == entries.get(n)}
        unbuilt = stepped_over(self._terms, refusals)
        for name in (each for each in entries if each not in unbuilt):
            playing = self._playing.get(name)
            if name in refusals:
                absent[name] = refusals[name].cause.partition("\n")[0]
            elif not playing and name not in self._latest.complete:
                absent[name] = _INCOMPLETE
            elif not playing or playing.engine.name != in_field.get(name):
                absent[name] = _UNCHECKED
        if self._configs.differs_from(self._latest.source):
            absent[f"what {self._latest.source.path.name} now lists"] = _UNREAD
        return absent

    def _announce(
        self, run: RankingTournament, before: Field, now: Field, joined: list[ReadyEngine]
    ) -> None:
        staying = set(now.names)
        for engine in before.engines:
            listed = engine.listed
            if listed.checkpoint and not stamp_of(Path(listed.folder, listed.checkpoint)):
                _say_deleted(run, engine.name)
            elif engine.name not in staying:
                left = f"engine {engine.name!r} has left the field; its games stay in the log"
                run.emit(Notice(left))
        for engine in joined:
            run.emit(Notice(f"engine {engine.name!r} joins the field"))
        options = options_set(joined)
        if options:
            run.emit(Notice(options))
        _warn_of_new_candidate(run, now)
        for warning in now.warnings:
            self._warn_once(run, warning)

    def _warn_once(self, run: RankingTournament, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            run.emit(RunWarning(text))


class Departures:
    """For a run that takes in no new engines: a deleted checkpoint still leaves it."""

    async def changes(self, run: RankingTournament) -> AsyncIterator[Field]:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            deleted = await asyncio.to_thread(_deleted, run)
            staying = [engine for engine in run.field.engines if engine.name not in deleted]
            if deleted and len(staying) >= 2:
                for name in deleted:
                    _say_deleted(run, name)
                smaller = replace(run.field, engines=tuple(staying))
                _warn_of_new_candidate(run, smaller)
                yield smaller

    def last_look(self, run: RankingTournament) -> None:
        for name in _deleted(run):
            run.emit(RunWarning(f"engine {name!r} is ranked, although its checkpoint was deleted"))


def _deleted(run: RankingTournament) -> list[str]:
    members = run.setup.config.members
    files = ((engine.name, members.get(engine.listed.name)) for engine in run.field.engines)
    return [name for name, m in files if m and m.file and not os.path.exists(m.file)]  # noqa: PTH110


def _say_deleted(run: RankingTournament, name: str) -> None:
    left = f"engine {name!r} has left the field, since its checkpoint was deleted"
    run.emit(RunWarning(f"{left}; its games stay in the log"))


def _warn_of_new_candidate(run: RankingTournament, field: Field) -> None:
    is_gauntlet = run.setup.config.ranking.method.sorter.has_candidate
    if is_gauntlet and len(field.engines) >= 2 and field.names[0] != run.field.names[0]:
        run.emit(RunWarning(f"{field.names[0]!r} is now listed first, so it runs the gauntlet"))
