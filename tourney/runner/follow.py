"""Lets engines join and leave a run as its config and the files of its families change."""

import asyncio
import time
from collections.abc import AsyncIterator, Container, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

from tourney.config.config import Config
from tourney.config.loading import ConfigSource
from tourney.engines import locate
from tourney.engines.check.engine_check import CheckResult
from tourney.engines.spec import EngineSpec
from tourney.errors import InputError, TourneyError
from tourney.runner import field, identity, preflight, snapshots
from tourney.runner.deleted_networks import deleted_network
from tourney.runner.departures import say_left, warn_of_new_candidate
from tourney.runner.file_watch import FileWatch, Version, version_of
from tourney.runner.open_run import OpenRun, RunOptions
from tourney.runner.ranking_jobs import FieldChange

POLL_SECONDS = 1.0
_POLL_SHARE = 0.02  # of the run's time, at most
_RETRY_SECONDS = 60.0  # before an engine that failed its check is tried again


@dataclass(frozen=True)
class _Entry:
    """An engine as one reading of the config found it."""

    spec: EngineSpec  # before any snapshot
    version: Version  # of its checkpoint, if it has one


@dataclass(frozen=True)
class _Admitted:
    spec: EngineSpec  # as it plays
    check: CheckResult
    fingerprint: str


