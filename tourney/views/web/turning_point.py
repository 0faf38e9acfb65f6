"""The move at which a game turned, by the engines' own scores."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from tourney.games.rules import Side

_LEAST_GAIN = 0.05  # of the expected points, in a game that was won
_LEAST_RECOVERY = 0.2  # in a draw

# For each ply: who moved, and the first side's expected points by the mover's score, if any.
Estimates = Sequence[tuple[Side, float | None]]


def turning_point(estimates: Estimates, winner: Side | None) -> int | None:
    """The place in `estimates` of the move that cost its side most, for good.

    In a draw that is the move that gave up an advantage. Engines scale their scores differently,
    so a score is compared only with the same engine's.
    """
    if winner is None:
        recoveries = [_largest_gain(estimates, side, judge, 0.5) for side in Side for judge in Side]
        gain, ply = max(recoveries)
        return ply if gain >= _LEAST_RECOVERY else None
    for judge in (winner, winner.other):
        gain, ply = _largest_gain(estimates, winner, judge, 1.0)
        if gain >= _LEAST_GAIN:
            return ply
    return None


def _largest_gain(estimates: Estimates, side: Side, judge: Side, cap: float) -> tuple[float, int]:
    """The most that `side` gained and kept between two of `judge`'s scores, and on which move."""
    scored = [
        (ply, min(cap, 1 - points if side else points))
        for ply, (mover, points) in enumerate(estimates)
        if mover is judge and points is not None
    ]
    kept = list(accumulate((points for _, points in reversed(scored)), min))[::-1]
    gains = [
        (after - before, ply - 1 if judge is side else earlier)
        for ((earlier, before), (ply, _)), after in zip(pairwise(scored), kept[1:], strict=True)
    ]
    return max(gains, default=(0.0, 0))
