"""Lets engines join and leave a run as its config and the files of its families change."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import replace

from tourney.config.config import Config
from tourney.config.loading import ConfigSource
from tourney.engines import locate
from tourney.engines.check.engine_check import CheckResult
from tourney.engines.spec import EngineSpec
from tourney.errors import InputError, TourneyError
from tourney.runner import field, identity, preflight
from tourney.runner.file_watch import FileWatch, Version, version_of
from tourney.runner.open_run import OpenRun, Options
from tourney.runner.ranking_jobs import FieldChange

POLL_SECONDS = 1.0
_POLL_SHARE = 0.02  # of the run's time, at most
_RETRY_SECONDS = 60.0  # before an engine that failed its check is tried again


async def departures(run: OpenRun) -> AsyncIterator[FieldChange]:
    """For a run that takes in no new engines: a deleted checkpoint still leaves it."""
    while True:
        await asyncio.sleep(POLL_SECONDS)
        config = run.config
        deleted = await asyncio.to_thread(_deleted, config)
        specs = [spec for spec in config.engines if spec.name not in deleted]
        if deleted and len(specs) >= 2:
            _say_left(run, deleted)
            yield FieldChange(field.with_engines(config, specs), run.inputs, run.checks)


def _deleted(config: Config) -> list[str]:
    files = ((spec.name, config.members.get(spec.name)) for spec in config.engines)
    return [name for name, m in files if m and m.file and not os.path.exists(m.file)]  # noqa: PTH110


def _say_left(run: OpenRun, names: Iterable[str]) -> None:
    for name in names:
        run.notify(f"engine {name!r} has left the field; its games stay in the log")


class Follower:
    """Reads the config again and again. Only its engines are taken from the later readings."""

    def __init__(self, source: ConfigSource, options: Options) -> None:
        self._source, self._options = source, options
        self._watch = FileWatch()
        self._config_version = version_of(source.path)
        self._admitted: dict[str, EngineSpec] = {}  # as the config has them, before any snapshot
        self._refused: dict[str, tuple[tuple[EngineSpec, Version], float]] = {}  # and until when
        self._said: set[str] = set()
        self.deadline = options.until  # by the wall clock; the wait for the first engines counts

    async def first_field(self) -> Config:
        """Waits until two engines are ready."""
        began, waiting = time.time(), False
        while True:
            config = self._with_complete_files(self._load())
            if config.ranking.method.sprt:
                raise InputError("--follow: an SPRT has two engines, and no other can join it")
            ends = self._options.until, config.max_time and began + config.max_time
            self.deadline = min(filter(None, ends), default=None)
            if len(config.engines) >= 2:
                self._admitted = {spec.name: spec for spec in config.engines}
                return config
            if self.deadline and time.time() >= self.deadline:
                raise InputError(
                    "the time ran out before two engines were ready; nothing was played"
                )
            if not waiting:
                waiting = True
                self._options.notify("waiting until two engines are ready")
            await asyncio.sleep(POLL_SECONDS)

    async def changes(self, run: OpenRun) -> AsyncIterator[FieldChange]:
        playing = {spec.name: spec for spec in run.config.engines}
        checks, fingerprints = dict(run.checks), dict(run.inputs.fingerprints)
        pause = POLL_SECONDS
        while True:
            await asyncio.sleep(pause)
            began = time.monotonic()
            wanted = await asyncio.to_thread(self._read, run, set(playing))
            pause = max(POLL_SECONDS, (time.monotonic() - began) / _POLL_SHARE)
            if wanted is None:
                continue
            before = playing
            playing = {}
            for spec in wanted.engines:
                if spec.name in before:
                    playing[spec.name] = before[spec.name]
                    self._note_edit(run, spec)
                elif joined := await self._admit(run, wanted, spec):
                    playing[spec.name], checks[spec.name], fingerprints[spec.name] = joined
                    run.notify(f"engine {spec.name!r} joins the field")
            _say_left(run, (name for name in before if name not in playing))
            if playing.keys() != before.keys():
                config = replace(run.config, members=wanted.members, ratings=wanted.ratings)
                yield FieldChange(
                    field.with_engines(config, list(playing.values())),
                    replace(run.inputs, fingerprints=dict(fingerprints)),
                    {name: checks[name] for name in playing},
                )

    def _load(self) -> Config:
        config, problems = self._source.load(self._options.overrides, growing=True)
        if problems:
            raise InputError(*problems)
        return config

    def _read(self, run: OpenRun, playing: set[str]) -> Config | None:
        """None while the config is being saved, or has a mistake."""
        version, self._config_version = self._config_version, version_of(self._source.path)
        if version != self._config_version:
            return None
        try:
            config = self._load()
        except InputError as error:
            self._warn_once(run, f"the field stays as it is until the config is fixed: {error}")
            return None
        if version != version_of(self._source.path):
            return None
        return self._with_complete_files(config, playing)

    def _with_complete_files(self, config: Config, playing: Iterable[str] = ()) -> Config:
        files = {name: member.file for name, member in config.members.items() if member.file}
        for name in playing:
            files.pop(name, None)
        complete = self._watch.complete(set(files.values()))
        specs = [s for s in config.engines if s.name not in files or files[s.name] in complete]
        return field.with_engines(config, specs)

    async def _admit(
        self, run: OpenRun, wanted: Config, spec: EngineSpec
    ) -> tuple[EngineSpec, CheckResult, str] | None:
        """The engine as it will play, its check and its fingerprint; or None if it may not."""
        member = wanted.members.get(spec.name)
        attempt = spec, version_of(member.file) if member and member.file else ()
        refused, until = self._refused.get(spec.name, (None, 0.0))
        if attempt == refused and time.monotonic() < until:
            return None
        try:
            alone = replace(run.config, engines=(spec,), snapshots=wanted.snapshots)
            alone, fingerprints = await asyncio.to_thread(_identified, run, alone)
            checks = await preflight.try_engines(alone, run.notify)
        except TourneyError as error:
            self._refused[spec.name] = attempt, time.monotonic() + _RETRY_SECONDS
            self._warn_once(run, f"engine {spec.name!r} cannot join, and is left out: {error}")
            return None
        self._admitted[spec.name] = spec
        for warning in preflight.engine_warnings(checks[spec.name]):
            self._warn_once(run, f"engine {spec.name!r} {warning}")
        return (
            preflight.admitted(alone, checks).engines[0],
            checks[spec.name],
            fingerprints[spec.name],
        )

    def _note_edit(self, run: OpenRun, spec: EngineSpec) -> None:
        if spec != self._admitted.get(spec.name):
            self._warn_once(
                run,
                f"engine {spec.name!r} has changed in the config, and plays on as it was. Give the "
                "changed engine a new name to rank it",
            )

    def _warn_once(self, run: OpenRun, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            run.notify(f"warning: {text}")


def _identified(run: OpenRun, alone: Config) -> tuple[Config, Mapping[str, str]]:
    """Raises InputError if another engine has played under this one's name."""
    (spec,) = alone.engines
    spec = field.from_snapshot(alone, spec, run.log, run.notify)
    inputs = replace(run.inputs, fingerprints={spec.name: locate.fingerprint(spec)})
    return identity.continue_log(
        replace(alone, engines=(spec,)), inputs, run.log
    ), inputs.fingerprints
