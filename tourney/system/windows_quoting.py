"""Quoting on Windows, where cmd.exe and PowerShell each read arguments by rules of their own."""

import re
from collections.abc import Sequence

SHELL_FLAGS = "/d", "/s", "/c"  # cmd.exe takes what follows them as it stands
_PLAIN = re.compile(r"[\w./:\\+@#$*?-]+")


def command_line(argv: Sequence[str], shell: str) -> str | list[str]:
    """`argv` as it is for a program. For a batch file, no argument can be read as a command."""
    if tuple(argv[:-1]) == (shell, *SHELL_FLAGS):
        return f'"{shell}" {" ".join(SHELL_FLAGS)} "{argv[-1]}"'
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


def shell_word(text: str) -> str:
    """Quoted for a user to paste into PowerShell, and if possible into cmd.exe too."""
    if re.fullmatch(r"[\w+=:./\\-]+", text):
        return text
    if re.search('[$`"“”„%!]', text):  # which one of them would expand in double quotes
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"
    return f'"{text}"'
