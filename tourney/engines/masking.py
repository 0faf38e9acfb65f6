"""Hides secrets in what is said to and by an engine, because logs get published.

The secrets of its config are hidden wherever they stand. An inherited variable may be a secret
under any name, so its value is hidden too, unless it is plainly something else.
"""

import functools
import itertools
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote

from tourney.engines import secrets
from tourney.engines.spec import EngineSpec

_SHORTEST_VALUE = 4  # a value such as "1" is no secret, and occurs in every line
_SHORTEST_WORD = 8
_SHORTEST_UNFINISHED = 3  # less of a secret than this ends many a harmless text
_ENCODINGS = ("utf-8", "cp932", "cp1252")

_SYSTEM_VARIABLE = re.compile(
    r"PATH(EXT)?|HOME(DRIVE|PATH)?|(OLD)?PWD|SHELL|LANG(UAGE)?|LC_[A-Z]+|TZ|(COLOR)?TERM|DISPLAY"
    r"|USER(NAME|DOMAIN)?|LOGNAME|(HOST|COMPUTER)NAME|EDITOR|VISUAL|PAGER|OS|(OS|HOST|MACH)TYPE"
    r"|PROCESSOR_\w+|XDG_\w+|PYTHON[A-Z]+|(DY)?LD_\w+",
    re.IGNORECASE,
)
_ORDINARY_VALUE = re.compile(
    r"[a-z]{,5}|v?\d{1,3}(\.\d{1,3}){1,2}|\W*|(en|dis)abled|always|default|normal|warning|verbose"
    r"|release|engine|string|option|position|startpos|bestmove|ponder|resign|xboard",
    re.IGNORECASE,
)
_BEFORE_A_FIGURE = re.compile(r"\b(nodes|nps|(move|[wb])?time|[wb]inc|byoyomi|cp|min|max) -?\Z")

_Span = tuple[int, int, str]  # from, to, and what to write there


@dataclass(frozen=True)
class _Secret:
    text: str
    stand_in: str

    def spans(self, text: str) -> Iterator[_Span]:
        start = text.find(self.text)
        while start >= 0:
            end = start + len(self.text)
            if self.stands_at(text, start, end):
                yield start, end, self.stand_in
            start = text.find(self.text, start + 1)

    def stands_at(self, text: str, start: int, end: int) -> bool:
        return True

    def at_start(self, text: str) -> Iterator[_Span]:
        """What is left of it in a text whose start was cut off."""
        for size in range(1, min(len(self.text), len(text) + 1)):
            if text.startswith(self.text[-size:]):
                yield 0, size, self.stand_in

    def at_end(self, text: str, shortest: int) -> Iterator[_Span]:
        for size in range(shortest, min(len(self.text), len(text) + 1)):
            if text.endswith(self.text[:size]):
                yield len(text) - size, len(text), self.stand_in


class _Word(_Secret):
    """One that may also occur by chance, as a part of a word or as a figure of the protocol."""

    def stands_at(self, text: str, start: int, end: int) -> bool:
        before, after = text[max(0, start - 12) : start], text[end : end + 1]
        if not self.text.isdigit():
            return not (before[-1:].isalnum() or after.isalnum())
        return not (before[-1:].isdigit() or after.isdigit() or _BEFORE_A_FIGURE.search(before))


