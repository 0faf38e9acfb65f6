"""Shogi books: SFEN and USI lines, KIF, CSA and YaneuraOu's."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from rsshogi.core import Board
from rsshogi.initial_positions import HANDICAP_TO_SFEN
from rsshogi.record import Record

from tourney.errors import FileError
from tourney.games.book_syntax import BookFormat, BookSyntax, EntryShape, OpeningBounds, join_entry
from tourney.games.rules import Rules, Side
from tourney.games.shogi.csa_reader import scan_csa
from tourney.games.shogi.encoding import declared_encoding
from tourney.games.shogi.kif_reader import scan_kif
from tourney.games.shogi.referee import START
from tourney.games.shogi.scanned_game import Lines, ScannedGame
from tourney.games.shogi.yaneuraou_book import read_yaneuraou_book
from tourney.text.files import JAPANESE, numbered_lines, read_blocks
from tourney.text.safe import excerpt

_KIF_MOVE = re.compile(
    r"(?:同\s*|([1-9１-９])([1-9１-９一二三四五六七八九]))(成?[^\s(打成不])\s*[左右直引寄上]*(不成|成|打|)"
    r"(?:\(([1-9])([1-9])\))?"
)
_KIF_DROPS = dict(zip("歩香桂銀金角飛", "PLNSGBR", strict=True))
_KIF_THE_REST = re.compile(r"([先下後上])手の持駒：(?:残り.*|のこり.*|全部)")
_CSA_THE_REST = "00AL"
_FULL_SET = {"R": 2, "B": 2, "G": 4, "S": 4, "N": 4, "L": 4, "P": 18}
_RANKS = {
    digit: rank
    for digits in ("123456789", "１２３４５６７８９", "一二三四五六七八九")
    for digit, rank in zip(digits, "abcdefghi", strict=True)
}
_SHAPE = EntryShape(
    position=rb"[^/\n]++/" * 8 + rb"[^ \n]++ [wb] (?:-|[0-9plnsgbrPLNSGBR]++)(?: [0-9]{1,4}+|)",
    move=rb"[1-9][a-i][1-9][a-i]\+?|[PLNSGBR]\*[1-9][a-i]",
    files=9,
    pieces="plnsgbrkPLNSGBRK",
    marks="+",
)


def _read_records(
    scan: Callable[[Lines], Iterator[ScannedGame]],
    to_usi: Callable[[list[str], list[str]], tuple[str, list[str]]],
    path: Path,
    _rules: Rules,
    plies: int | None,
) -> Iterator[tuple[int, str]]:
    """rsshogi's readers are used only for the start: at a line that they do not know, they end the
    game without an error, and they refuse a game for a foul that `plies` would cut off.
    """
    for game in scan(numbered_lines(read_blocks(path, JAPANESE, declared_encoding(path)))):
        is_cut = plies is not None and len(game.moves) >= plies
        mistake = game.bad_line or (game.score is None and not is_cut and game.unknown_word)
        if mistake:
            raise FileError(path, *mistake)
        if not game.moves and not game.position:
            raise FileError(path, game.line, "this record has no position and no moves")
        try:
            start, moves = to_usi(game.position, game.moves[:plies])
        except ValueError as error:
            problem = f"the starting position cannot be read ({excerpt(str(error))})"
            raise FileError(path, game.line, problem) from None
        start = Board(start).to_sfen()
        yield game.line, join_entry("startpos" if start == START else start, moves)


def _kif_to_usi(position: list[str], written: list[str]) -> tuple[str, list[str]]:
    handicap = next((line[4:] for line in position if line.startswith("手合割：")), "") or "平手"
    if any(line.startswith("|") for line in position):
        diagram = "\n".join(position)
        takers = [Side(side in "後上") for side in _KIF_THE_REST.findall(diagram)]
        start = Record.from_kif_str(
            _KIF_THE_REST.sub(r"\1手の持駒：なし", diagram)
        ).init_position_sfen
        start = _with_the_rest(start, takers)
    elif handicap in HANDICAP_TO_SFEN:
        start = HANDICAP_TO_SFEN[handicap]
    else:
        raise ValueError(f"手合割 {handicap} needs a diagram")
    moves, target = [], ""
    for text in written:
        move = _KIF_MOVE.match(text)
        file, rank, piece, manner, from_file, from_rank = move.groups() if move else [""] * 6
        target = f"{int(file)}{_RANKS[rank]}" if file else target
        if from_file:
            moves.append(f"{from_file}{_RANKS[from_rank]}{target}{'+' * (manner == '成')}")
        elif piece in _KIF_DROPS:
            moves.append(f"{_KIF_DROPS[piece]}*{target}")
        else:
            moves.append(text.split()[0])  # the referee reports it
    return start, moves


def _csa_to_usi(position: list[str], written: list[str]) -> tuple[str, list[str]]:
    # Editors strip the space that ends a rank of the diagram.
    lines = [f"{line} " if line.endswith("*") else line for line in position]
    takers = [Side(line[1] == "-") for line in lines if _CSA_THE_REST in line]
    lines = [line.replace(_CSA_THE_REST, "") for line in lines]
    start = _with_the_rest(Record.from_csa_str("\n".join([*lines, ""])).init_position_sfen, takers)
    board, moves = Board(start), list[str]()
    for text in written:
        try:
            move = board.move_from_csa(text)
            if move.to_csa() != text:
                raise ValueError(text)
            board.push_usi(move.to_usi())
        except ValueError:
            return start, [*moves, text]  # the referee reports it
        moves.append(move.to_usi())
    return start, moves


def _with_the_rest(sfen: str, takers: list[Side]) -> str:
    """Gives a side every piece that is not elsewhere, which rsshogi's readers get wrong."""
    if not takers:
        return sfen
    if len(takers) > 1:
        raise ValueError("the rest of the pieces are given twice")
    board, turn, hands, ply = sfen.split()
    held = [piece * int(number or 1) for number, piece in re.findall(r"(\d*)([A-Za-z])", hands)]
    placed = "".join([board, *held]).upper()
    for piece, number in _FULL_SET.items():
        held.append(
            (piece if takers[0] is Side.FIRST else piece.lower()) * (number - placed.count(piece))
        )
    counts = Counter("".join(held))
    hands = "".join(f"{number if number > 1 else ''}{piece}" for piece, number in counts.items())
    return f"{board} {turn} {hands or '-'} {ply}"


