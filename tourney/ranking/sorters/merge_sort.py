"""Merge sort over noisy comparisons, shared by `pac` and `mallows-mpr`."""

from collections import deque

from tourney.ranking.sorters.comparisons import Comparisons, Stop


async def merge_sort(comparisons: Comparisons, items: list[int], stop: Stop) -> list[int]:
    """Sort, strongest first, comparing each pair afresh until `stop` fires."""
    if len(items) < 2:
        return items
    halves = items[: len(items) // 2], items[len(items) // 2 :]
    left, right = map(
        deque, await comparisons.gather(merge_sort(comparisons, half, stop) for half in halves)
    )
    merged = []
    while left and right:
        score = await comparisons.compare(left[0], right[0], stop)
        merged.append((left if score.s > 0 else right).popleft())
    return [*merged, *left, *right]