class Mask:
    """Writes `$NAME` for a variable's value, and HIDDEN for a secret of `args` or `options`."""

    def __init__(self, configured: Iterable[_Secret], inherited: Iterable[_Secret] = ()) -> None:
        self._configured = tuple(dict.fromkeys(configured))
        self._secrets = tuple(dict.fromkeys([*self._configured, *inherited]))

    @classmethod
    def of(cls, spec: EngineSpec, inherited: Mapping[str, str]) -> Self:
        hidden = list(_of_settings(spec.args, spec.options))
        for name, value in spec.env.items():
            hidden += _of_secret(value, f"${name}")
            hidden += (_Secret(part, f"${name}") for part in _long(secrets.in_value(name, value)))
        public = _public_text(spec)
        found = (_of_inherited(name, value, public) for name, value in inherited.items())
        return cls(hidden, itertools.chain.from_iterable(found))

    @classmethod
    def of_settings(cls, args: Sequence[str], options: Mapping[str, str]) -> Self:
        return cls(_of_settings(args, options))

    def __call__(self, text: str) -> str:
        return _covered(text, _spans(self._secrets, text))

    def sent(self, text: str) -> str:
        """For our own commands, in which an inherited value can stand only by chance."""
        return _covered(text, _spans(self._configured, text))

    def after_cut(self, text: str) -> str:
        """For the rest of a text that was cut, perhaps in the middle of a secret."""
        ends = [span for secret in self._secrets for span in secret.at_start(text)]
        return _covered(text, _spans(self._secrets, text) + ends)

    def before_cut(self, text: str) -> str:
        starts = [span for secret in self._secrets for span in secret.at_end(text, 1)]
        return _covered(text, _spans(self._secrets, text) + starts)

    def pieces(self, texts: Sequence[str]) -> list[str]:
        """For texts that follow each other, where a secret may begin in one and end in the next."""
        whole = "".join(texts)
        spans = _spans(self._secrets, whole)
        for secret in self._secrets:
            spans += secret.at_end(whole, _SHORTEST_UNFINISHED)
        masked, at = [], 0
        for text in texts:
            inside = [
                (max(0, start - at), end - at, stand_in)
                for start, end, stand_in in spans
                if text and start < at + len(text) and end > at
            ]
            masked.append(_covered(text, inside))
            at += len(text)
        return masked


def _spans(hidden: Iterable[_Secret], text: str) -> list[_Span]:
    return [span for secret in hidden if secret.text in text for span in secret.spans(text)]


def _covered(text: str, spans: list[_Span]) -> str:
    """Where secrets overlap, the first one's stand-in covers them all."""
    parts, done = [], 0
    for start, end, stand_in in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= done:
            parts += [text[done:start], stand_in]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def _of_settings(args: Sequence[str], options: Mapping[str, str]) -> Iterator[_Secret]:
    values = list(secrets.in_args(args))
    for name, value in options.items():
        values += secrets.in_value(name, value)
    for value in filter(str.strip, values):
        yield from _of_secret(value, secrets.HIDDEN) or [_Word(value, secrets.HIDDEN)]


def _of_secret(value: str, stand_in: str) -> list[_Secret]:
    """The value, and each of its lines and long words, which an engine may repeat alone."""
    texts = [*_lines(value), *_long(value.split(), _SHORTEST_WORD)]
    return [_Secret(form, stand_in) for text in texts for form in _forms(text)]


def _of_inherited(name: str, value: str, public: str) -> Iterator[_Secret]:
    if _SYSTEM_VARIABLE.fullmatch(name):
        return
    stand_in = f"${name}"
    for part in secrets.in_value(name, value):
        yield from _of_secret(part, stand_in)
    if _names_files(value):
        return
    words = [word for word in _long(value.split(), _SHORTEST_WORD) if not word.isalpha()]
    for text in (*_lines(value), *words):
        if _ORDINARY_VALUE.fullmatch(text) or text.lower() in public:
            continue
        kind = _Word if text.isdigit() or len(text) < _SHORTEST_WORD else _Secret
        yield from (kind(form, stand_in) for form in _forms(text))


def _names_files(value: str) -> bool:
    paths = value.split(os.pathsep)
    return any(os.path.isabs(path) and os.path.exists(path) for path in paths)  # noqa: PTH110, PTH117


def _public_text(spec: EngineSpec) -> str:
    """What the log says of the engine anyway."""
    settings = {f"options.{name}": value for name, value in spec.options.items()}
    shown = secrets.shown(settings | {"args": spec.args})
    return f"{spec.name} {spec.command} {spec.limits} {shown}".lower()


def _lines(value: str) -> list[str]:
    return _long(line.strip() for line in (*value.splitlines(), " ".join(value.split())))


def _long(texts: Iterable[str], shortest: int = _SHORTEST_VALUE) -> list[str]:
    return [text for text in texts if len(text) >= shortest]


@functools.lru_cache(maxsize=1024)
def _forms(text: str) -> frozenset[str]:
    """As it may come back: quoted by a program, or in an encoding that we read as UTF-8."""
    data = text.encode(errors="surrogateescape")
    forms = {text, repr(text)[1:-1], json.dumps(text)[1:-1], quote(data, safe="")}
    encoded = [data, *(text.encode(encoding, "replace") for encoding in _ENCODINGS)]
    return frozenset(forms | {each.decode(errors="replace") for each in encoded})
