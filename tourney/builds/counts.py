"""The node count that a commit's message states, and the one that a program's `bench` prints."""

import re
from dataclasses import dataclass

_NUMBER = r"(\d{1,3}(?:[,_'. ]\d{3}){2,5}|\d{1,3}[,_']\d{3}|\d{1,18})(?!\d)"
# The number ends its line, so neither `bench 16 1 13` nor the quoted subject of a revert counts.
_STATED = re.compile(
    rf"(?P<before>.*?)\bbench(?:mark)?(?P<colon>[ *]*[:=])?[ \t*`]*(?:[\d,]+ *(?:->|=>|→) *)?"
    rf"(?P<number>{_NUMBER})(?: nodes(?: \d+ nps)?)?[ \t.*`)\]]*(?:\(.*\))?",
    re.IGNORECASE | re.ASCII,
)
_OF_ANOTHER = re.compile(r"\b(old|previous|prev|master|main|base|before|was)\W*$", re.IGNORECASE)
_LONGEST_LINE = 300
_LEAST_WITHOUT_COLON = 1000  # a smaller number is the depth of a command

_PRINTED = r"(\d{1,3}(?:[,_']\d{3}){1,5}|\d{1,18})(?:\.\d+)?(?!\d)"
_NPS = r"(?:nps|nodes ?(?:/|per) ?s(?:ec(?:ond)?)?)\b"
_BOTH = re.compile(rf"{_PRINTED} +nodes\b.*?{_PRINTED} +{_NPS}(?! *\d)")
_NODES = (
    re.compile(rf"\bnodes(?: searched)?[ :=]+{_PRINTED}"),
    re.compile(rf"{_PRINTED} +(?!{_NPS})nodes\b"),
)
_SPEED = re.compile(rf"\b{_NPS}[ :=]+{_PRINTED}"), re.compile(rf"{_PRINTED} +{_NPS}")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


@dataclass(frozen=True)
class Bench:
    nodes: int
    speed: int | None  # nodes a second

    def __str__(self) -> str:
        return f"{self.nodes:,} nodes" + (f" at {self.speed:,} a second" if self.speed else "")


def stated_count(message: str) -> int | None:
    """The last that has a line to itself, or else the last at the end of a line."""
    alone, inline = [], []
    for line in message.splitlines():
        found = _STATED.fullmatch(line.strip()) if len(line) <= _LONGEST_LINE else None
        if not found or _OF_ANOTHER.search(found["before"]):
            continue
        count = _integer(found["number"])
        if count < (1 if found["colon"] else _LEAST_WITHOUT_COLON):
            continue
        if re.search(r"\w", found["before"]):
            inline.append(count)
        else:
            alone.append(count)
    return next(reversed(alone or inline), None)


def printed_bench(output: str) -> Bench | None:
    """The totals come last, after any lines on single positions."""
    nodes = speed = None
    for whole in reversed(_COLOUR.sub("", output).lower().expandtabs().splitlines()):
        line = whole[:_LONGEST_LINE]
        both = _BOTH.search(line)
        if nodes is None:
            nodes = _integer(both[1]) if both else _first(_NODES, line)
        if speed is None:
            speed = _integer(both[2]) if both else _first(_SPEED, line)
        if nodes is not None and speed is not None:
            break
    return None if nodes is None else Bench(nodes, speed)


def _first(patterns: tuple[re.Pattern[str], ...], line: str) -> int | None:
    matches = (pattern.search(line) for pattern in patterns)
    return next((_integer(found[1]) for found in matches if found), None)


def _integer(text: str) -> int:
    return int(re.sub(r"\D", "", text))
