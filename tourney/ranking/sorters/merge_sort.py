"""Merge sort over noisy comparisons, shared by `pac` and `mallows-mpr`."""

from collections import deque

from tourney.ranking.sorters.comparisons import Comparisons, StoppingRule


async def merge_sort(comparisons: Comparisons, engines: list[int], stop: StoppingRule) -> list[int]:
    """Sort, strongest first, comparing each pair afresh until `stop` fires."""
    if len(engines) < 2:
        return engines
    halves = engines[: len(engines) // 2], engines[len(engines) // 2 :]
    left, right = map(
        deque, await comparisons.gather(merge_sort(comparisons, half, stop) for half in halves)
    )
    merged = []
    while left and right:
        score = await comparisons.compare(left[0], right[0], stop)
        merged.append((left if score.s > 0 else right).popleft())
    return [*merged, *left, *right]
