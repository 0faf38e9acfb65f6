"""Engines that leave a run, and what the user is told of that."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterable

from tourney.events import RunWarning
from tourney.runner.field import Field
from tourney.runner.ranking import RankingTournament

POLL_SECONDS = 1.0


class Departures:
    """For a run that takes in no new engines: a deleted checkpoint still leaves it."""

    async def changes(self, run: RankingTournament) -> AsyncIterator[Field]:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            deleted = await asyncio.to_thread(_deleted, run)
            staying = [engine for engine in run.field.engines if engine.name not in deleted]
            if deleted and len(staying) >= 2:
                say_deleted(run, deleted)
                smaller = run.field.with_only(staying)
                warn_of_new_candidate(run, smaller)
                yield smaller

    def last_look(self, run: RankingTournament) -> None:
        for name in _deleted(run):
            run.emit(RunWarning(f"engine {name!r} is ranked, although its checkpoint was deleted"))


def _deleted(run: RankingTournament) -> list[str]:
    members = run.setup.config.members
    files = ((engine.name, members.get(engine.listed.name)) for engine in run.field.engines)
    return [name for name, m in files if m and m.file and not os.path.exists(m.file)]  # noqa: PTH110


def say_deleted(run: RankingTournament, names: Iterable[str]) -> None:
    for name in names:
        left = f"engine {name!r} has left the field, since its checkpoint was deleted"
        run.emit(RunWarning(f"{left}; its games stay in the log"))


def warn_of_new_candidate(run: RankingTournament, field: Field) -> None:
    is_gauntlet = run.setup.config.ranking.method.name == "gauntlet"
    if is_gauntlet and len(field.engines) >= 2 and field.names[0] != run.field.names[0]:
        run.emit(RunWarning(f"{field.names[0]!r} is now listed first, so it runs the gauntlet"))
