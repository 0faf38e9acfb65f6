"""Refuses text that would make the TOML reader slow or large, before the reader sees it.

The reader's cost grows with the square of a key's parts and of a number's digits, and each table
takes it hundreds of bytes. One pass over the text, in linear time, bounds all three.
"""

import re
from pathlib import Path

from tourney.errors import FileError

MAX_KEY_PARTS = 16
MAX_WORD = 1000  # characters of a key or value that is not in quotes
MAX_TABLES = 50_000  # and lists
MAX_TOKENS = 500_000

# Every alternative matches once it has begun, closed or not, so no text is scanned twice.
_TOKEN = re.compile(
    r"""
      (?P<comment> \#[^\n]* )
    | (?P<quoted> "{3} (?: [^"\\]++ | \\. | "(?!"{2}) )*+ "{0,5}
                | '{3} (?: [^']++ | '(?!'{2}) )*+ '{0,5}
                | " (?: [^"\\\n]++ | \\[^\n] )*+ "?
                | ' [^'\n]* '? )
    | (?P<word> [^\s\#"'.,=\[\]{}]+ )
    | (?P<mark> [.,=\[\]{}] | \n\s* )
    """,
    re.VERBOSE | re.DOTALL,
)


def refuse_oversized(text: str, path: Path) -> None:
    tables = dots = 0  # `dots` are those of the key that is being read
    for number, token in enumerate(_TOKEN.finditer(text)):
        mark = token["mark"]
        if mark == ".":
            dots += 1
        elif mark:
            tables += (mark in "[{") + (dots if mark in "=]" else 0)
            dots = 0
        if dots >= MAX_KEY_PARTS:
            problem = f"a dotted key has more than the limit of {MAX_KEY_PARTS} parts"
        elif len(token["word"] or "") > MAX_WORD:
            problem = f"a key or number is longer than the limit of {MAX_WORD:,} characters"
        elif tables > MAX_TABLES:
            problem = f"more than the limit of {MAX_TABLES:,} tables and lists"
        elif number >= MAX_TOKENS:
            problem = f"more than the limit of {MAX_TOKENS:,} keys, values and punctuation marks"
        else:
            continue
        raise FileError(path, text.count("\n", 0, token.start()) + 1, problem)
