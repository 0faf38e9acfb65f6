"""Ranks any items by the caller's own noisy comparison."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from tourney.api.item_tournament import Call, ItemTournament
from tourney.api.results import Ranking
from tourney.errors import InputError
from tourney.runner.task_pool import TaskPool

T = TypeVar("T")
Answer = float | Awaitable[float]
Compare = Callable[[T, T], Answer]


def rank(
    items: Iterable[T],
    compare: Compare[T],
    *,
    concurrency: int = 1,
    seed: int = 1,
    **settings: str | float,
) -> Ranking[T]:
    """Compares items until their order is certified, or `max_games` comparisons are spent.

    `compare(a, b)` makes one fresh, independent comparison and returns a's score: 1 or True, 0.5,
    or 0 or False. If it is async, up to `concurrency` calls run at once. `settings` are the keys of
    `[ranking]`.
    """
    tournament = ItemTournament(list(items), concurrency, seed, settings)
    while call := tournament.begin():
        answer = compare(*tournament.arguments(call))
        if inspect.isawaitable(answer):
            _refuse_running_loop()
            return asyncio.run(_overlap(tournament, compare, {call: answer}))
        tournament.record(call, answer)
    return tournament.ranking()


async def rank_async(
    items: Iterable[T],
    compare: Compare[T],
    *,
    concurrency: int = 1,
    seed: int = 1,
    **settings: str | float,
) -> Ranking[T]:
    """`rank`, for a caller that is already in an event loop."""
    return await _overlap(ItemTournament(list(items), concurrency, seed, settings), compare, {})


async def _overlap(
    tournament: ItemTournament[T], compare: Compare[T], begun: dict[Call, Awaitable[float]]
) -> Ranking[T]:
    async def ask(call: Call) -> tuple[Call, float]:
        answer = begun.pop(call, None) or compare(*tournament.arguments(call))
        return call, await answer if inspect.isawaitable(answer) else answer

    answered = asyncio.Event()
    pool: TaskPool[tuple[Call, float]] = TaskPool(tournament.concurrency, answered.set)
    try:
        for first in list(begun):
            await pool.spawn(ask(first))
        while True:
            while pool.free and (call := tournament.begin()):
                await pool.spawn(ask(call))
            if pool.idle or tournament.finished:
                return tournament.ranking()
            await answered.wait()
            answered.clear()
            for call, answer in pool.results():
                tournament.record(call, answer)
    finally:
        await pool.cancel()


def _refuse_running_loop() -> None:
    """We cannot run an event loop from inside another, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return
    raise InputError("an event loop is already running here: await tourney.rank_async() instead")
