"""An engine's options: those that it offers, and the values that it has been given."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass


def parse_integer(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[+-]?[0-9]{1,19}", text) else None


@dataclass(frozen=True)
class Option:
    """An option as an engine advertises it, with UCI's names for the types."""

    name: str
    type: str
    default: str = ""
    low: int | None = None
    high: int | None = None
    choices: tuple[str, ...] = ()
    encoding: str = "utf-8"  # in which the engine wrote it, and expects to read it

    def objection(self, value: str) -> str | None:
        """What the option takes, if `value` is not that."""
        if self.type in ("check", "button") and value.lower() not in ("true", "false"):
            return "true or false"
        if self.choices and value.lower() not in (choice.lower() for choice in self.choices):
            return f"one of {', '.join(self.choices)}"
        if self.type == "spin":
            number = parse_integer(value)
            if self.low is None or self.high is None:
                return None if number is not None else "a whole number"
            if number is None or not self.low <= number <= self.high:
                return f"a whole number from {self.low} to {self.high}"
        return None

    def spelled(self, value: str) -> str:
        """The value in the letter case that the engine expects."""
        if self.type in ("check", "button"):
            return value.lower()
        return next((choice for choice in self.choices if choice.lower() == value.lower()), value)


class EngineOptions:
    """The options of one running engine. Letter case plays no part in their names."""

    def __init__(self, offered: Iterable[Option] = ()) -> None:
        self.reply: str | None = None  # what the engine said when it was last given values
        self._offered = {option.name.lower(): option for option in offered}
        self._sent: dict[str, str] = {}

    def __iter__(self) -> Iterator[Option]:
        return iter(self._offered.values())

    def add(self, option: Option) -> None:
        self._offered.setdefault(option.name.lower(), option)

    def get(self, name: str) -> Option | None:
        return self._offered.get(name.lower())

    def value(self, name: str) -> str | None:
        """An option's value now, if the engine has that option."""
        option = self.get(name)
        return self._sent.get(name.lower(), option.default if option else None)

    def changes(
        self, implied: Mapping[str, str], *chosen: Mapping[str, str]
    ) -> list[tuple[Option, str]]:
        """The values that must be sent before a game. They count as sent from now on.

        An `implied` value is set only if the engine offers it. Each table of `chosen` overrides
        what comes before it. An option that only an earlier game set goes back to its default.
        """
        names = {name.lower() for table in chosen for name in table}
        wanted = {
            name.lower(): (option, value)
            for name, value in implied.items()
            if name.lower() not in names
            and (option := self.get(name))
            and not option.objection(value)
            and (name.lower() in self._sent or option.default != value)
        }
        for table in chosen:
            for name, value in table.items():
                wanted[name.lower()] = self.get(name) or Option(name, "string"), value
        for name in self._sent:
            known = self.get(name)
            if known and name not in wanted:
                wanted[name] = known, known.default
        changes = []
        for name, (option, value) in wanted.items():
            value = option.spelled(value)
            if self._sent.get(name) != value:
                self._sent[name] = value
                if option.type != "button" or value == "true":
                    changes.append((option, value))
        return changes
