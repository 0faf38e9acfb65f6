"""The flags of one fastchess or cutechess-cli command, and which of them have been used."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import TypeVar

from tourney.errors import InputError
from tourney.tools.moving.script import shown, unknowns

N = TypeVar("N", int, float)

_FLAG = re.compile(r"--?[A-Za-z]")
_OUTPUTS = ("-pgnout", "-epdout", "-event", "-site", "-log", "-output", "-report", "-resultformat")
_INTERVALS = ("-ratinginterval", "-scoreinterval", "-outcomeinterval", "-autosaveinterval")
_SWITCHES = ("-recover", "-debug", "-show-latency", "-check-mate-pvs", "-force-concurrency")
_NO_GAME_CHANGES = (*_OUTPUTS, *_INTERVALS, *_SWITCHES, "-crc32", "-bookmode")
# Flags and keys whose value need not be known.
_CAN_DO_WITHOUT = (*_OUTPUTS, *_INTERVALS, "-concurrency", "-srand", "name", "stderr")


class Runner(StrEnum):
    FASTCHESS = "fastchess"
    CUTECHESS = "cutechess-cli"


def is_flag(word: str) -> bool:
    return bool(_FLAG.match(word))


def number(kind: type[N], what: str, text: str) -> N:
    try:
        value = kind(text)
    except ValueError:
        value = None
    if value is None or not abs(value) < 2**64:
        wanted = "a whole number" if kind is int else "a number"
        raise InputError(f"{what} should be {wanted}, not {text!r}")
    return value


class Flags:
    """A flag is taken once. Whatever is never taken is named to the user."""

    def __init__(self, runner: Runner, words: Sequence[str]) -> None:
        """`words` begin with a flag. Raises InputError if one that matters is not known."""
        self.runner = runner
        self.notes: list[str] = []
        self._flags: list[tuple[str, list[str]]] = []
        missing = []
        for word in words:
            flag, values = self._flags[-1] if self._flags else ("", [])
            sources = " and ".join(unknowns(word))
            key, is_pair, _ = word.partition("=")
            if not sources and is_flag(word):
                self._flags.append((word, []))
            elif not sources:
                values.append(word)
            elif key in _CAN_DO_WITHOUT or (flag in _CAN_DO_WITHOUT and (is_pair or not values)):
                if flag not in _NO_GAME_CHANGES:
                    self.notes.append(f"left out {flag} {shown(word)}: cannot know {sources}")
                values += [] if is_pair else [""]
            else:
                missing.append(f"cannot know {sources}, in {flag} {shown(word)}")
        if missing:
            raise InputError(
                *dict.fromkeys(missing),
                "give the script's arguments after its name, and other values in the environment",
            )

    @property
    def is_fastchess(self) -> bool:
        return self.runner is Runner.FASTCHESS

    def add(self, flag: str, *values: str) -> None:
        """As if it came first, so that the command's own flags override it."""
        self._flags.insert(0, (flag, list(values)))

    def take_each(self, *names: str) -> list[tuple[str, list[str]]]:
        taken = [each for each in self._flags if each[0] in names]
        self._flags = [each for each in self._flags if each[0] not in names]
        return taken

    def has(self, name: str) -> bool:
        return bool(self.take_each(name))

    def text(self, name: str) -> str | None:
        """Of its last use."""
        return next((" ".join(values) for _, values in reversed(self.take_each(name))), None)

    def integer(self, name: str) -> int | None:
        text = self.text(name)
        return number(int, name, text) if text else None

    def pairs(self, name: str, *keys: str) -> dict[str, str] | None:
        """Its `key=value` words, if it is given."""
        taken, pairs = self.take_each(name), {}
        for word in (word for _, values in taken for word in values):
            key, _, value = word.partition("=")
            if key in keys and value:
                pairs[key] = value
            else:
                self.notes.append(f"left out {word!r} of {name}, which tourney does not know")
        return pairs if taken else None

    def left_out(self) -> Iterator[str]:
        harmless = dict.fromkeys(flag for flag, _ in self._flags if flag in _NO_GAME_CHANGES)
        for flag, values in self._flags:
            if flag not in harmless:
                yield f"left out {' '.join([flag, *values])}, which tourney does not have"
        if harmless:
            export = "; `tourney export` writes PGN at any time" * ("-pgnout" in harmless)
            yield f"left out {', '.join(harmless)}, on which no game depends{export}"
