"""Splits a shell script into statements, and a word into its quoted and substituted parts.

shlex cannot serve: it drops the quotes that decide what is expanded, and cuts `$(a b)` in two.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_CLOSERS = {"$(": ")", "${": "}", '"': '"', "`": "`", "(": ")"}
_PLAIN_PART = re.compile(r"\\.|\$(?:[A-Za-z_]\w*|[\d@*#?$!])|.", re.DOTALL | re.ASCII)
_BLANK = re.compile(r"(?:[^\S\n]|\\[^\S\n]*(?:\n|\Z))+|#.*")
_REDIRECTION = re.compile(r"\d*(?:&>>?|[<>]&|<<<|<<-?|>>|[<>]\|?)")
_OPERATOR = re.compile(r"&&|\|\||;;|\|&|[;&|()\n]")
_FUNCTION = re.compile(r"(?:function +)?([\w:.-]+) *\( *\)|function +([\w:.-]+)")
_KEYWORDS = frozenset(
    {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "{", "}", "!"}
)


class Statement(NamedTuple):
    """A command, or one keyword or operator. Its words are as they were written."""

    line: int
    words: tuple[str, ...]


def statements(text: str) -> Iterator[Statement]:
    """Without comments, redirections and here-documents. Raises ValueError for an open quote."""
    words: list[str] = []
    first, is_target = 0, False
    for line, token in _tokens(text):
        if words[:1] == ["[["] and words[-1] != "]]" and token != "\n":
            words.append(token)
        elif token == "in" and words[:1] == ["case"]:
            yield Statement(first, tuple(words))
            words = []
        elif _REDIRECTION.fullmatch(token):
            is_target = True
        elif _OPERATOR.fullmatch(token) or (token in _KEYWORDS and not words):
            if words:
                yield Statement(first, tuple(words))
            if token not in ("\n", ";"):
                yield Statement(line, (token,))
            words, is_target = [], False
        elif is_target:
            is_target = False
        elif not words and _FUNCTION.fullmatch(token):
            yield Statement(line, ("function", _FUNCTION.sub(r"\1\2", token)))
        else:
            first = first if words else line
            words.append(token)


def parts(text: str, quoted: bool) -> Iterator[str]:
    """Each is a character, an escape, a quoted string or a substitution."""
    at = 0
    while at < len(text):
        end = _part_end(text, at, quoted)
        yield text[at:end]
        at = end


def _tokens(text: str) -> Iterator[tuple[int, str]]:
    text += "\n"
    at, line, last, document = 0, 1, "\n", None
    while at < len(text):
        blank = _BLANK.match(text, at)
        begins = last in _KEYWORDS or _OPERATOR.fullmatch(last)
        found = blank or _REDIRECTION.match(text, at) or _OPERATOR.match(text, at)
        found = found or (_FUNCTION.match(text, at) if begins else None)
        try:
            end = found.end() if found else _word_end(text, at)
        except ValueError as error:
            raise ValueError(f"{error} on line {line}") from None
        token = text[at:end]
        if not blank:
            if last in ("<<", "<<-"):
                delimiter = re.escape(token.strip("'\"\\"))
                document = re.compile(rf"(?m)^\t*{delimiter}$")
            yield line, token
            last = token
        if token == "\n" and document:
            closing, document = document.search(text, end), None
            end = closing.end() if closing else end
        line += text.count("\n", at, end)
        at = end
    yield line, "\n"


def _word_end(text: str, at: int) -> int:
    while at < len(text):
        opens_array = text[at] == "(" and text[at - 1] == "="
        if not opens_array and (text[at].isspace() or text[at] in ";&|()<>"):
            break
        at = _part_end(text, at, quoted=False)
    return at


def _part_end(text: str, at: int, quoted: bool) -> int:
    if text[at] == "'" and not quoted:
        if text.find("'", at + 1) < 0:
            raise ValueError("nothing closes the '")
        return text.index("'", at + 1) + 1
    opener = next((each for each in _CLOSERS if text.startswith(each, at)), None)
    if not opener or (quoted and opener == "("):
        plain = _PLAIN_PART.match(text, at)
        assert plain
        return plain.end()
    at += len(opener)
    quoted = opener == '"' or (quoted and opener == "${")
    while not text.startswith(_CLOSERS[opener], at):
        if at >= len(text):
            raise ValueError(f"nothing closes the {opener}")
        if opener.endswith("(") and text[at] == "#" and text[at - 1].isspace():
            at = max(at + 1, text.find("\n", at))
        else:
            at = _part_end(text, at, quoted)
    return at + 1
