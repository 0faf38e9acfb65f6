"""What starting an engine shows, and the ways to find that out with the fewest starts."""

import asyncio
import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from tourney.engines import locate
from tourney.engines.check.engine_check import (
    CheckResult,
    ChooseOptions,
    can_become,
    check_briefly,
    check_running,
    ready_engine,
)
from tourney.engines.check.option_check import complaints
from tourney.engines.check.trial import TrialRunner
from tourney.engines.hardware import on_device, uses_device
from tourney.engines.identity.observer import Observation, Observer
from tourney.engines.spec import EngineSpec
from tourney.engines.starter import EngineStarter
from tourney.errors import StartError


@dataclass(frozen=True)
class Examination:
    observation: Observation
    check: CheckResult
    fingerprint: str
    options: Mapping[str, str]  # that it was given
    signature: str | None = None  # if its searches could show a change


class Lane:
    """Has one engine running at a time."""

    def __init__(self, starter: EngineStarter, choose_options: ChooseOptions | None) -> None:
        self._observer, self._choose = Observer(starter), choose_options
        self._shared: TrialRunner | None = None
        self._model: Examination | None = None  # of the engines that share that process
        self._harmless: set[str] = set()  # complaints of engines that then passed the full check

    async def in_full(self, specs: Sequence[EngineSpec]) -> list[Examination]:
        """They differ only in their limits, and have the same signature. One process serves all."""

        async def check_each(runner: TrialRunner) -> tuple[list[CheckResult], EngineSpec]:
            first = runner.spec
            checks = [await check_running(runner)]
            for spec in specs[1:]:
                await runner.become(replace(first, limits=spec.limits, force=spec.force))
                checks.append(await check_running(runner))
            return checks, first

        self.close()
        fingerprint = await asyncio.to_thread(locate.fingerprint, specs[0])
        seen, (checks, spec) = await self._observer.observe(specs[0], check_each, self._choose)
        # Several threads do not search alike twice, though they may seem to. Nor do two devices.
        may_vary = checks[0].threads > 1 or uses_device(specs[0])
        signature = None if may_vary else seen.signature
        return [Examination(seen, each, fingerprint, spec.options, signature) for each in checks]

    async def briefly(self, spec: EngineSpec) -> Examination:
        async def check_one(runner: TrialRunner) -> tuple[CheckResult | None, EngineSpec]:
            return await check_briefly(runner), runner.spec

        self.close()
        fingerprint = await asyncio.to_thread(locate.fingerprint, spec)
        seen, (check, given) = await self._observer.observe(spec, check_one, self._choose)
        if check is None:
            return (await self.in_full([spec]))[0]
        return Examination(seen, check, fingerprint, given.options)

    async def like(self, model: Examination, spec: EngineSpec) -> Examination:
        """For an engine that differs from `model` only in numbers, and so may share a process."""
        check, said, given = None, set[str](), on_device(spec, self._observer.device)
        if self._choose:
            given = self._choose(given, model.check.options)
        with contextlib.suppress(StartError):
            runner = await self._share(model, given)
            said = set(complaints(await runner.engine()))
            check = await check_briefly(runner, self._harmless)
        if check is None:
            (found,) = await self.in_full([spec])
            if not found.check.objections:
                self._harmless |= said
            return found
        if self._observer.loaded_more_than(model.observation):
            return await self.briefly(spec)
        return Examination(model.observation, check, model.fingerprint, given.options)

    def close(self) -> None:
        if self._shared:
            self._shared.close()
        self._shared = None
        self._observer.forget()

    async def _share(self, model: Examination, spec: EngineSpec) -> TrialRunner:
        shared = self._shared
        if shared and self._model is model and can_become(await shared.engine(), spec):
            await shared.become(spec)
            return shared
        self.close()
        shared = TrialRunner(self._observer, await ready_engine(self._observer, spec))
        self._shared, self._model = shared, model
        return shared
