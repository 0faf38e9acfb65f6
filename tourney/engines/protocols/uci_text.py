"""Reads the `option` and `info` lines of UCI and USI. No I/O here."""

import re
from collections.abc import Sequence

from tourney.engines.options import Option, parse_integer
from tourney.engines.process.child import decode
from tourney.games.record import LARGEST_CENTIPAWNS, LONGEST_PV, MATE, Bound, MoveInfo, mate_score

_OPTION = re.compile(r"option name (.+?) type (check|spin|combo|button|string|filename)\b ?(.*)")
_UNKNOWN_TYPE = re.compile(r"option name (.+?) type ?(\S*) ?(.*)")
_SPIN_FIELD = re.compile(r"\b(default|min|max) (\S+)")
# The word after `default` or `var` is a value even if it is a keyword.
_COMBO_FIELD = re.compile(r"(default|var) (\S+(?: (?!var\b|default\b)\S+)*)")


def readings(line: bytes, legacy_encodings: Sequence[str]) -> list[tuple[str, str]]:
    """A line of the handshake as text, with its encoding. The protocols name none.

    A line that is not UTF-8 is read in each legacy encoding, so that a config can name the option
    whichever is right.
    """
    text = decode(line)
    if "\ufffd" not in text:
        return [(text, "utf-8")]
    texts = [(line.decode(encoding, "replace"), encoding) for encoding in legacy_encodings]
    return sorted(texts, key=lambda reading: "\ufffd" in reading[0])


def parse_option(line: str) -> Option | None:
    line = " ".join(filter(None, re.split(r"[ \t\r]", line)))
    found = _OPTION.fullmatch(line) or _UNKNOWN_TYPE.fullmatch(line)
    if not found:
        return None
    name, kind, rest = found.groups()
    if kind in ("string", "filename"):
        default = rest.removeprefix("default").strip()
        return Option(name, kind, "" if default == "<empty>" else default)
    if kind == "combo":
        fields = _COMBO_FIELD.findall(re.sub(r"^default (?=var (?!var\b))", "", rest))
        choices = tuple(value for key, value in fields if key == "var")
        return Option(name, kind, dict(fields).get("default", ""), choices=choices)
    named = dict(_SPIN_FIELD.findall(rest))
    low, high = parse_integer(named.get("min", "")), parse_integer(named.get("max", ""))
    return Option(name, kind, named.get("default", ""), low, high)


_SCORE = re.compile(rb" score +(cp|mate) +([+-]?)(\d{0,18})(?![^ \r])")
_DEPTH = re.compile(rb" depth +(\d{1,6})")
_NODES = re.compile(rb" nodes +(\d{1,18})")
_SIDE_LINE = re.compile(rb" multipv +(?![ ]|1\b)")
_MOVE = rb"(?:[a-h][1-8][a-h][1-8][qrbnk]?|[1-9][a-i][1-9][a-i]\+?|[A-Z][*@][1-9a-h][1-8a-i])"
_PV = re.compile(rb" pv((?: +%b(?![^ \r])){1,%d})" % (_MOVE, LONGEST_PV))


def read_search(output: bytes, move: str, millis: int, with_pv: bool = True) -> MoveInfo:
    """What a search's output says about its best line.

    The score is the last exact one, or the last bound if none is exact. This runs on every ply,
    so it reads from the end and stops as soon as it can.
    """
    if b"\t" in output:
        output = output.replace(b"\t", b" ")
    score, bound, line = _last_score(output)
    depth = _DEPTH.search(line) if line else _last_match(output, b" depth ", _DEPTH)
    nodes = _last_match(output, b" nodes ", _NODES)
    pv: tuple[str, ...] = ()
    if with_pv:
        pv = _moves(_PV.search(line))
        if not pv or pv[0] != move:
            latest = _moves(_last_match(output, b" pv ", _PV))
            pv = latest if not pv or latest[:1] == (move,) else pv
    return MoveInfo(
        score, int(depth[1]) if depth else None, millis, int(nodes[1]) if nodes else None, pv, bound
    )


def _moves(pv: re.Match[bytes] | None) -> tuple[str, ...]:
    return tuple(pv[1].decode().split()) if pv else ()


def _last_score(output: bytes) -> tuple[int | None, Bound | None, bytes]:
    """The score, the kind of bound that it is, and its line."""
    last_bound: tuple[int | None, Bound | None, bytes] = None, None, b""
    end = len(output)
    while (at := output.rfind(b" score ", 0, end)) >= 0:
        end = output.rfind(b"\n", 0, at) + 1
        line = output[end : output.find(b"\n", at)].partition(b" string ")[0]
        found = _SCORE.search(line)
        if not found or _SIDE_LINE.search(line):
            continue
        kind, sign, digits = found.groups()
        if kind == b"cp" and digits:
            size, lost = min(int(digits), LARGEST_CENTIPAWNS), sign == b"-"
        elif kind == b"mate" and (digits or sign):
            size = mate_score(int(digits or 0))
            lost = sign == b"-" or (not sign and size == MATE)  # "mate 0" is to be mated
        else:
            continue
        score = -size if lost else size
        if b"erbound" not in line:
            return score, None, line
        if last_bound[0] is None:
            last_bound = score, "lower" if b"lowerbound" in line else "upper", line
    return last_bound


def _last_match(output: bytes, word: bytes, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
    end = len(output)
    while (at := output.rfind(word, 0, end)) >= 0:
        end = output.rfind(b"\n", 0, at) + 1
        before = output[end : at + 1]
        if b" string " in before or (word == b" pv " and _SIDE_LINE.search(before)):
            continue
        if found := pattern.match(output, at, output.find(b"\n", at)):
            return found
    return None


def highest(output: bytes, counter: str) -> int | None:
    """The largest figure that a search's output gives for `nodes` or `depth`."""
    lines = (line.partition(b" string ")[0] for line in output.replace(b"\t", b" ").splitlines())
    figures = re.findall(rb" %b +(\d{1,18})" % counter.encode(), b"\n".join(lines))
    return max(map(int, figures), default=None)
