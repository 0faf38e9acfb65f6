"""Reads what an XBoard engine says: features, options, moves, claims and thinking. No I/O here."""

import re
from collections.abc import Iterator

import chess

from tourney.engines.options import Option, parse_integer
from tourney.games.record import LARGEST_CENTIPAWNS, LONGEST_PV, MATE, Bound, MoveInfo, mate_score

_MOVE = r"(?:move|My move is ?:?|\d+\.? +\.\.\.)\s+(\S+)"
_CLAIM = (
    r"1-0|0-1|1/2-1/2|resign|computer (?:resigns|mates)|opponent mates|checkmate|game is a draw"
    r"|(?:White|Black) (?:resigns|mates)|Draw\b"
)
# Engines also call an unknown command an illegal move, so the line must name a move.
_REFUSAL = r"(?i:illegal move)(?: ?\(.*\))?:? *(?:\S*[a-h][1-8]\S*|O-O\S*|$)"
MOVE = re.compile(_MOVE)
REFUSAL = re.compile(_REFUSAL)
ANSWER = re.compile(f"{_MOVE}|{_CLAIM}|{_REFUSAL}".encode())
MOVE_OR_PONG = re.compile(f"{_MOVE}|pong ".encode())

_FEATURE = re.compile(r'(\w+)=(?:"([^"]*)"|(\S*))')
_OPTION = re.compile(r"(.+?) -(button|save|reset|check|string|file|path|spin|slider|combo)\b ?(.*)")
# Depth, score, time and nodes. GNU Chess puts a sign after the depth.
_THINKING = re.compile(r"^ *(\d{1,6})[.&+-]?\s+([+-]?\d{1,9}) +\d+ +(\d{1,18})\b(.*)", re.MULTILINE)
_NOT_A_MOVE = re.compile(r"[\d.]*|\([+-]\)")
_MATE_IN = 100_000  # the protocol's score for a mate in n moves is this plus n


def features(output: str) -> Iterator[tuple[str, str]]:
    for line in output.splitlines():
        if line.strip().startswith("feature "):
            yield from ((name, quoted or bare) for name, quoted, bare in _FEATURE.findall(line))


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
    own_loss = ("0-1", "White resigns") if color else ("1-0", "Black resigns")
    return line.strip().startswith(("resign", "computer resigns", *own_loss))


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
    pv = _pv(board, rest.rpartition("\t")[2]) if with_pv else ()
    return MoveInfo(_score(int(score)), int(depth), millis, int(lines[-1][2]), pv, _bound(rest))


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
