"""What reading a shell script and a batch file have in common. Nothing in either is run.

What a branch sets holds inside it. If it cannot be told whether the branch is taken, a variable
then keeps the value that it had before, if it had one, and a command that uses it gets a note.
"""

import ast
import contextlib
import operator
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tourney.engines.locate import resolve

FOLDER = "PWD"  # the variable that holds the working folder
_UNKNOWN = re.compile("\0(.*?)\0")
_LONGEST_VALUE = 100_000
_MOST_STATEMENTS = 100_000
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
}


def unknown(source: str) -> str:
    """Stands for the value of this text of the script, and stays in one word."""
    return "\0" + re.sub(r"[\s\"]", "\1", shown(source)) + "\0"


def unknowns(text: str) -> list[str]:
    return [shown(source) for source in _UNKNOWN.findall(text)]


def shown(text: str) -> str:
    return text.replace("\0", "").replace("\1", " ")


def is_absolute(path: str) -> bool:
    """On any system."""
    return bool(re.match(r"[A-Za-z]:|[/\\]", path))


def joined(folder: str, path: str) -> str:
    """Windows' paths stay as they are on another system, and so do those that are not known."""
    if re.match(r"[A-Za-z]:|\0", path):
        return path
    if not Path(folder).is_absolute() and not is_absolute(path):
        return f"{folder}/{path}"
    return os.path.normpath(resolve(folder, path))


@dataclass(frozen=True)
class Value:
    items: tuple[str, ...]  # several in an array
    notes: frozenset[str] = frozenset()  # for a command that depends on it


@dataclass(frozen=True)
class Command:
    line: int
    words: tuple[str, ...]
    folder: str  # in which it would run
    notes: tuple[str, ...]


class Script:
    """The state of a script as it is read. Its methods raise ValueError if it is too large."""

    sigil = "${}"  # how a variable is written

    def __init__(self, path: Path, folder: Path, args: Sequence[str], env: Mapping[str, str]):
        self.commands: list[Command] = []
        self.args = [str(path.absolute()), *args]
        self.line = 0
        self._env = env
        self._values = {FOLDER: Value((str(folder.absolute()),))}
        self._outer: list[dict[str, Value]] = []  # the values before each open branch
        self._notes: set[str] = set()  # of the values that this statement has used
        self._pushed: list[str] = []
        self._statements = 0

    def begin_statement(self, line: int) -> None:
        self.line, self._notes = line, set()
        self._statements += 1
        if self._statements > _MOST_STATEMENTS:
            raise ValueError(f"the script has over {_MOST_STATEMENTS:,} steps")

    def note(self, text: str) -> None:
        self._notes.add(text)

    def get(self, name: str) -> tuple[str, ...] | None:
        if name.isdecimal():
            return tuple(self.args[int(name[:9]) :][:1]) or None
        if name in self._values:
            self._notes |= self._values[name].notes
            return self._values[name].items
        return self._from_environment(name)

    def set(self, name: str, *items: str) -> None:
        """The environment can stand in for a value that cannot be known."""
        if sum(len(item) + 1 for item in items) > _LONGEST_VALUE:
            raise ValueError(f"{name} has over {_LONGEST_VALUE:,} characters")
        if len(items) == 1 and _UNKNOWN.fullmatch(items[0]) and name != FOLDER:
            is_argument = shown(items[0]).strip("$%~{}").isdecimal()
            own = items[0] if is_argument else unknown(self.sigil.format(name))
            items = self._from_environment(name) or (own,)
        self._values[name] = Value(items, frozenset(self._notes))

    @property
    def folder(self) -> str:
        return "".join(self.get(FOLDER) or ())

    def change_folder(self, command: str, path: str) -> None:
        """`command` is `cd`, `pushd` or `popd`."""
        if command == "pushd":
            self._pushed.append(self.folder)
        elif command == "popd":
            path = self._pushed.pop() if self._pushed else "."
        self.set(FOLDER, joined(self.folder, path))

    def enter_branch(self) -> None:
        self._outer.append(dict(self._values))

    def leave_branch(self, fills_blanks: bool = True) -> None:
        """Without `fills_blanks`, a variable that was empty before the branch stays so."""
        before = self._outer.pop()
        for name, value in self._values.items():
            old = before.get(name)
            if value != old:
                is_blank = old is None or (fills_blanks and not any(old.items))
                kept = value if is_blank or not old else old
                what = "the folder" if name == FOLDER else self.sigil.format(name)
                taken = shown(" ".join(kept.items))
                note = f"{what} depends on a condition, and is taken to be {taken!r}"
                notes = {text for text in kept.notes if not text.startswith(f"{what} depends")}
                self._values[name] = replace(kept, notes=frozenset({*notes, note}))

    @contextlib.contextmanager
    def subshell(self) -> Iterator[None]:
        before = dict(self._values)
        yield
        self._values = before

    def add_command(self, words: Sequence[str]) -> None:
        """A line that can only be the rest of the one before is joined to it."""
        goes_on = re.match(r"-[a-z]", next((word for word in words if "=" not in word), ""))
        folder = self.folder
        if goes_on and self.commands:
            last = self.commands[-1]
            note = f"line {self.line} is read as part of the command, though nothing continues it"
            notes = (*last.notes, note, *sorted(self._notes))
            self.commands[-1] = replace(last, words=(*last.words, *words), notes=notes)
        elif words:
            notes = tuple(sorted(self._notes))
            self.commands.append(Command(self.line, tuple(words), folder, notes))

    def calculate(self, expression: str) -> str | None:
        """Whole numbers and variables, with + - * /."""

        def value(node: ast.expr) -> int:
            match node:
                case ast.Constant(int(number)):
                    return number
                case ast.Name(name):
                    return int("".join(self.get(name) or ())[:20])
                case ast.UnaryOp(ast.USub(), operand):
                    return -value(operand)
                case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                    return _OPERATORS[type(sign)](value(left), value(right))
            raise ValueError(expression)

        try:
            return str(value(ast.parse(expression.strip()[:200], mode="eval").body))
        except (SyntaxError, ValueError, ZeroDivisionError):
            return None

    def _from_environment(self, name: str) -> tuple[str, ...] | None:
        if name not in self._env:
            return None
        self.note(f"{self.sigil.format(name)} is taken from the environment")
        return (self._env[name],)
