"""Play one pair until its sequential test decides."""

from tourney.ranking.sorters.streams import StreamReader
from tourney.ranking.sprt import Sprt, SprtTracker


async def sprt(reader: StreamReader, test: Sprt) -> list[int]:
    """The candidate, item 0, comes first if the test accepts H1."""
    tracker = SprtTracker(test)

    def rule(chunk: bytes) -> int | None:
        before = tracker.state.rounds
        state = tracker.add(chunk)
        return state.rounds - before if state.decision else None

    await reader.scan((0, 1), rule, lambda: 4 + tracker.state.rounds // 64)
    return [0, 1] if tracker.state.decision == "H1" else [1, 0]
