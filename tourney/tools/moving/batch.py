"""Works out the commands of a Windows batch file, with their variables filled in."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath

from tourney.tools.moving.script import Script, unknown

_VARIABLE = re.compile(r"%%(?:~\w*)?[A-Za-z]|%%|%(?:~([dpnxf]*))?(\d)|%\*|%([^%\s]+)%|!(\w+)!")
_WORD = r'(?:"[^"]*"|[^\s"=])+'
_BRANCH = re.compile(
    rf"(?:if(?: +/i)?(?: +not)? +(?:(?:exist|defined|errorlevel) +{_WORD}"
    rf"|{_WORD}(?: *== *| +(?:equ|neq|lss|leq|gtr|geq) +){_WORD})|for .*?\) *do\b|else\b)\s*",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"[\s@]*(?::|rem\b)", re.IGNORECASE)
# Text, an escaped character, a redirection with its file, or what separates two commands.
_PIECE = re.compile(rf'("[^"]*"?)|\^(.?)|((?:(?<!\S)\d)?[<>]+ *(?:&\d|{_WORD})?)|([&|]+)|.')


class BatchFile(Script):
    """It decides no condition."""

    sigil = "%{}%"

    def __init__(self, path: Path, folder: Path, args: Sequence[str], env: Mapping[str, str]):
        super().__init__(path, folder, args, {name.upper(): env[name] for name in env})
        self._depth = 0  # of the brackets that are open
        self._jumps: list[str] = []  # the lines of each `goto` so far

    def read(self, text: str) -> None:
        for number, line in _lines(text):
            self.begin_statement(number)
            self._line(_VARIABLE.sub(self._substitute, line))

    def get(self, name: str) -> tuple[str, ...] | None:
        return (self.folder,) if name.upper() == "CD" else super().get(name.upper())

    def _line(self, line: str) -> None:
        line = line.lstrip(" \t@")
        branch = _BRANCH.match(line)
        rest = line[branch.end() :] if branch else line
        if line.startswith(")"):
            if self._depth:
                self._depth -= 1
                self.leave_branch()
            self._line(line[1:])
        elif rest.startswith("("):
            self._depth += 1
            self.enter_branch()
            for piece in re.split(r"(?i)(?=\)\s*(?:else\b|$))", rest[1:]):
                self._line(piece)
        elif branch:
            self.enter_branch()
            self._line(rest)
            self.leave_branch()
        else:
            for command in _commands(line):
                self._command(command)

    def _command(self, command: str) -> None:
        name, rest = [*command.split(maxsplit=1), "", ""][:2]
        match name.lower().lstrip("@"):
            case "set":
                self._assign(rest.strip())
            case "cd" | "chdir" | "pushd" | "popd" as kind:
                self.change_folder(kind, re.sub(r'(?i)^/d\s+|"', "", rest.strip()))
            case "goto":
                self._jumps.append(str(self.line))
            case _:
                if self._jumps:
                    self.note(f"`goto` is not followed (line {', '.join(self._jumps[:9])})")
                self.add_command(windows_words(command))

    def _assign(self, text: str) -> None:
        found = re.fullmatch(r'(?i)(/[ap])?\s*(?:"([^=]+)=(.*)"[^"]*|([^=]+)=(.*))', text)
        if not found:
            return
        switch, name = (found[1] or "").lower(), (found[2] or found[4]).strip().upper()
        value: str | None = found[3] or found[5] or ""
        if switch:
            value = self.calculate(value or "") if switch == "/a" else None
        self.set(name, unknown(f"%{name}%") if value is None else value)

    def _substitute(self, found: re.Match[str]) -> str:
        written, modifiers, number = found[0], found[1], found[2]
        if written == "%%":
            return "%"
        if written == "%*":
            return " ".join(f'"{arg}"' for arg in self.args[1:])
        items = None if written.startswith("%%") else self.get(number or found[3] or found[4])
        if items is None:
            return unknown(written)
        if not modifiers or "f" in modifiers:
            return items[0]
        path = PureWindowsPath(items[0])
        pieces = {"p": f"{path.parent.as_posix()}/", "n": path.stem, "x": path.suffix}
        return "".join(piece for letter, piece in pieces.items() if letter in modifiers)


def windows_words(command: str) -> list[str]:
    """Split at spaces outside double quotes. A backslash is an ordinary character."""
    lexer = shlex.shlex(command + '"' * (command.count('"') % 2), posix=True)
    lexer.whitespace_split, lexer.quotes, lexer.escape, lexer.commenters = True, '"', "", ""
    return list(filter(None, lexer))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Without comments and labels, and joined where they end in a caret."""
    first, begun = 0, ""
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if not begun and _COMMENT.match(line):
            continue
        first, begun = first if begun else number, begun + line.rstrip()
        if begun.endswith("^"):
            begun = begun[:-1]
        else:
            yield first, begun
            begun = ""


def _commands(line: str) -> list[str]:
    """Without redirections."""
    commands = [""]
    for piece in _PIECE.finditer(line):
        _, escaped, redirection, separator = piece.groups()
        if separator:
            commands.append("")
        elif not redirection:
            commands[-1] += piece[0] if escaped is None else escaped
    return commands
