"""The XBoard commands for a limit and for the clocks."""

import math

from tourney.engines.limits import Clock, Limits

_NO_TIME_LIMIT = 3600  # seconds a move


def limit_commands(limits: Limits) -> list[str]:
    """Many engines read only whole seconds here. `time` gives the exact clock before each move."""
    if control := limits.tc:
        minutes, seconds = divmod(math.ceil(control.base or control.increment), 60)
        base = f"{minutes}:{seconds:02}" if seconds else f"{minutes}"
        commands = [f"level {control.moves} {base} {control.increment:.10g}"]
    elif limits.movetime and limits.movetime % 1:
        minutes, seconds = divmod(math.ceil(limits.movetime), 60)
        commands = [f"level 1 {minutes}:{seconds:02} 0"]  # a time control of one move
    elif limits.nodes and not limits.movetime:
        commands = [f"nps {limits.nodes}", "st 1"]
    else:
        commands = [f"st {limits.movetime or _NO_TIME_LIMIT:.0f}"]
    return commands + [f"sd {limits.depth}"] * bool(limits.depth)


def clock_commands(own: Clock, other: Clock) -> list[str]:
    limits = own.limits
    if limits.tc:
        seconds = own.left, (other if other.limits.tc else own).left
    else:
        seconds = (limits.movetime or (1 if limits.nodes else _NO_TIME_LIMIT),) * 2
    time, otim = (max(1, math.floor(100 * each + 1e-6)) for each in seconds)
    return [f"time {time}", f"otim {otim}"]
