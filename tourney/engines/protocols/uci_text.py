"""The words of UCI and USI: one conversation with small differences. No I/O here."""

import re
from dataclasses import dataclass

from tourney.engines.limits import Clock
from tourney.games.record import MATE
from tourney.games.rules import GameName, Side


@dataclass(frozen=True)
class Dialect:
    name: str
    new_game: str
    position: str  # the word before a FEN or SFEN
    ponder_option: str
    increment_first: bool  # a move may spend its own increment
    says_game_over: bool
    unadvertised: tuple[str, ...] = ()  # options that may be set even if not advertised

    def go(self, side: Side, own: Clock, other: Clock) -> str:
        """What follows `go`."""
        limits = own.limits
        words = []
        if limits.timed:
            if not other.limits.tc:  # some engines plan from both clocks
                other = own
            first, second = (own, other) if side is Side.FIRST else (other, own)
            words.append((_uci_time if self.name == "uci" else _usi_time)(own, first, second))
        if limits.nodes:
            words.append(f"nodes {limits.nodes}")
        if limits.depth:
            words.append(f"depth {limits.depth}")
        return " ".join(words)


DIALECTS: dict[GameName, Dialect] = {
    "chess": Dialect("uci", "ucinewgame\nisready\n", "fen", "Ponder", False, False),
    "shogi": Dialect(
        "usi", "isready\n", "sfen", "USI_Ponder", True, True, ("USI_Hash", "USI_Ponder")
    ),
}


def _ms(seconds: float) -> int:
    return max(0, round(seconds * 1000))


def _uci_time(own: Clock, white: Clock, black: Clock) -> str:
    if own.limits.movetime:
        return f"movetime {_ms(own.limits.movetime)}"
    # Many engines take a clock of 0 to mean no limit.
    words = f"wtime {max(1, _ms(white.left))} btime {max(1, _ms(black.left))}"
    if white.control.increment or black.control.increment:
        words += f" winc {_ms(white.control.increment)} binc {_ms(black.control.increment)}"
    return f"{words} movestogo {own.moves_to_go}" if own.moves_to_go else words


def _usi_time(own: Clock, black: Clock, white: Clock) -> str:
    words = f"btime {_ms(black.left)} wtime {_ms(white.left)}"
    if own.control.increment:
        return f"{words} binc {_ms(black.control.increment)} winc {_ms(white.control.increment)}"
    return f"{words} byoyomi {_ms(own.limits.byoyomi or own.limits.movetime or 0)}"


@dataclass(frozen=True)
class Option:
    """An option as an engine advertises it."""

    name: str
    type: str
    default: str = ""
    low: int | None = None
    high: int | None = None
    choices: tuple[str, ...] = ()

    def objection(self, value: str) -> str | None:
        """What the option takes, if `value` is not that."""
        if self.type in ("check", "button") and value.lower() not in ("true", "false"):
            return "true or false"
        if self.choices and value.lower() not in (choice.lower() for choice in self.choices):
            return f"one of {', '.join(self.choices)}"
        if self.type == "spin":
            number = _integer(value)
            if self.low is None or self.high is None:
                return None if number is not None else "a whole number"
            if number is None or not self.low <= number <= self.high:
                return f"a whole number from {self.low} to {self.high}"
        return None


def _integer(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[+-]?[0-9]{1,19}", text) else None


def parse_option(line: str) -> Option | None:
    head, typed, tail = " ".join(line.split()).partition(" type ")
    if not typed or not head.startswith("option name "):
        return None
    name = head.removeprefix("option name ")
    kind, _, rest = tail.partition(" ")
    if kind in ("string", "filename"):
        return Option(name, kind, rest.removeprefix("default").strip())
    parts = re.split(r"(?:^| )(default|min|max|var)(?= |$)", rest)
    fields = [(key, value.strip()) for key, value in zip(parts[1::2], parts[2::2], strict=True)]
    named = dict(fields)
    low, high = _integer(named.get("min", "")), _integer(named.get("max", ""))
    choices = tuple(value for key, value in fields if key == "var")
    return Option(name, kind, named.get("default", ""), low, high, choices)


_SCORE = re.compile(rb" score +(cp|mate) +([+-]?)(\d{0,9})\b")
_SIGN_ONLY = re.compile(rb" score +(mate) +([+-])()")
_DEPTH = re.compile(rb" depth +(\d{1,6})")
_SIDE_LINE = re.compile(rb" multipv +(?![ ]|1\b)")


def last_score(output: bytes) -> tuple[int | None, int | None]:
    """The last exact score of the best line in a search's output, and its depth."""
    end = len(output)
    while (found := output.rfind(b" score ", 0, end)) >= 0:
        end = output.rfind(b"\n", 0, found) + 1
        line = output[end : output.find(b"\n", found)]
        score = _SCORE.search(line) or _SIGN_ONLY.search(line)
        if not score or b"erbound" in line or b" string " in line or _SIDE_LINE.search(line):
            continue
        kind, sign, digits = score.groups()
        if kind == b"mate" and (digits or sign):
            size = MATE - min(int(digits or 0), 999)
            lost = sign == b"-" or (not sign and size == MATE)  # "mate 0" is to be mated
        elif digits:
            size, lost = min(int(digits), MATE - 1000), sign == b"-"
        else:
            continue
        depth = _DEPTH.search(line)
        return -size if lost else size, int(depth[1]) if depth else None
    return None, None


def highest(output: bytes, counter: str) -> int | None:
    """The largest figure that a search's output gives for `nodes` or `depth`."""
    lines = (line for line in output.splitlines() if b" string " not in line)
    figures = re.findall(rb" %b +(\d{1,18})" % counter.encode(), b"\n".join(lines))
    return max(map(int, figures), default=None)
