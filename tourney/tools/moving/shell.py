"""Works out the commands of a shell script, as far as that needs no other program."""

import contextlib
import glob
import operator
import os
import re
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from tourney.tools.moving.script import Script, joined, unknown, unknowns
from tourney.tools.moving.shell_blocks import (
    Block,
    Case,
    For,
    Function,
    Group,
    If,
    Node,
    While,
    parse,
)
from tourney.tools.moving.shell_syntax import Statement, statements
from tourney.tools.moving.shell_words import Expander

Status = bool | None  # of a command; None if it cannot be told

_MOST_TURNS = 100  # of a loop
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=(.*)", re.DOTALL | re.ASCII)
_DECLARING = ("export", "local", "declare", "readonly", "typeset")
_COMPARISONS = ("-eq", "-ne", "-lt", "-le", "-gt", "-ge")
_FILE_TESTS: Mapping[str, Callable[[str], bool]] = {
    **dict.fromkeys(("-e", "-r", "-s"), os.path.exists),
    "-f": os.path.isfile,
    "-d": os.path.isdir,
    "-x": lambda path: os.access(path, os.X_OK),
}


class ShellScript(Script):
    """`exit` is passed over, since a script may take it only for want of an argument."""

    def __init__(
        self, path: Path, folder: Path, args: Sequence[str], env: Mapping[str, str], decides: bool
    ) -> None:
        """Unless it `decides` conditions, it goes through every branch."""
        super().__init__(path, folder, args, env)
        self._decides = decides
        self._expander, self._testing = Expander(self), Expander(self, unset="")
        self._functions: dict[str, Block] = {}
        self._exported: dict[str, None] = {}
        self._leaving = ""  # `break`, `continue` or `return`, until it has got there

    def read(self, text: str) -> None:
        self._follow(parse(text))

    def _follow(self, block: Block, is_condition: bool = False) -> Status:
        """Outside a condition, a program is taken to succeed."""
        status: Status = True
        joint, negates = "", False
        for node in block:
            word = node.words[0] if isinstance(node, Statement) else ""
            if self._leaving:
                break
            if word in ("&&", "||", "!", "|", "|&", "&"):
                joint, negates = word if word in ("&&", "||") else joint, word == "!"
                continue
            if joint and status is None:
                self._perhaps([node])
            elif not joint or status == (joint == "&&"):
                status = self._node(node, is_condition)
                status = None if status is None else status != negates
            joint, negates = "", False
        return status

    def _perhaps(self, block: Block, fills_blanks: bool = True) -> None:
        self.enter_branch()
        self._follow(block)
        self.leave_branch(fills_blanks)
        self._leaving = ""

    def _node(self, node: Node, is_condition: bool) -> Status:
        match node:
            case Statement(line, words):
                self.begin_statement(line)
                return self._statement(words, None if is_condition else True)
            case Function(name, body):
                self._functions[name] = body
            case Group(body, is_subshell):
                with self.subshell() if is_subshell else contextlib.nullcontext():
                    return self._follow(body, is_condition)
            case If():
                self._if(node)
            case While():
                self._while(node)
            case For():
                self._for(node)
            case Case():
                self._case(node)
        return True

    def _holds(self, condition: Block) -> Status:
        status = self._follow(condition, is_condition=True)
        return status if self._decides else None

    def _if(self, node: If) -> None:
        holds = self._holds(node.condition)
        if holds is None:
            self._perhaps(node.then)
            self._perhaps(node.otherwise)
        else:
            self._follow(node.then if holds else node.otherwise)

    def _while(self, node: While) -> None:
        for _ in range(_MOST_TURNS):
            holds = self._holds(node.condition)
            if holds is None:
                self._perhaps(node.body, fills_blanks=False)
            if not (holds and self._turn(node.body)):
                break

    def _for(self, node: For) -> None:
        line, words = node.head
        self.begin_statement(line)
        name, values = "".join(words[1:2]), []
        for word in self._expander.words(words[3:] if words[2:] else ['"$@"']):
            is_pattern = "*" in word and not unknowns(word + self.folder)
            matches = glob.glob(word, root_dir=self.folder) if is_pattern else []  # noqa: PTH207
            values += sorted(matches) or [word]
        for value in values[:_MOST_TURNS] if name else [""]:
            self.begin_statement(line)
            self.set(name, value)
            if not self._turn(node.body):
                break

    def _turn(self, body: Block) -> bool:
        """Whether the loop goes on."""
        self._follow(body)
        leaving, self._leaving = self._leaving, "return" * (self._leaving == "return")
        return leaving in ("", "continue")

    def _case(self, node: Case) -> None:
        self.begin_statement(node.head.line)
        word = self._testing.text("".join(node.head.words[1:2]))
        for patterns, body in node.arms:
            if unknowns(word) or not self._decides:
                self._perhaps(body, fills_blanks=False)
            elif any(fnmatchcase(word, self._testing.text(each)) for each in patterns):
                self._follow(body)
                break

    def _statement(self, written: Sequence[str], usual: Status) -> Status:
        """`usual` is the status of another program."""
        assignments = [_ASSIGNMENT.fullmatch(word) for word in written]
        if written[0] in ("[", "[[", "test"):
            return self._test(
                self._testing.words(written[1 : None if written[0] == "test" else -1])
            )
        if written[0] in _DECLARING or all(assignments):
            for found in filter(None, assignments):
                self._assign(*found.groups())
            if written[0] == "export":
                self._exported |= {word.partition("=")[0]: None for word in written[1:]}
            return True
        return self._command(self._expander.words(written), usual)

    def _command(self, words: list[str], usual: Status) -> Status:
        match words:
            case ["true" | "false" as truth]:
                return truth == "true"
            case ["cd" | "pushd" | "popd", *_]:
                self.change_folder(words[0], words[-1] if words[1:] else ".")
            case ["shift", *count]:
                del self.args[1 : 1 + int(self.calculate("".join(count)) or 1)]
            case ["break" | "continue" | "return" as keyword, *_]:
                self._leaving = keyword
            case ["read" | "getopts" as reader, *names]:
                for variable in filter(str.isidentifier, names[reader == "getopts" :]):
                    self.set(variable, unknown(f"${variable}"))
                return False if reader == "getopts" and not self.args[1:] else None
            case ["eval", *rest]:
                self._eval(" ".join(rest))
            case [name, *args] if name in self._functions:
                self._call(name, args)
                return usual
            case _:
                if self._exported:
                    exported = ", ".join(self._exported)
                    self.note(f"the script exports {exported}; give `env` what an engine needs")
                self.add_command(list(filter(None, words)))
                return usual
        return True

    def _test(self, words: list[str]) -> Status:
        """A file that is missing may yet be made by the script, and is taken to be there."""
        match words:
            case _ if any(map(unknowns, words)):
                return None
            case ["!", *rest]:
                holds = self._test(rest)
                return None if holds is None else not holds
            case ["-z" | "-n" as test, *rest] if len(rest) < 2:
                return any(rest) == (test == "-n")
            case [test, path] if test in _FILE_TESTS and not unknowns(self.folder):
                whole = joined(self.folder, path)
                return bool(path) and (_FILE_TESTS[test](whole) or not os.path.lexists(whole))
            case [one, "=" | "==" | "!=" as sign, other]:
                return fnmatchcase(one, other) != (sign == "!=")
            case [one, sign, other] if sign in _COMPARISONS and (one + other).isdecimal():
                return bool(getattr(operator, sign[1:])(int(one[:20] or 0), int(other[:20] or 0)))
        return any(words) if len(words) < 2 else None

    def _eval(self, text: str) -> None:
        """Its commands keep the line and the notes of the `eval`."""
        for statement in statements(text):
            self._statement(statement.words, True)

    def _call(self, name: str, args: Sequence[str]) -> None:
        """A function that calls itself is followed once."""
        body, outer = self._functions.pop(name), self.args
        self.args = [outer[0], *args]
        self._follow(body)
        self._functions[name], self.args, self._leaving = body, outer, ""

    def _assign(self, name: str, plus: str, value: str) -> None:
        before = (self.get(name) or ()) if plus else ()
        if value.startswith("("):
            written = [word for each in statements(value[1:-1]) for word in each.words]
            self.set(name, *before, *self._expander.words(written))
        else:
            self.set(name, "".join(before) + self._expander.text(value))
