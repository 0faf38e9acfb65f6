"""Makes text from users and engines safe to show, or to write on one line."""

import re
import unicodedata


def one_line(text: str) -> str:
    """Line breaks, control characters and lone surrogates become spaces."""
    return "".join(c if c.isprintable() or c == "\u3000" else " " for c in text)


def excerpt(text: str, width: int = 100) -> str:
    return one_line(text[:width]) + ("..." if len(text) > width else "")


# Controls, format characters (bidi overrides among them), lone surrogates, and line breaks.
_UNSAFE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_EDGE_SPACE = re.compile(r"\A\s|\s\Z")


def printable(text: str) -> str:
    """One line that cannot steer a terminal. Escapes keep different names looking different."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in _UNSAFE else c for c in text)


def distinct_line(name: str) -> str:
    """As `printable`, and also different for names that differ only in spaces at either end."""
    return _EDGE_SPACE.sub(lambda space: f"\\u{ord(space[0]):04x}", printable(name))
