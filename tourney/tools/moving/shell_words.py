"""Expands the words of a shell script: quotes, variables, arithmetic and a few substitutions."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePath

from tourney.tools.moving.script import Script, joined, unknown, unknowns
from tourney.tools.moving.shell_syntax import parts, statements

_GAP = "\2"  # between two of the words that one word expands to
_QUOTED = "\3"  # keeps a word that is empty
_PARAMETER = re.compile(r"(\w+|[@*#])(?:\[([@*]|\d{1,9})\])?(?:(:?)([-=+?])(.*))?", re.DOTALL)


class Expander:
    def __init__(self, script: Script, unset: str | None = None) -> None:
        """`unset` is the value of a variable that nothing has set. By default it is not known."""
        self._script, self._unset = script, unset

    def words(self, written: Iterable[str]) -> list[str]:
        expanded = _GAP.join(self._expand(word, quoted=False, splits=True) for word in written)
        return [word.replace(_QUOTED, "") for word in expanded.split(_GAP) if word]

    def text(self, written: str) -> str:
        return (
            self._expand(written, quoted=False, splits=False)
            .replace(_GAP, " ")
            .replace(_QUOTED, "")
        )

    def _expand(self, written: str, quoted: bool, splits: bool) -> str:
        pieces = []
        if not quoted and re.match("~(/|$)", written):
            pieces, written = [os.path.expanduser("~")], written[1:]  # noqa: PTH111
        for part in parts(written, quoted):
            if part[0] == '"':
                is_list = "@" in part  # which may have no word at all
                part = self._expand(part[1:-1], quoted=True, splits=False)
                part += _QUOTED * (splits and not is_list)
            elif part[0] == "'" and not quoted:
                part = part[1:-1] + _QUOTED * splits
            elif part[0] == "\\" and (not quoted or part[-1] in '$`"\\\n'):
                part = part[1:].strip("\n")
            elif part[0] in "$`" and len(part) > 1:
                value = self._substitute(part, quoted)
                part = unknown(part) if value is None else value
                part = re.sub(r"\s+", _GAP, part) if splits else part
            pieces.append(part)
        return "".join(pieces)

    def _substitute(self, part: str, quoted: bool) -> str | None:
        if part.startswith("$(("):
            return self._script.calculate(self._expand(part[3:-2], quoted=True, splits=False))
        if part.startswith(("$(", "`")):
            return self._output(part.removeprefix("$")[1:-1])
        found = _PARAMETER.fullmatch(part[2:-1] if part[1] == "{" else part[1:])
        if not found:
            return None
        name, index, colon, sign, other = found.groups()
        value = self._parameter(name, index)
        is_set = value is not None and not (colon and not value)
        if sign == "+":
            return self._expand(other, quoted, splits=False) if is_set else ""
        if sign in ("-", "=") and not is_set:
            value = self._expand(other, quoted, splits=False)
            if sign == "=":
                self._script.set(name, value)
        return self._unset if value is None else value

    def _parameter(self, name: str, index: str | None) -> str | None:
        if name == "#":
            return str(len(self._script.args) - 1)
        if name in ("@", "*"):
            if len(self._script.args) == 1:
                self._script.note(f"${name} is empty, as the script is given no arguments")
            items, index = tuple(self._script.args[1:]), name
        else:
            found = self._script.get("0" if name == "BASH_SOURCE" else name)
            if found is None:
                return None
            items = found
        if index in ("@", "*"):
            return (_GAP if index == "@" else " ").join(items)
        return "".join(items[int(index or 0) :][:1])

    def _output(self, script: str) -> str | None:
        """Of the few commands that only work out a path."""
        folder, output = self._script.folder, None
        for statement in statements(script):
            if statement.words[0] == "||":
                break
            match [word for word in self.words(statement.words) if not word.startswith("-")]:
                case ["&&"]:
                    pass
                case [_, path] if unknowns(path):
                    return None
                case ["cd", path]:
                    folder = joined(folder, path)
                case ["pwd"]:
                    output = folder
                case ["dirname", path]:
                    output = str(PurePath(path).parent)
                case ["basename", path]:
                    output = PurePath(path).name
                case ["realpath" | "readlink", path]:
                    output = joined(folder, path)
                case ["git", "rev-parse"] if "--show-toplevel" in statement.words:
                    above = (Path(folder), *Path(folder).parents)
                    output = next((str(each) for each in above if (each / ".git").exists()), None)
                case ["which" | "command", program]:
                    output = program
                case _:
                    return None
        return output
