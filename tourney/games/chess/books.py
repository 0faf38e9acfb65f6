"""Chess books: EPD, FEN, PGN and Polyglot."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

import chess
import chess.polyglot

from tourney.errors import FileError
from tourney.games.book_syntax import (
    BookFormat,
    BookSyntax,
    EntryShape,
    OpeningBounds,
    book_lines,
    join_entry,
    line_words,
)
from tourney.games.chess.pgn_reader import RESULT, PgnGame, read_games
from tourney.games.chess.variants import find_variant
from tourney.games.rules import Rules
from tourney.text.files import read_blocks, read_chunks
from tourney.text.safe import excerpt

# These leave the rules to the config.
_PLAIN_VARIANTS = re.compile(r"|standard|normal|chess|from position|.*960|fischer.*", re.IGNORECASE)
_CHECK_COUNTS = re.compile(r"\+?\d\+\d")  # of three-check, before or after the move counters
_SHAPE = EntryShape(
    position=rb"[^pP/\n]++/" + rb"[^/]++/" * 6 + rb"[^pP \n]++"
    rb" [wb] [-KQA-Hkqa-h]{1,4}+ (?:-|[a-h][36])(?: [0-9][0-9]?+ [0-9]++|)",
    move=rb"[NBRQK]?[a-h]?[1-8]?[x-]?[a-h][1-8](?:=?[NBRQnbrq])?|O-O(?:-O)?",
    files=8,
    pieces="pnbrqkPNBRQK",
)


def _read_pgn(path: Path, rules: Rules, plies: int | None) -> Iterator[tuple[int, str]]:
    for game in read_games(path, read_blocks(path)):
        mistake = game.bad_tag or game.open_comment
        if mistake:
            raise FileError(path, *mistake)
        problem = _wrong_variant(game.tags.get("variant", ""), rules.variant)
        if problem:
            raise FileError(path, game.line, problem)
        yield from _entries(game, plies)


@cache
def _wrong_variant(tag: str, played: str | None) -> str | None:
    if _PLAIN_VARIANTS.fullmatch(tag):
        return None
    try:
        variant = find_variant(tag)
    except ValueError:
        return f"the variant {excerpt(tag)} is not supported"
    if variant == played:
        return None
    return f'this is a game of {excerpt(tag)}, which needs variant = "{variant or "chess"}"'


def _entries(game: PgnGame, plies: int | None) -> Iterator[tuple[int, str]]:
    """Several, for games without tags, which only their results keep apart."""
    fen = game.tags.get("fen", "").strip()
    start = " ".join(_position(line_words(fen), fen)) or fen or "startpos"
    number, moves, found = game.line, list[str](), False
    for line, token in game.tokens():
        if RESULT.fullmatch(token):
            yield number, join_entry(start, moves[:plies])
            start, number, moves, found = "startpos", line, [], True
        else:
            number = number if moves else line
            moves.append(token)
    if moves or not found:
        yield number, join_entry(start, moves[:plies])


def _position(words: list[str], line: str) -> list[str]:
    """Leaves out EPD's operations, but takes the move counters from them."""
    if len(words) < 4:
        return words
    checks = [word for word in words[4:7] if _CHECK_COUNTS.fullmatch(word)]
    rest = [word for word in words[4:7] if word not in checks]
    counters = list(takewhile(lambda word: word[0] in "-0123456789", rest[:2]))
    clock, move = (re.search(rf"[\s;]{name}\s+(\d+)", line) for name in ("hmvc", "fmvn"))
    if not counters and (clock or move):
        counters = [clock[1] if clock else "0", move[1] if move else "1"]
    elif len(counters) == 1:
        counters.append("1")
    if checks and checks[0].startswith("+"):
        return [*words[:4], *(counters or ("0", "1")), checks[0]]
    return [*words[:4], *checks[:1], *counters]


class _PolyglotTree:
    def __init__(self, reader: chess.polyglot.MemoryMappedReader) -> None:
        self._reader = reader

    def key(self, position: chess.Board) -> int:
        return chess.polyglot.zobrist_hash(position)

    def weighted_moves(self, position: chess.Board) -> dict[str, int]:
        return {entry.move.uci(): entry.weight for entry in self._reader.find_all(position)}

    def after(self, position: chess.Board, move: str) -> chess.Board:
        child = position.copy(stack=False)
        child.push(chess.Move.from_uci(move))
        return child

    def is_over(self, position: chess.Board) -> bool:
        return position.is_game_over()


def _read_polyglot(path: Path, rules: Rules, plies: int | None) -> list[tuple[int, str]]:
    if rules.variant:
        raise FileError(path, None, f"a Polyglot book is not for {rules.variant}; use EPD or PGN")
    with TemporaryDirectory() as folder:
        unpacked = Path(folder, "book.bin")  # python-chess maps the file, so it cannot be gzip
        with unpacked.open("wb") as file:
            file.writelines(read_chunks(path))
        if unpacked.stat().st_size % chess.polyglot.ENTRY_STRUCT.size:
            raise FileError(path, None, "not a Polyglot book: its size is not a multiple of 16")
        with chess.polyglot.open_reader(unpacked) as reader:
            tree, root = _PolyglotTree(reader), chess.Board(chess960=rules.chess960)
            if not tree.weighted_moves(root):
                raise FileError(path, None, "not a Polyglot book with moves for the usual start")
            return [(0, join_entry("startpos", line)) for line in book_lines(tree, root, plies)]


BOOKS = BookSyntax(
    bounds=OpeningBounds(usual=16, short=16, longest=50, decisive=3),
    format_names="EPD, FEN, PGN or Polyglot",
    formats=(
        BookFormat(_read_pgn, (".pgn",), re.compile(r"\[\s*\w+\s*\"|1\.")),
        BookFormat(_read_polyglot, (".bin",)),
    ),
    unread_formats={
        ".abk": "an Arena book",
        ".obk": "a Chessmaster book",
        **dict.fromkeys([".ctg", ".ctb", ".cto"], "a ChessBase book"),
        **dict.fromkeys([".cbh", ".cbv"], "a ChessBase database"),
    },
    line_extensions=(".epd", ".fen"),
    line=re.compile(r"(?:[^/ ]+/){7}[^/ ]+ [wb] [-KQA-Hkqa-h]+ [-a-h]|startpos moves [a-h]\d"),
    tidy_line=re.compile(
        r"(?:([0-9/A-Za-z]++ [wb] [-A-Za-z]++ [-a-h1-8]++(?>(?: [0-9]++ [0-9]++)?))"
        r"(?:(?:;| (?!moves)[a-z;])(?!.*(?:hmvc|fmvn)).*+| )?|.*+)\n"
    ),
    position=_position,
    # Variants differ in their kings, their pawns' ranks and the fields of a FEN.
    shape=lambda rules: None if rules.variant else _SHAPE,
)
