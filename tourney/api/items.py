"""Ranks any items by the caller's own noisy comparison."""

import asyncio
import inspect
import math
import random
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Generic, TypeVar

from tourney.api.results import Entry, Ranking
from tourney.ranking.certificate import Certificate
from tourney.ranking.goal import GoalError, Pair
from tourney.ranking.sorting import Sorting
from tourney.tournament.config_file import validate
from tourney.tournament.dispatch import most_behind
from tourney.tournament.errors import InputError
from tourney.tournament.question import Question
from tourney.tournament.schema import MAX_ENGINES, RatingsSection
from tourney.tournament.scoreboard import Scoreboard
from tourney.tournament.standings import final_state, tabulate

T = TypeVar("T")
Compare = Callable[[T, T], float | Awaitable[float]]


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
    contest = _Contest(list(items), concurrency, seed, settings)
    runner = asyncio.Runner()  # it makes no event loop until it is needed
    try:
        while batch := contest.next_batch():
            answers = [compare(a, b) for a, b in batch]
            waiting = any(map(inspect.isawaitable, answers))
            contest.record(runner.run(_awaited(answers)) if waiting else answers)
    finally:
        runner.close()
    return contest.ranking()


async def rank_async(
    items: Iterable[T],
    compare: Compare[T],
    *,
    concurrency: int = 1,
    seed: int = 1,
    **settings: str | float,
) -> Ranking[T]:
    """`rank`, for a caller that is already in an event loop."""
    contest = _Contest(list(items), concurrency, seed, settings)
    while batch := contest.next_batch():
        contest.record(await _awaited([compare(a, b) for a, b in batch]))
    return contest.ranking()


async def _awaited(answers: Sequence[float | Awaitable[float]]) -> list[float]:
    async def value(answer: float | Awaitable[float]) -> float:
        return await answer if inspect.isawaitable(answer) else answer

    tasks = [asyncio.create_task(value(answer)) for answer in answers]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


class _Contest(Generic[T]):
    def __init__(
        self, items: list[T], concurrency: int, seed: int, settings: dict[str, str | float]
    ) -> None:
        table = {"ranking": dict(settings), "concurrency": concurrency, "seed": seed}
        file, problems = validate(table)
        if problems:
            raise InputError(*problems.values())
        if file.ranking.max_time:
            raise InputError("max_time does not apply to rank(): use max_games")
        if len(items) > MAX_ENGINES:
            raise InputError(f"{len(items)} items, and the limit is {MAX_ENGINES}")
        self._items, self._concurrency = items, concurrency
        self._names = [str(index) for index in range(len(items))]
        self._budget = math.inf if file.ranking.max_games is None else file.ranking.max_games
        self._streams: dict[Pair, bytearray] = {}
        self._board = Scoreboard()
        self._coin = random.Random(seed)
        self._batch: list[Pair] = []  # in the order of the comparison's arguments
        try:
            self._question = Question.of(file.ranking)
            self._sorting = Sorting(
                self._question.method,
                len(items),
                self._question.goal,
                self._streams,
                names=self._names,
                seed=seed,
                games_per_round=1,
                games_left=lambda used: self._budget - used,
            )
        except GoalError as error:
            raise InputError(str(error)) from error

    def next_batch(self) -> list[tuple[T, T]]:
        wants, self._batch = self._sorting.advance(), []
        begun = Counter({want.pair: len(self._streams.get(want.pair, b"")) for want in wants})
        while len(self._batch) < min(self._concurrency, self._budget - self._board.games):
            if not (want := most_behind(wants, begun)):
                break
            begun[want.pair] += 1
            i, j = want.pair
            # A fair coin, so that a comparison that favours its first argument favours no item.
            self._batch.append((i, j) if self._coin.random() < 0.5 else (j, i))
        return [(self._items[a], self._items[b]) for a, b in self._batch]

    def record(self, scores: Sequence[object]) -> None:
        for (a, b), score in zip(self._batch, scores, strict=True):
            if score not in (0, 0.5, 1):
                raise InputError(f"compare returned {score!r}, where 1, 0.5 or 0 was expected")
            quarters = 2 * (0, 0.5, 1).index(score)
            self._board.add(self._names[a], self._names[b], quarters / 4, "compared")
            stream = self._streams.setdefault((min(a, b), max(a, b)), bytearray())
            stream.append(quarters if a < b else 4 - quarters)

    def ranking(self) -> Ranking[T]:
        finished, test = self._sorting.order is not None, self._question.method.sprt
        read = self._sorting.read if finished else {}
        certificate = Certificate(len(self._items), self._question.goal)
        for pair, stream in self._streams.items():
            certificate.add(pair, bytes(stream[: read.get(pair, 0) if finished else None]))
        summary = certificate.summary()
        sprt = test.decide(bytes(self._streams.get((0, 1), b""))) if test else None
        rows, _, _ = tabulate(self._board, self._names, RatingsSection(), summary)
        return Ranking(
            final_state(summary, sprt, finished).value,
            self._board.games,
            tuple(
                Entry(self._items[r.index], r.rank_best, r.rank_worst, r.elo, r.games, 0)
                for r in rows
            ),
            summary.settled_pairs,
            summary.total_pairs,
            sprt.decision if sprt else None,
        )
