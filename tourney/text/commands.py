"""Commands that are printed for the user to run."""

import os
from pathlib import Path

from tourney import system


def command_line(*words: object) -> str:
    """A `tourney` command, quoted for this system's shell: a POSIX one, or PowerShell."""
    return command_words("tourney", *words)


def command_words(*words: object) -> str:
    return " ".join(map(_quoted, words))


def same_command(fresh: bool) -> str:
    """Words for the command that continues a run. With --fresh, it would start again."""
    return "the same command without --fresh" if fresh else "the same command"


def with_value(flag: str, value: str) -> tuple[str, ...]:
    """A flag and its value, joined if the value could be taken for another flag."""
    return (f"{flag}={value}",) if value.startswith("-") else (flag, value)


def _quoted(word: object) -> str:
    text = f"{word:.12g}" if isinstance(word, float) else str(word)
    if isinstance(word, Path):
        text = os.path.normpath(word)
        text = f".{os.sep}{text}" if text.startswith("-") else text
    return system.shell_word(text)
