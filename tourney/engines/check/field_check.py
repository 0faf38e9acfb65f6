"""Checks all the engines of a tournament, several at a time."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from tourney import system
from tourney.engines.check.engine_check import BriefCheck, CheckResult, check_engine
from tourney.engines.conditions import Conditions
from tourney.engines.pool import EnginePool
from tourney.engines.process.stopwatch import FINE_TICK
from tourney.engines.spec import EngineSpec
from tourney.errors import StartError

LARGE_FIELD = 50
FULL_CHECKS = 8  # of each program and kind of limit in a large field
_AT_ONCE = 8
_QUIET_FIELD = 8  # with no more engines than this, no progress is reported
_PROGRESS_INTERVAL = 3.0  # seconds


async def check_field(
    specs: Sequence[EngineSpec], conditions: Conditions, notify: Callable[[str], None]
) -> dict[str, CheckResult | StartError]:
    """By name. Engines that differ in nothing but their names are checked once."""
    kinds = {spec.name: repr(replace(spec, name="", force=False)) for spec in specs}
    distinct = {kinds[spec.name]: spec for spec in specs}
    results: dict[str, CheckResult | StartError] = {}
    full, brief = _split(list(distinct.values()))
    suspect: set[object] = set()  # programs of which a full check found a fault
    pool = EnginePool(conditions, tick=FINE_TICK)
    reported = time.monotonic()

    async def work_through(queue: Iterator[EngineSpec], brief_check: BriefCheck | None) -> None:
        nonlocal reported
        for spec in queue:
            try:
                if brief_check and _program(spec) not in suspect:
                    result = await brief_check.check(spec)
                else:
                    result = await check_engine(pool, spec)
                results[kinds[spec.name]] = result
                if not result.is_ordinary and not brief_check:
                    suspect.add(_program(spec))
            except StartError as error:
                results[kinds[spec.name]] = error
            if len(distinct) > _QUIET_FIELD and time.monotonic() - reported > _PROGRESS_INTERVAL:
                reported = time.monotonic()
                notify(f"checked {len(results):,} of {len(distinct):,} engines")

    brief_checks = [BriefCheck(pool) for _ in range(min(_AT_ONCE, system.core_count()))]
    try:
        async with asyncio.TaskGroup() as group:
            queue = iter(full)
            for _ in brief_checks:
                group.create_task(work_through(queue, None))
        async with asyncio.TaskGroup() as group:
            queue = iter(brief)
            for brief_check in brief_checks:
                group.create_task(work_through(queue, brief_check))
    finally:
        for brief_check in brief_checks:
            brief_check.close()
        await pool.close()
    return {name: results[kind] for name, kind in kinds.items()}


def _program(spec: EngineSpec) -> object:
    return spec.command, spec.protocol, spec.limits.kinds


def _split(specs: list[EngineSpec]) -> tuple[list[EngineSpec], list[EngineSpec]]:
    """Those that get the full check, from across each program's engines, and the others."""
    if len(specs) <= LARGE_FIELD:
        return specs, []
    by_program = defaultdict(list)
    for spec in specs:
        by_program[_program(spec)].append(spec)
    full: list[EngineSpec] = []
    brief: list[EngineSpec] = []
    for group in by_program.values():
        step = math.ceil(len(group) / FULL_CHECKS)
        full += group[::step]
        brief += (spec for index, spec in enumerate(group) if index % step)
    return full, brief
