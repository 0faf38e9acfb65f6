"""Messages as they are printed. Nothing in them is read as markup."""

from rich.console import Console
from rich.text import Text

from tourney.text.safe import printable


def print_message(console: Console, text: str, style: str | None = None) -> None:
    """Lines are left for the terminal to wrap, so that a path can be copied whole."""
    lines = (printable(line.expandtabs(4)) for line in text.split("\n"))
    console.print(Text("\n".join(lines), style or ""), soft_wrap=True)
