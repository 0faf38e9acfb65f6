"""Which of an engine's settings are secret, and what stands for them in a log or on a page.

Logs get published. Every value of `env` is secret. So is each part of `args` and `options` that its
name or its form shows to be a key, a password or a token.

A log holds a seal in place of each secret. A seal has an HMAC under a key that stays on the user's
machine, so it shows any change there and gives nothing to guess from elsewhere. It also has one
byte of a plain hash, which shows 255 of 256 changes without the key. That byte has no salt on
purpose: it is the same in every log, so many logs tell no more than one.

Settings are a flat table with the keys `args`, `options.NAME` and `env.NAME`. Other keys pass
through.
"""

import contextlib
import functools
import hashlib
import hmac
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import platformdirs

HIDDEN = "<hidden>"
KEY_FILE_VARIABLE = "TOURNEY_KEY_FILE"

Settings = Mapping[str, Any]
_Span = tuple[int, int]

_SEAL = re.compile(r"<hidden-(?P<key>[0-9a-f]{8})-[0-9a-f]{16}-(?P<byte>[0-9a-f]{2})>")
_KEY_BYTES = 32

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_NAME = re.compile(
    r"pass(word|wd|phrase|code)|secret|credential|authori[sz]ation|bearer|cookie"
    r"|(api|access|auth|licen[cs]e|private)(key|token|code)|(token|key|pin)(code|value)"
    r"|token$|パスワード"
)
# These have other meanings, as in "Key Squares" and "Pin Penalty", so they must end the name.
_SECRET_LAST_WORDS = {"key", "keys", "pass", "pw", "pwd", "pin", "otp", "auth", "jwt", "sig"}
_SECRET_LAST_WORDS |= {"signature", "license", "licence"}
_PLACE_WORDS = {"file", "path", "dir", "folder"}
_SWITCH = re.compile(r"|true|false|on|off|yes|no|none|<empty>|[01]", re.IGNORECASE)
_SMALL_NUMBER = re.compile(r"-?\d{1,3}(\.\d+)?")

_FLAG = re.compile(r"(?:--?|/)[\w.-]+")
_ASSIGNMENT = re.compile(r"(?P<name>[\w./ -]+)(=|: +)(?P<value>.*)", re.DOTALL)
# These find secrets inside a longer text, such as a URL, JSON or a shell's command line.
_INNER_NAME = re.compile(
    r"(?<![\w.-])(?:(?P<name>[\w.-]+)[\"']?\s*[=:](?!//)|(?P<flag>-[\w.-]+)\s(?!\s*-))\s*"
)
_INNER_VALUE = re.compile(r"\"([^\"]*)\"|'([^']*)'|((?:Bearer |Basic )?[^\s&;\"']+)")
_SECRET_FORMS = (
    re.compile(r"://[^\s/:@]*:([^\s/]+)@"),
    re.compile(r"(?<![^\s=\"'])[\w.%-]+:(?!//)([^\s/\\]{1,256})@[\w\[]"),
    re.compile(r"https?://([^\s/:@]+)@"),
    re.compile(r"\bBearer +([\w.~+/=-]+)"),
    re.compile(r"(?<![\w/\\.-])((?:sk-|gh[opsu]_|github_pat_|hf_|lip_|eyJ)[\w.-]{20,})"),
)


def logged(settings: Settings) -> dict[str, Any]:
    """A config's settings as a log may hold them."""
    return {key: _replaced(key, value, seal_of) for key, value in settings.items()}


def shown(settings: Settings) -> dict[str, Any]:
    """The settings of a config, or of a log, with HIDDEN for each secret."""

    def one(key: str, value: Any) -> Any:
        if _seals(value):
            return _with_seals_as(HIDDEN, value)
        return _replaced(key, value, lambda _: HIDDEN)

    return {key: one(key, value) for key, value in settings.items()}


def without_key(settings: Settings) -> dict[str, Any]:
    """Logged settings in a form that is the same on every machine, to make a name from."""
    return {key: _without_key(value) for key, value in settings.items()}


def same(first: Any, second: Any) -> bool:
    """Whether two logged values of a setting stand for one value."""
    if first == second:
        return True
    if _without_key(first) != _without_key(second):
        return False
    pairs = zip(_seals(first), _seals(second), strict=True)
    return all(one[0] == other[0] for one, other in pairs if one["key"] == other["key"])


