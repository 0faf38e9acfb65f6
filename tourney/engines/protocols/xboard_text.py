"""Reads what an XBoard engine says: features, options, moves, claims and thinking. No I/O here."""

import re
from collections.abc import Iterator
from dataclasses import replace

import chess

from tourney.engines.options import Option, parse_integer
from tourney.games.record import LARGEST_CENTIPAWNS, LONGEST_PV, MATE, Bound, MoveInfo, mate_score

_MOVE = r"(?:move|My move is ?:?|\d+\.? +\.\.\.)\s+(\S+)"
_CLAIM = (
    r"1-0|0-1|1/2-1/2|resign|computer (?:resigns|mates)|opponent mates|checkmate|game is a draw"
    r"|(?:White|Black)\b(?! ?\()|Draw\b"  # but not a prompt, such as `White (1):`
)
# Engines also call an unknown command an illegal move, so the line must name a move.
_REFUSAL = r"(?i:illegal move)(?: ?\(.*\))?:? *(?:\S*[a-h][1-8]\S*|O-O\S*|$)"
MOVE = re.compile(_MOVE)
REFUSAL = re.compile(_REFUSAL)
ANSWER = re.compile(f"{_MOVE}|{_CLAIM}|{_REFUSAL}".encode())
MOVE_OR_PONG = re.compile(f"{_MOVE}|pong ".encode())

# Commands that go by UCI's names for options, so that one table of options can serve a mixed field.
COMMAND_OPTIONS = {
    "memory": Option("Hash", "spin", "64", 1, 2**25),
    "cores": Option("Threads", "spin", "1", 1, 4096),
    "egtpath syzygy": Option("SyzygyPath", "string"),
}

# Text that lacks a quote goes on to the next feature, or to the end of the line.
_FEATURE = re.compile(r'\b(\w+)=(?:"([^"]*)"(?=[\s,;]|$|\w+=)|(\d+)\b|"?(.*?)"?(?=\s\w+=|$))')
_OPTION = re.compile(r"(.+?) -(button|save|reset|check|string|file|path|spin|slider|combo)\b ?(.*)")
# Depth, score, time and nodes. GNU Chess puts a sign after the depth.
_THINKING = re.compile(
    r"^[ \t]*(\d{1,6})[.&+-]?[ \t]+([+-]?\d{1,9})[ \t]+[\d.]+[ \t]+(\d{1,18})\b"
    r"(?:[\d \t]*\t)?(.*)",  # more figures may come before the PV, if a tab ends them
    re.MULTILINE,
)
_NOT_A_MOVE = re.compile(r"[\d.]*|\([+-]\)")
_MATE_IN = 100_000  # the protocol's score for a mate in n moves is this plus n


def features(output: str) -> Iterator[tuple[str, str]]:
    for line in output.splitlines():
        if line.split(maxsplit=1)[:1] == ["feature"]:
            for name, *forms in _FEATURE.findall(line.strip()):
                yield name, "".join(forms).strip()


def refuses(output: str, command: str) -> bool:
    return bool(re.search(rf"(?im)^\s*(?:error|illegal move).*\b{command}\b", output))


def parse_option(text: str) -> Option | None:
    """Reads the value of an `option` feature."""
    found = _OPTION.fullmatch(text.strip())
    if not found:
        return None
    name, kind, rest = found.groups()
    if kind in ("button", "save", "reset"):
        return Option(name, "button")
    if kind == "check":
        return Option(name, kind, "true" if rest.strip() == "1" else "false")
    if kind in ("spin", "slider"):
        default, low, high = [*str(rest).split(), "", "", ""][:3]
        return Option(name, "spin", default, parse_integer(low), parse_integer(high))
    if kind == "combo":
        choices = [choice.strip() for choice in rest.split("///")]
        default = next((choice for choice in choices if choice.startswith("*")), choices[0])
        plain = tuple(choice.removeprefix("*") for choice in choices)
        return Option(name, kind, default.removeprefix("*"), choices=plain)
    return Option(name, "string", rest.strip())


def parse_move(board: chess.Board, text: str) -> chess.Move | None:
    """Reads coordinates or SAN. None if that is no legal move."""
    for parse, spelling in ((board.parse_uci, text), (board.parse_san, text.rstrip("!?"))):
        try:
            return parse(spelling) or None
        except ValueError:
            continue
    return None


def is_resignation(line: str, color: chess.Color) -> bool:
    """Whether the engine that plays `color` gives up the game with this line."""
    own, other, loss = ("White", "Black", "0-1") if color else ("Black", "White", "1-0")
    defeat = f"{loss}|{own} (?:resigns|loses)|{other}(?: wins| mates|$)|opponent mates"
    return bool(re.match(f"resign|computer resigns|{defeat}", line.strip()))


def highest(output: str) -> tuple[int | None, int | None]:
    """The most nodes and the greatest depth in a search's output."""
    lines = _THINKING.findall(output)
    nodes, depths = [int(line[2]) for line in lines], [int(line[0]) for line in lines]
    return max(nodes, default=None), max(depths, default=None)


def read_search(output: str, board: chess.Board, millis: int, with_pv: bool) -> MoveInfo:
    """The score is the last exact one, or the last bound if none is exact.

    Depth 0 marks a move from the engine's own book, whose score means nothing.
    """
    lines = [line for line in _THINKING.findall(output) if int(line[0])]
    if not lines:
        return MoveInfo(None, None, millis)
    exact = (line for line in reversed(lines) if not _bound(line[3]))
    depth, score, _, rest = next(exact, lines[-1])
    pv = _pv(board, rest) if with_pv else ()
    return MoveInfo(_score(int(score)), int(depth), millis, int(lines[-1][2]), pv, _bound(rest))


def from_other_side(info: MoveInfo) -> MoveInfo:
    """A bound stays as it is, since it says how the engine's own search failed."""
    return replace(info, score=info.score and -info.score)


def _bound(pv: str) -> Bound | None:
    pv = pv.strip()
    if pv.endswith("!") or pv.startswith("(+)"):
        return "lower"
    return "upper" if pv.endswith("?") or pv.startswith("(-)") else None


def _score(score: int) -> int:
    """Older engines give mates as other huge scores, from which no count can be told."""
    size = abs(score)
    if size > LARGEST_CENTIPAWNS:
        size = mate_score(size - _MATE_IN) if 0 <= size - _MATE_IN < 1000 else MATE
    return -size if score < 0 else size


def _pv(board: chess.Board, text: str) -> tuple[str, ...]:
    """The PV is free text. Its moves are read up to the first word that is not one."""
    board, moves = board.copy(stack=False), []
    for word in text.split()[: 2 * LONGEST_PV]:
        if not _NOT_A_MOVE.fullmatch(word):
            move = parse_move(board, word.rpartition(".")[2])
            if not move:
                break
            moves.append(move.uci())
            board.push(move)
    return tuple(moves[:LONGEST_PV])
