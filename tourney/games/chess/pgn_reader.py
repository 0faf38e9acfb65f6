"""Splits PGN into games without playing through them.

python-chess's reader is far too slow on moves for a large file, and does not say on which line a
game or a mistake is.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tourney.errors import FileError
from tourney.text.files import Blocks
from tourney.text.safe import excerpt

MAX_GAME = 10_000_000  # characters

# No group is possessive, because Python 3.11.2 matches those wrongly.
# Many programs leave quotes in a value unescaped, so only a quote before a bracket ends it.
_VALUE = r'(?>(?:[^"\\\n]++|\\"(?!\][ \t]*\n)|\\\\?|"(?![ \t]*\]))*)'
_TAG = re.compile(rf'\[[ \t]*+(\w++)[ \t]*+"({_VALUE})"[ \t]*+\]')
_BAD_TAG = re.compile(r"\[[^\[\n]*+")
_AFTER_TAG = re.compile(r"\s*+(?:;[^\n]*+\s*+)*")
# A comment that runs into the next game's White tag was never closed.
_OPEN_COMMENT = re.compile(r'\{[^}\[]*+(?>(?:(?!(?<=\n)\[White ")\[[^}\[]*+)*)')
_COMMENT = re.compile(rf"{_OPEN_COMMENT.pattern}\}}|;[^\n]*+|[%#](?<![^\n].)[^\n]*+")
# Files that were joined keep their byte-order marks, and old ones end in Ctrl-Z.
_GAP = re.compile(rf"(?:[\s\ufeff\x1a]++|{_COMMENT.pattern})*")
_MOVETEXT = re.compile(rf"(?:[^\[{{;%#\ufeff\x1a]++|{_COMMENT.pattern}|[%#])*")
_TOKEN = re.compile(r"[()]|\$\d*|[^\s().…$+#!?]+")

_DASH = r" ?[-‐‑–—−:] ?"
_HALF = r"(?:1/2|½|=|0[.,]5)"
RESULT = re.compile(rf"(1{_DASH}0)|(0{_DASH}1)|({_HALF}{_DASH}{_HALF}|1/2|½)|\*")


def score_of(result: re.Match[str]) -> float | None:
    """White's score, for a match of `RESULT`. None if the game is unfinished."""
    return (None, 1.0, 0.0, 0.5)[result.lastindex or 0]


@dataclass(frozen=True, slots=True)
class PgnGame:
    line: int
    tags: dict[str, str]  # by name in lower case
    tag_text: str
    movetext_line: int
    movetext: str
    # Each is a line's number, and what is wrong there.
    bad_tag: tuple[int, str] | None = None
    open_comment: tuple[int, str] | None = None

    def tokens(self) -> Iterator[tuple[int, str]]:
        """The main line's moves and results with their line numbers, without any annotation."""
        depth = 0
        for number, line in enumerate(self.without_comments().split("\n"), self.movetext_line):
            for token in _TOKEN.findall(line):
                if token in ("(", ")"):
                    depth += 1 if token == "(" else -1
                elif depth <= 0 and token[0] != "$" and not token.isdigit():
                    yield number, token
        if depth:
            yield self.movetext_line, "(" if depth > 0 else ")"  # fails as a move, as it should

    def without_comments(self) -> str:
        return _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), self.movetext)


class PgnScanner:
    """Holds a block of a file at a time. The next game starts at `text[at]`."""

    def __init__(self, path: Path) -> None:
        self.text, self.at = "", 0
        self._path = path
        self._line, self._counted = 1, 0  # a line's number, and a place in the text on that line
        self._is_last_block = False

    def load(self, blocks: Blocks) -> Iterator[bool]:
        """Yields each time that there is more to scan: True if that is all that there is."""
        for number, block in blocks:
            rest = self.text[self.at :]
            self.text, self.at = rest + block, 0
            self._line, self._counted = number - rest.count("\n"), 0
            if len(rest) > MAX_GAME:
                problem = f"a game is over the limit of {MAX_GAME:,} characters"
                raise FileError(self._path, self._line, problem)
            yield False
        self._is_last_block = True
        yield True

    def next_game(self) -> PgnGame | None:
        """None at the end of the file, or if the game may go on in the next block."""
        text = self.text
        start = _skip(_GAP, text, self.at)
        tags, bad_tag, moves = self._tags(start)
        end = reached = _skip(_MOVETEXT, text, moves)
        is_open = text.startswith("{", end)
        if is_open:
            reached = _skip(_OPEN_COMMENT, text, end)
        if start == len(text) or (reached == len(text) and not self._is_last_block):
            return None
        self.at = end
        if is_open:
            following = _TAG.search(text, end)
            self.at = following.start() if following else len(text)
        # The arguments are in the order of their places, as `_line_at` needs.
        return PgnGame(
            line=self._line_at(start),
            bad_tag=None if bad_tag is None else self._mistake(bad_tag, "not a PGN tag"),
            movetext_line=self._line_at(moves),
            open_comment=self._mistake(end, "a comment is never closed") if is_open else None,
            tags=tags,
            tag_text=text[start:moves],
            movetext=text[moves:end],
        )

    def _tags(self, at: int) -> tuple[dict[str, str], int | None, int]:
        """The tags, the place of the first one that is malformed, and the place after them all."""
        text, tags, bad = self.text, dict[str, str](), None
        while text.startswith("[", at):
            if tag := _TAG.match(text, at):
                name = tag[1].lower()
                # A game may have no moves at all. Then the next one shows by repeating a tag.
                if name in tags and name in ("white", "black", next(iter(tags))):
                    break
                tags[name], at = _unescape(tag[2]), tag.end()
            else:
                bad, at = at if bad is None else bad, _skip(_BAD_TAG, text, at)
            at = _skip(_AFTER_TAG, text, at)
        return tags, bad, at

    def _mistake(self, at: int, problem: str) -> tuple[int, str]:
        words = excerpt(self.text[at : at + 100].partition("\n")[0], 60)
        return self._line_at(at), f"{problem}: {words}"

    def _line_at(self, at: int) -> int:
        """Places must be asked for in their order."""
        self._line += self.text.count("\n", self._counted, at)
        self._counted = at
        return self._line


def read_games(path: Path, blocks: Blocks) -> Iterator[PgnGame]:
    scanner = PgnScanner(path)
    for _ in scanner.load(blocks):
        yield from iter(scanner.next_game, None)


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at


def _unescape(value: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", value) if "\\" in value else value