def in_args(args: Sequence[str]) -> Iterator[str]:
    for arg, spans in zip(args, _spans_of_args(args), strict=True):
        yield from (arg[start:end] for start, end in spans)


def in_value(name: str, value: str) -> list[str]:
    """The secrets in the value of an option or a variable."""
    return [value[start:end] for start, end in _spans_of_value(name, value)]


def _is_secret(name: str, value: str) -> bool:
    words = [word.lower() for word in _WORD.findall(name)] or [""]
    if _SWITCH.fullmatch(value) or words[-1] in _PLACE_WORDS:
        return False
    if _SECRET_NAME.search(re.sub(r"[\W\d_]", "", name.lower())):
        return True
    return words[-1] in _SECRET_LAST_WORDS and not _SMALL_NUMBER.fullmatch(value)


def _spans_of_value(name: str, value: str) -> list[_Span]:
    return [(0, len(value))] if _is_secret(name, value) else _spans_inside(value)


def _spans_of_args(args: Sequence[str]) -> Iterator[list[_Span]]:
    for before, arg in zip(("", *args), args, strict=False):
        assignment = _ASSIGNMENT.fullmatch(arg)
        if _FLAG.fullmatch(before) and not arg.startswith("--") and _is_secret(before, arg):
            yield [(0, len(arg))]
        elif assignment and _is_secret(assignment["name"], assignment["value"]):
            yield _joined([assignment.span("value"), *_spans_inside(arg)])
        else:
            yield _spans_inside(arg)


def _spans_inside(text: str) -> list[_Span]:
    spans = [found.span(1) for form in _SECRET_FORMS for found in form.finditer(text)]
    for named in _INNER_NAME.finditer(text):
        value = _INNER_VALUE.match(text, named.end())
        group = value.lastindex if value else None
        if value and group and _is_secret(named["name"] or named["flag"], value[group]):
            spans.append(value.span(group))
    return _joined(spans)


def _joined(spans: list[_Span]) -> list[_Span]:
    """In order, with those that overlap as one."""
    joined: list[_Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _replaced(key: str, value: Any, stand_in: Callable[[str], str]) -> Any:
    def replace(text: str, spans: list[_Span]) -> str:
        for start, end in reversed(spans):
            text = text[:start] + stand_in(text[start:end]) + text[end:]
        return text

    kind, _, name = key.partition(".")
    if kind == "args" and isinstance(value, list | tuple):
        args = [str(arg) for arg in value]
        return list(map(replace, args, _spans_of_args(args)))
    if kind == "options" and isinstance(value, str):
        return replace(value, _spans_of_value(name, value))
    if kind == "env" and isinstance(value, str):
        return stand_in(value)
    return value


def _seals(value: Any) -> list[re.Match[str]]:
    return list(_SEAL.finditer(str(value)))


def _without_key(value: Any) -> Any:
    return _with_seals_as(r"<hidden-\g<byte>>", value)


def _with_seals_as(template: str, value: Any) -> Any:
    if isinstance(value, list):
        return [_with_seals_as(template, each) for each in value]
    return _SEAL.sub(template, value) if isinstance(value, str) else value


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="surrogateescape")).hexdigest()[:12]


def seal_of(secret: str) -> str:
    return seal_of_digest(digest_of(secret))


def seal_of_digest(digest: str) -> str:
    key = _key(os.environ.get(KEY_FILE_VARIABLE))
    key_id = hmac.digest(key, b"id", "sha256").hex()[:8]
    code = hmac.digest(key, digest.encode(errors="replace"), "sha256").hex()[:16]
    return f"<hidden-{key_id}-{code}-{digest[:2]}>"


@functools.cache
def _key(chosen_file: str | None) -> bytes:
    """The user's key, made on first use. If none can be kept, one that lasts for this process."""
    key = os.urandom(_KEY_BYTES)
    with contextlib.suppress(OSError, RuntimeError):  # the latter if there is no home folder
        path = Path(chosen_file or platformdirs.user_state_path("tourney", appauthor=False) / "key")
        if not path.exists():
            _write_privately(path, key.hex().encode())
        kept = path.read_bytes().strip()
        if len(kept) >= _KEY_BYTES:  # a shorter one could be guessed
            return kept
    return key


def _write_privately(path: Path, data: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, staged = tempfile.mkstemp(dir=path.parent)  # only its owner can read it
    with os.fdopen(descriptor, "wb") as file:
        file.write(data)
    Path(staged).replace(path)