class FieldWatcher:
    """Reads the config again and again. Only engines and ratings are taken from later readings."""

    def __init__(self, source: ConfigSource, options: RunOptions) -> None:
        self.deadline = options.until  # by the wall clock; the wait for the first engines counts
        self._source, self._options = source, options
        self._watch = FileWatch()
        self._config_version = version_of(source.path)
        self._joined_as: dict[str, _Entry] = {}
        self._refused: dict[str, tuple[_Entry, float]] = {}  # and until when
        self._said: set[str] = set()

    async def first_field(self) -> Config:
        """Waits until two engines are ready."""
        began, waiting = time.time(), False
        while True:
            config, self._joined_as = self._complete_engines(self._load(), ())
            if config.ranking.method.sprt:
                raise InputError("--follow: an SPRT has two engines, and no other can join it")
            ends = self._options.until, config.max_time and began + config.max_time
            self.deadline = min(filter(None, ends), default=None)
            if len(config.engines) >= 2:
                return config
            if self.deadline and time.time() >= self.deadline:
                raise InputError("the time ran out before two engines were ready to play")
            if not waiting:
                waiting = True
                self._options.notify("waiting until two engines are ready")
            await asyncio.sleep(POLL_SECONDS)

    async def changes(self, run: OpenRun) -> AsyncIterator[FieldChange]:
        playing = {
            spec.name: _Admitted(spec, run.checks[spec.name], run.inputs.fingerprints[spec.name])
            for spec in run.config.engines
        }
        pause = POLL_SECONDS
        while True:
            await asyncio.sleep(pause)
            began = time.monotonic()
            reading = await asyncio.to_thread(self._reread_config, run, playing.keys())
            pause = max(POLL_SECONDS, (time.monotonic() - began) / _POLL_SHARE)
            if reading is None:
                continue
            (wanted, entries), before, playing = reading, playing, {}
            for name, entry in entries.items():
                if admitted := before.get(name) or await self._admit(run, wanted, entry):
                    playing[name] = admitted
                    self._warn_if_edited(run, entry.spec)
            say_left(run, (name for name in before if name not in playing))
            if playing.keys() != before.keys():
                warn_of_new_candidate(run, [engine.spec for engine in playing.values()])
                yield (change := _change(run, wanted, playing))
                for warning in await asyncio.to_thread(list, snapshots.mixed_builds(change.config)):
                    self._warn_once(run, warning)

    def _load(self) -> Config:
        config, problems = self._source.load(self._options.overrides, growing=True)
        if problems:
            raise InputError(*problems)
        return config

    def _reread_config(
        self, run: OpenRun, playing: Container[str]
    ) -> tuple[Config, dict[str, _Entry]] | None:
        """None while the config is being saved, or has a mistake."""
        version, self._config_version = self._config_version, version_of(self._source.path)
        if version != self._config_version:
            return None
        try:
            config = self._load()
            if not run.config.openings.swap:
                running = combinations((spec.name for spec in run.config.engines), 2)
                for change in identity.colour_changes(config, (*running, *run.log.totals.scores)):
                    raise InputError(change)
        except InputError as error:
            self._warn_once(run, f"a change to the config had a mistake, and was ignored: {error}")
            return None
        return (
            self._complete_engines(config, playing)
            if version == version_of(self._source.path)
            else None
        )

    def _complete_engines(
        self, config: Config, playing: Container[str]
    ) -> tuple[Config, dict[str, _Entry]]:
        """The engines whose checkpoints are complete. One that is written again has to rejoin."""
        entries, unproven = {}, {}
        for spec in config.engines:
            file = (member := config.members.get(spec.name)) and member.file
            entries[spec.name] = entry = _Entry(spec, version_of(file) if file else ())
            known = spec.name in playing and entry.version == self._joined_as[spec.name].version
            if file and not known:
                unproven[spec.name] = file
        complete = self._watch.complete(set(unproven.values()))
        for name, file in unproven.items():
            if file not in complete:
                del entries[name]
        return field.with_engines(config, [entry.spec for entry in entries.values()]), entries

    async def _admit(self, run: OpenRun, wanted: Config, entry: _Entry) -> _Admitted | None:
        name = entry.spec.name
        refused, until = self._refused.get(name, (None, 0.0))
        if entry == refused and time.monotonic() < until:
            return None
        try:
            alone = replace(run.config, engines=(entry.spec,), snapshots=wanted.snapshots)
            alone, fingerprint = await asyncio.to_thread(_resolve_joining, run, alone)
            checks = await preflight.try_engines(alone, run.notify)
        except TourneyError as error:
            self._refused[name] = entry, time.monotonic() + _RETRY_SECONDS
            self._warn_once(run, f"engine {name!r} could not join: {error}")
            return None
        self._joined_as[name] = entry
        run.notify(f"engine {name!r} joins the field")
        for warning in preflight.engine_warnings(checks[name]):
            self._warn_once(run, f"engine {name!r} {warning}")
        return _Admitted(preflight.admitted(alone, checks).engines[0], checks[name], fingerprint)

    def _warn_if_edited(self, run: OpenRun, spec: EngineSpec) -> None:
        if spec != self._joined_as[spec.name].spec:
            self._warn_once(
                run,
                f"engine {spec.name!r} has changed in the config, and plays on as it was. Give the "
                "changed engine a new name to rank it",
            )

    def _warn_once(self, run: OpenRun, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            run.notify(f"warning: {text}")


def _resolve_joining(run: OpenRun, alone: Config) -> tuple[Config, str]:
    """With its fingerprint. Raises InputError if another engine has played under its name."""
    spec = field.from_snapshot(alone, alone.engines[0], run.log, run.notify)
    if deleted := deleted_network(spec, run.log):
        raise InputError(f"{deleted} has been deleted")
    fingerprint = locate.fingerprint(spec)
    inputs = replace(run.inputs, fingerprints={spec.name: fingerprint})
    return identity.continue_log(replace(alone, engines=(spec,)), inputs, run.log), fingerprint


def _change(run: OpenRun, wanted: Config, playing: Mapping[str, _Admitted]) -> FieldChange:
    config = replace(
        run.config,
        members=wanted.members,
        snapshots=wanted.snapshots,
        ratings=wanted.ratings,
        engines_as_written=wanted.engines_as_written,
    )
    fingerprints = {name: engine.fingerprint for name, engine in playing.items()}
    return FieldChange(
        field.with_engines(config, [engine.spec for engine in playing.values()]),
        replace(run.inputs, fingerprints=fingerprints),
        {name: engine.check for name, engine in playing.items()},
    )