BOOKS = BookSyntax(
    bounds=OpeningBounds(usual=24, short=36, longest=48, decisive=10),
    format_names="SFEN or USI lines, KIF, CSA or YaneuraOu's .db",
    formats=(
        BookFormat(
            partial(_read_records, scan_kif, _kif_to_usi),
            (".kif", ".kifu"),
            re.compile(r"#KIF|(手合割|開始日時|棋戦|先手|後手の持駒)[：:]|手数--"),
        ),
        BookFormat(
            partial(_read_records, scan_csa, _csa_to_usi),
            (".csa",),
            re.compile(r"'CSA|V[23][.\d]*$|N\+|PI$"),
        ),
        BookFormat(read_yaneuraou_book, (".db",), re.compile("#YANEURAOU-DB")),
    ),
    unread_formats={
        ".bin": "an Apery book (or, for chess, a Polyglot book)",
        ".sbk": "a ShogiGUI book",
        ".ybb": "YaneuraOu's binary book",
        ".jkf": "a JSON kifu",
        **dict.fromkeys([".ki2", ".ki2u"], "a KI2 record"),
    },
    line_extensions=(".sfen", ".usi"),
    line=re.compile(r"(?:[^/ ]+/){8}[^/ ]+ [wb] \S+(?: \d| moves|$)|startpos moves \d[a-i]"),
    tidy_line=re.compile(
        r"(?:(?:sfen )?([0-9/+A-Za-z]++ [wb] [-0-9A-Za-z]++ [0-9]++)|.*+)\n",
    ),
    position=lambda words, _line: words,
    shape=lambda _rules: _SHAPE,
)
