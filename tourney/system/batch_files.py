"""The command line for a Windows batch file, whose arguments cmd.exe reads by rules of its own."""

import re
from collections.abc import Sequence

_PLAIN = re.compile(r"[\w./:\\+@#$*?-]+")


def command_line(argv: Sequence[str], shell: str) -> str | list[str]:
    """`argv` as it is for a program. For a batch file, no argument can be read as a command."""
    if not argv[0].lower().endswith((".bat", ".cmd")):
        return list(argv)
    return f'"{shell}" /d /v:off /s /c "{" ".join(map(_quoted, argv))}"'


def _quoted(word: str) -> str:
    if _PLAIN.fullmatch(word):
        return word
    # Backslashes before a quote are doubled for the program that the batch file passes them to.
    word = re.sub(r'(\\+)(?=["%]|$)', r"\1\1", word)
    # A percent sign can be escaped only outside quotes.
    return '"' + word.replace('"', '""').replace("%", '"^%"') + '"'
