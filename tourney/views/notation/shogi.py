"""Shogi in Japanese notation."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from rsshogi.core import Board, Move
from rsshogi.initial_positions import HANDICAP_TO_SFEN

from tourney.games.rules import Rules
from tourney.games.shogi.referee import START, ShogiReferee
from tourney.text.safe import excerpt
from tourney.views.notation import Frame, Notation, Square, as_entry

_HANDICAPS = {name: sfen for name, sfen in HANDICAP_TO_SFEN.items() if sfen != START}
_PLAIN = str.maketrans("一二三四五六七八九竜王", "123456789龍玉", "▲△☗☖▼▽ ")
# A target, a piece, perhaps a way of moving, and perhaps KIF's origin.
_WRITTEN_MOVE = re.compile(r"(同|\d\d)([^\d同(]+)(?:\((\d\d)\))?")


def _square(usi: str) -> Square:
    return 9 - int(usi[0]), "abcdefghi".index(usi[1])


def _squares(move: str) -> tuple[Square, ...]:
    return tuple(map(_square, re.findall("[1-9][a-i]", move)))


def _check(board: Board) -> tuple[Square, ...]:
    return (_square(board.king_square(board.turn).to_usi()),) if board.is_in_check() else ()


def _frames(rules: Rules, start: str, moves: Sequence[str], first: int) -> Iterator[Frame]:
    referee = ShogiReferee(rules, start)
    board = referee.board
    if not first:
        yield Frame(start, _check(board))
    for ply, text in enumerate(moves, 1):
        mover, number = referee.turn, board.game_ply
        if referee.play(text) is None:
            return
        if ply < first:
            continue
        board.pop()  # the notation depends on the position before the move
        written = Move.from_usi(text).to_ki2(board) or text
        referee.play(text)
        yield Frame(
            position=referee.position(),
            check=_check(board),
            sent=text,
            move=written.replace("\u3000", ""),
            number=number,
            prefix=f"{number}.",
            mover=mover,
            squares=_squares(text),
        )


def _book_entry(text: str) -> str:
    """Moves may be in Japanese notation, and a handicap may go by its name."""
    first, _, rest = " ".join(text.split()).partition(" ")
    if first in _HANDICAPS:
        text = f"{_HANDICAPS[first]} moves {rest}" if rest else _HANDICAPS[first]
    entry = as_entry(text)
    start, _, moves = entry.partition(" moves ")
    if moves.isascii():
        return entry
    referee = ShogiReferee(Rules("shogi"), START if start == "startpos" else start)
    return " ".join([start, "moves", *_as_usi(referee, re.sub(r"\d+\.", "", moves))])


def _as_usi(referee: ShogiReferee, written: str) -> Iterator[str]:
    rest, target = _plain(written), ""
    while rest:
        found = _WRITTEN_MOVE.match(rest)
        if not found:
            raise ValueError(f"{excerpt(rest)} is not a move")
        target = target if found[1] == "同" else found[1]
        move = _legal_move(referee.board, target, found[2], found[3])
        if not move:
            raise ValueError(f"{excerpt(found[0])} is not one legal move")
        referee.play(move)
        yield move
        rest = rest[found.end() :]


def _legal_move(board: Board, target: str, piece: str, origin: str | None) -> str | None:
    for move in board.legal_moves():
        usi = move.to_usi()
        *source, end = (f"{9 - column}{row + 1}" for column, row in _squares(usi))
        if end != target:
            continue
        name = _plain(Move.from_usi(usi).to_ki2(board) or "").lstrip("同123456789")
        if origin and source == [origin]:
            name = re.sub("[左右直引寄上]|不成", "", name)
        elif origin:
            continue
        if piece == name or (not source and piece == f"{name}打"):
            return str(usi)
    return None


def _plain(written: str) -> str:
    return unicodedata.normalize("NFKC", written).translate(_PLAIN)


def _handicap(position: str) -> str:
    return next((name for name, sfen in _HANDICAPS.items() if sfen == position), "")


NOTATION = Notation(
    frames=_frames,
    book_entry=_book_entry,
    squares=_squares,
    side_effect_rows=lambda _: range(0),
    sides=("Sente", "Gote"),
    colours=("black", "white"),
    position_format="SFEN",
    numbers_in_lines=False,
    score_format="{:+}".format,
    score_scale=1200,
    score_marks=(500, 1500),
    example_opening="７六歩 ３四歩, 7g7f, or an SFEN",
    handicap=_handicap,
)
