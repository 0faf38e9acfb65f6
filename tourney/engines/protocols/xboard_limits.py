"""The XBoard commands for a limit and for the clocks.

Many engines read only whole seconds in `level` and `st`. Under `WholeSecondLimits`:

- The fraction of the increment is left out of `level`. The clock that the engine is shown includes
  what that fraction will add in the coming moves, so it plans as if it had read the fraction.
- A time for each move is rounded up, and the engine is told to move when the true time is over.
"""

import math

from tourney.engines.limits import Clock, Limits, WholeSecondLimits

_NO_TIME_LIMIT = 3600  # seconds a move
_MOVES_AHEAD = 30  # over about which engines spread their clock
_MOST_SHOWN = 8  # times the true clock, so that an engine's usual share of it is still there
_TIME_TO_OBEY = 0.1  # seconds from `?` to the move


def limit_commands(limits: Limits) -> list[str]:
    """`time` gives the exact clock before each move."""
    if control := limits.tc:
        clock = Clock(limits, increment_first=False)
        # With a number of moves, the engine would add what it is shown here to every period.
        seconds = control.base if control.moves and control.base else _shown(clock, limits)
        minutes, seconds = divmod(math.ceil(seconds), 60)
        base = f"{minutes}:{seconds:02}" if seconds else f"{minutes}"
        whole = isinstance(limits, WholeSecondLimits)
        increment = math.floor(control.increment) if whole else control.increment
        commands = [f"level {control.moves} {base} {increment:.10g}"]
    elif limits.movetime and _is_one_move_control(limits):
        minutes, seconds = divmod(math.ceil(limits.movetime), 60)
        commands = [f"level 1 {minutes}:{seconds:02} 0"]
    elif limits.nodes and not limits.movetime:
        commands = [f"nps {limits.nodes}", "st 1"]
    else:
        commands = [f"st {math.ceil(limits.movetime or _NO_TIME_LIMIT)}"]
    return commands + [f"sd {limits.depth}"] * bool(limits.depth)


def clock_commands(own: Clock, other: Clock) -> list[str]:
    limits = own.limits
    if limits.tc:
        seconds = _shown(own, limits), _shown(other if other.limits.tc else own, limits)
    elif _is_one_move_control(limits) or not (limits.movetime or limits.nodes):
        seconds = (limits.movetime or _NO_TIME_LIMIT,) * 2
    else:
        return []  # Sjaak II would forget `st`, and plan a whole game in this time
    time, otim = (max(1, math.floor(100 * each + 1e-6)) for each in seconds)
    return [f"time {time}", f"otim {otim}"]


def move_now_after(clock: Clock) -> float | None:
    """The seconds after which to send `?`, if the engine may think that it has longer."""
    limits = clock.limits
    if not isinstance(limits, WholeSecondLimits):
        return None
    if limits.movetime:
        latest = min(limits.movetime, clock.allowance() - _TIME_TO_OBEY)
        return max(latest, limits.movetime / 2)
    return max(0.0, clock.left) * 0.75 if limits.tc else None


def _is_one_move_control(limits: Limits) -> bool:
    """`st` has no room for a fraction, but `time` has."""
    return (limits.movetime or 0) % 1 > 0 and not isinstance(limits, WholeSecondLimits)


def _shown(clock: Clock, reader: Limits) -> float:
    """The seconds on a clock, for an engine with the limits `reader`."""
    if not isinstance(reader, WholeSecondLimits):
        return clock.left
    moves = min(_MOVES_AHEAD, clock.moves_to_go - 1) if clock.moves_to_go else _MOVES_AHEAD
    return min(clock.left + moves * (clock.control.increment % 1), _MOST_SHOWN * clock.left)
