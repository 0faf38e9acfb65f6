"""Engines that leave a run, and what the user is told of that."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterable, Sequence

from tourney.config.config import Config
from tourney.engines.spec import EngineSpec
from tourney.runner import field
from tourney.runner.open_run import OpenRun
from tourney.runner.ranking_jobs import FieldChange

POLL_SECONDS = 1.0


async def departures(run: OpenRun) -> AsyncIterator[FieldChange]:
    """For a run that takes in no new engines: a deleted checkpoint still leaves it."""
    while True:
        await asyncio.sleep(POLL_SECONDS)
        config = run.config
        deleted = await asyncio.to_thread(_deleted, config)
        specs = [spec for spec in config.engines if spec.name not in deleted]
        if deleted and len(specs) >= 2:
            say_left(run, deleted)
            warn_of_new_candidate(run, specs)
            yield FieldChange(field.with_engines(config, specs), run.inputs, run.checks)


def _deleted(config: Config) -> list[str]:
    files = ((spec.name, config.members.get(spec.name)) for spec in config.engines)
    return [name for name, m in files if m and m.file and not os.path.exists(m.file)]  # noqa: PTH110


def say_left(run: OpenRun, names: Iterable[str]) -> None:
    for name in names:
        run.notify(f"engine {name!r} has left the field; its games stay in the log")


def warn_of_new_candidate(run: OpenRun, specs: Sequence[EngineSpec]) -> None:
    is_gauntlet = run.config.ranking.method.name == "gauntlet"
    if is_gauntlet and len(specs) >= 2 and specs[0].name != run.config.engines[0].name:
        run.notify(f"warning: {specs[0].name!r} is now listed first, so it runs the gauntlet")
