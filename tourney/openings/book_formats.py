"""Turns a book file into entries: one line of text for each opening, in one spelling.

An entry is a position or `startpos`, then perhaps `moves` and the moves. A line that makes no sense
becomes an entry all the same, so that it is reported together with the illegal ones.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice, takewhile
from pathlib import Path

from tourney.errors import FileError
from tourney.games.chess.pgn_reader import RESULTS, PgnGame, read_games
from tourney.games.rules import GameName, Rules
from tourney.text.files import format_of, numbered_lines, read_blocks, read_chunks
from tourney.text.safe import excerpt

MAX_BYTES = 1_000_000_000
MAX_LINES = 20_000_000

EntryBatch = tuple[Sequence[int], Sequence[str]]  # line numbers and their entries

_FORMATS = {"chess": "EPD, FEN, PGN or Polyglot", "shogi": "SFEN or USI"}
_COMMENT = re.compile(r"[#;]|//|^\s*%")
_LAST_WORDS = {"resign", "win", "draw", "rep_draw", "toryo", "sennichite"}
_VARIANTS = re.compile(r"|standard|normal|chess|from position|.*960|fischer.*", re.IGNORECASE)
_LOOKS_LIKE: dict[GameName, re.Pattern[str]] = {
    "chess": re.compile(r"(?:[^/ ]+/){7}[^/ ]+ [wb] [-KQA-Hkqa-h]+ [-a-h]|startpos moves [a-h]\d"),
    "shogi": re.compile(r"(?:[^/ ]+/){8}[^/ ]+ [wb] |startpos moves \d[a-i]"),
}
_CHECKS = re.compile(r"\+?\d\+\d")  # of three-check: 3+3 before the counters, or +0+0 after them
_LOOKS_LIKE_PGN = re.compile(r"\[\s*\w+\s*\"|1\.")
# Matches every line, and captures the entry if it needs no tidying, as in all huge books.
_TIDY = {
    "chess": re.compile(
        r"(?:([0-9/A-Za-z]++ [wb] [-A-Za-z]++ [-a-h1-8]++(?>(?: [0-9]++ [0-9]++)?))"
        r"(?:(?:;| (?!moves)[a-z;])(?!.*(?:hmvc|fmvn)).*+| )?|.*+)\n"
    ),
    "shogi": re.compile(r"(?:(?:sfen )?([0-9/+A-Za-z]++ [wb] [-0-9A-Za-z]++ [0-9]++)|.*+)\n"),
}


def read_batches(path: Path, rules: Rules, plies: int | None) -> Iterator[EntryBatch]:
    _refuse_if_huge(path)
    kind = format_of(path)
    if kind in (".kif", ".kifu", ".ki2", ".csa"):
        raise FileError(path, None, f"a {rules.game} book is {_FORMATS[rules.game]} text")
    if kind == ".bin":
        _require(path, None, "chess", rules)
        from tourney.openings.polyglot import read_polyglot

        entries = read_polyglot(path, rules, plies)
        yield [0] * len(entries), entries
        return

    number, first = _first_entry(path)
    if kind == ".pgn" or _LOOKS_LIKE_PGN.match(first):
        _require(path, None, "chess", rules)
        games = read_games(path, read_blocks(path))
        rows = (row for game in games for row in _pgn_rows(path, game, rules, plies))
        while batch := list(islice(rows, 1000)):
            yield [number for number, _ in batch], [entry for _, entry in batch]
        return

    for game, pattern in _LOOKS_LIKE.items():
        if pattern.match(first) and not rules.variant:  # a ninth rank may be the pockets
            _require(path, number, game, rules)
    for number, block in read_blocks(path):
        yield _line_batch(number, block, rules.game, plies)


def _refuse_if_huge(path: Path) -> None:
    """A pass of its own, because counting is a hundred times faster than parsing."""
    lines = 0
    for chunk in read_chunks(path, MAX_BYTES):
        lines += chunk.count(b"\n")
        if lines > MAX_LINES:
            raise FileError(path, None, f"more than the limit of {MAX_LINES:,} lines")


def _require(path: Path, line: int | None, game: GameName, rules: Rules) -> None:
    if game != rules.game:
        problem = f"this is a {game} book, but the game is {rules.game}"
        raise FileError(path, line, f"{problem}, which needs {_FORMATS[rules.game]}")


def _first_entry(path: Path) -> tuple[int, str]:
    for number, line in numbered_lines(read_blocks(path)):
        if entry := _entry(line, "shogi", None):
            return number, entry
    return 0, ""


def _line_batch(number: int, block: str, game: GameName, plies: int | None) -> EntryBatch:
    entries = _TIDY[game].findall(block)
    numbers = range(number, number + len(entries))
    if all(entries):
        return numbers, entries
    entries = [
        tidy or _entry(line, game, plies)
        for tidy, line in zip(entries, block.split("\n"), strict=False)
    ]
    return list(compress(numbers, entries)), list(filter(None, entries))


def _entry(line: str, game: GameName, plies: int | None) -> str:
    """Empty for a blank line or a comment."""
    # Files that were joined keep their byte-order marks, and old ones end in Ctrl-Z.
    line = line.strip("\ufeff\x1a")
    words = _COMMENT.split(line, maxsplit=1)[0].strip().strip('"').split()
    for prefix in ("position", "sfen", "fen"):
        if len(words) > 1 and words[0] == prefix:
            del words[0]
    if len(words) > 1 and words[-1] in _LAST_WORDS:
        del words[-1]
    cut = words.index("moves") if "moves" in words[1:8] else len(words)
    position, moves = words[:cut], words[cut + 1 :]
    if game == "chess" and len(position) >= 4:
        checks = [word for word in position[4:7] if _CHECKS.fullmatch(word)][:1]
        counters = _counters([word for word in position[4:] if word not in checks], line)
        position[4:] = counters + checks if counters or not checks else ["0", "1", *checks]
        if checks and checks[0][0] != "+":
            position.insert(4, position.pop())
    return _join(" ".join(position), moves[:plies])


def _counters(words: list[str], line: str) -> list[str]:
    """A FEN's last two fields, from what follows the first four. EPD has operations for them."""
    given = list(takewhile(lambda word: word[0] in "-0123456789", words[:2]))
    clock, move = (re.search(rf"[\s;]{name}\s+(\d+)", line) for name in ("hmvc", "fmvn"))
    if not given and (clock or move):
        return [clock[1] if clock else "0", move[1] if move else "1"]
    return [*given, "1"] if len(given) == 1 else given


def _pgn_rows(
    path: Path, game: PgnGame, rules: Rules, plies: int | None
) -> Iterator[tuple[int, str]]:
    """Several, for games without tags, which only their results keep apart."""
    variant = game.tags.get("Variant", "")
    if not _VARIANTS.fullmatch(variant):
        from tourney.games.chess.variants import is_named

        if not is_named(rules, variant):
            problem = f"the variant {excerpt(variant)} is not the config's `variant`"
            raise FileError(path, game.line, problem)
    start = " ".join(game.tags.get("FEN", "").split()) or "startpos"
    number, moves, found = game.line, list[str](), False
    for line, token in game.tokens():
        if token in RESULTS:
            yield number, _join(start, moves[:plies])
            start, number, moves, found = "startpos", line, [], True
        else:
            number = number if moves else line
            moves.append(token)
    if moves or not found:
        yield number, _join(start, moves[:plies])


def _join(position: str, moves: Iterable[str]) -> str:
    played = " ".join(moves)
    return f"{position} moves {played}" if played else position
