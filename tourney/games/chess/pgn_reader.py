"""Splits PGN into games without playing through them.

python-chess's reader is far too slow on moves for a large file, and does not say on which line a
game or a mistake is.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tourney.errors import FileError
from tourney.text.safe import excerpt

MAX_GAME = 10_000_000  # characters
RESULTS = {"1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5, "½-½": 0.5, "*": None}

# No group is possessive, because Python 3.11.2 matches those wrongly.
# Many programs leave quotes in a value unescaped, so only a quote before a bracket ends it.
_VALUE = r'(?>(?:[^"\\\n]++|\\"(?!\][ \t]*\n)|\\\\?|"(?![ \t]*\]))*)'
_TAG = re.compile(rf'\[[ \t]*+(\w++)[ \t]*+"({_VALUE})"[ \t]*+\]')
_COMMENT = re.compile(r"\{[^}]*+\}|;[^\n]*+|[%#](?<![^\n].)[^\n]*+")
_TAG_LINE = rf"{_TAG.pattern}\s*+(?:;[^\n]*+\s*+)*"
# A game may have no moves at all; then the next one shows by repeating its first tag.
_GAME = re.compile(
    rf"(?:[\s\ufeff\x1a]++|{_COMMENT.pattern})*"
    rf"(?P<tags>(?=\[[ \t]*(?P<first>\w+)){_TAG_LINE}(?:(?!\[[ \t]*(?P=first)\b){_TAG_LINE})*|)"
    rf"(?P<moves>(?:[^\[{{;%#\ufeff\x1a]++|{_COMMENT.pattern}|[%#])*)"
)
_UNCLOSED = "a comment is never closed"
_TOKEN = re.compile(r"[()]|\$\d*|[^\s().…$+#!?]+")


@dataclass(frozen=True, slots=True)
class PgnGame:
    line: int
    tags: dict[str, str]
    movetext_line: int
    movetext: str

    def tokens(self) -> Iterator[tuple[int, str]]:
        """The main line's moves and results with their line numbers, without any annotation."""
        bare = _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), self.movetext)
        depth = 0
        for number, line in enumerate(bare.split("\n"), self.movetext_line):
            for token in _TOKEN.findall(line):
                if token in ("(", ")"):
                    depth += 1 if token == "(" else -1
                elif depth <= 0 and token[0] != "$" and not token.isdigit():
                    yield number, token
        if depth:
            yield self.movetext_line, "(" if depth > 0 else ")"  # fails as a move, as it should


def read_games(path: Path, blocks: Iterable[tuple[int, str]]) -> Iterator[PgnGame]:
    text, line = "", 1
    for block in _then_none(block for _, block in blocks):
        text += block or ""
        at = 0
        while at < len(text):
            match = _GAME.match(text, at)
            assert match is not None  # every part is optional
            end = match.end()
            stop = text[end : end + 1]
            if block is not None and stop in ("", "{"):
                break  # the game, or its comment, goes on in the next block
            if stop == "{" or end == at:
                problem = _UNCLOSED if stop == "{" else "not a PGN tag"
                words = excerpt(text[end : text.index("\n", end)], 60)
                raise FileError(path, line + text.count("\n", at, end), f"{problem}: {words}")
            if '\n[White "' in match["moves"]:  # the next game, swallowed by a comment
                opened = text.rindex("{", at, text.index('\n[White "', match.start("moves")))
                raise FileError(path, line + text.count("\n", at, opened), _UNCLOSED)
            if match["tags"] or match["moves"]:
                tags = {name: _unescape(value) for name, value in _TAG.findall(match["tags"])}
                first = line + text.count("\n", at, match.start("tags"))
                yield PgnGame(first, tags, first + match["tags"].count("\n"), match["moves"])
            line += text.count("\n", at, end)
            at = end
        text = text[at:]
        if len(text) > MAX_GAME:
            raise FileError(path, line, f"a game is over the limit of {MAX_GAME:,} characters")


def _unescape(value: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", value) if "\\" in value else value


def _then_none(blocks: Iterable[str]) -> Iterator[str | None]:
    yield from blocks
    yield None
