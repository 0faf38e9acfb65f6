"""How long an engine may think, and the clock that holds it to that."""

import re
from dataclasses import dataclass, fields

_MOVES_LEFT = 40
_NUMBER = r"(?:\d{1,9}(?:\.\d{0,9})?|\.\d{1,9})"
_TIME_CONTROL = re.compile(
    rf"(?:(?P<moves>\d{{1,4}})/)?(?:(?P<minutes>\d{{1,6}}):)?(?P<base>{_NUMBER})s?"
    rf"(?:\+(?P<increment>{_NUMBER})s?)?",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class TimeControl:
    base: float
    increment: float = 0.0
    moves: int = 0  # the base is given again after this many moves; 0 for never

    @classmethod
    def parse(cls, text: str) -> "TimeControl":
        found = _TIME_CONTROL.fullmatch(re.sub(r"\s*([+/:])\s*", r"\1", text.strip()))
        if not found:
            raise ValueError(
                f'{text!r} is not a time control: write seconds as "10+0.1", "40/60" or "2:30+1"'
            )
        base = 60 * int(found["minutes"] or 0) + float(found["base"])
        control = cls(base, float(found["increment"] or 0), int(found["moves"] or 0))
        if not control.base and not control.increment:
            raise ValueError(f"{text!r} leaves no time to think")
        return control

    def __str__(self) -> str:
        period = f"{self.moves}/" if self.moves else ""
        increment = f"+{self.increment:.10g}" if self.increment else ""
        return f"{period}{self.base:.10g}{increment}"


@dataclass(frozen=True, slots=True)
class Limits:
    """Times are in seconds."""

    tc: TimeControl | None = None
    byoyomi: float | None = None
    movetime: float | None = None
    nodes: int | None = None
    depth: int | None = None
    time_margin: float = 0.1  # how late a move may be before the flag falls

    @property
    def timed(self) -> bool:
        return bool(self.tc or self.byoyomi or self.movetime)

    @property
    def per_move(self) -> float:
        """Its byoyomi or movetime, or 0."""
        return self.byoyomi or self.movetime or 0.0

    @property
    def seconds_per_move(self) -> float:
        """About what a move may take early in a game. 0 without a clock."""
        control = self.tc or TimeControl(0)
        share = control.base / (control.moves or _MOVES_LEFT) + control.increment
        return share + self.per_move

    @property
    def kinds(self) -> tuple[str, ...]:
        """The names of the limits that are set."""
        names = ("tc", "byoyomi", "movetime", "nodes", "depth")
        return tuple(name for name in names if getattr(self, name))

    def in_form(self, form: type["Limits"]) -> "Limits":
        """The same values. A subclass says how the engine is told them."""
        return form(*(getattr(self, field.name) for field in fields(self)))

    def __str__(self) -> str:
        return ", ".join(f"{name} = {getattr(self, name)}" for name in self.kinds)


class WholeSecondLimits(Limits):
    """For an XBoard engine that reads no fraction of a second in `level` and `st`."""

    __slots__ = ()


class OwnClockLimits(Limits):
    """For a UCI or USI engine that reads the wrong side's clock, and so is shown its own twice."""

    __slots__ = ()


class Clock:
    """One side's time in one game."""

    def __init__(self, limits: Limits, *, increment_first: bool) -> None:
        self.limits = limits
        self.control = limits.tc or TimeControl(0)
        self.moves_to_go = self.control.moves
        self._advance = self.control.increment if increment_first else 0.0
        # With no base time the first move still needs its increment.
        self.left = self.control.base or self.control.increment - self._advance

    def allowance(self) -> float:
        """The seconds after which this move loses on time."""
        return self.left + self._advance + self.limits.per_move + self.limits.time_margin

    def spend(self, seconds: float) -> None:
        after = self.control.increment - self._advance
        self.left += self._advance - seconds
        if self.limits.per_move:
            self.left = max(0.0, self.left)
        # Otherwise an overdraft stays, or the margin would be extra time on every move.
        self.left += after
        if self.moves_to_go:
            self.moves_to_go -= 1
            if not self.moves_to_go:
                self.moves_to_go = self.control.moves
                self.left += self.control.base
