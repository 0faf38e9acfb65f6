"""A bisection's suspects in the terminal."""

from collections.abc import Iterator

from rich.console import Console
from rich.table import Table
from rich.text import Text

from tourney.standings.bisected import Bisected, binned
from tourney.text.safe import printable
from tourney.views.wording.bisected import figures

_LEVELS, _ASCII_LEVELS = "·▁▂▃▄▅▆▇█", "._-=+*#"
_MOST_ROWS = 20


def print_suspects(bisected: Bisected, console: Console) -> None:
    if not bisected.suspects:
        return
    for part in suspects(bisected, _MOST_ROWS, console.width, console.options.ascii_only):
        console.print(part)
    console.print()


def suspects(bisected: Bisected, rows: int, width: int, ascii_only: bool) -> Iterator[Text | Table]:
    """The chances along the history, and a table of at most so many rows, with the last note."""
    yield _chances(bisected, width, _ASCII_LEVELS if ascii_only else _LEVELS)
    commits = bisected.suspects
    shown = commits if len(commits) <= rows else commits[: max(0, rows - 1)]
    if not shown:
        return
    table = Table(box=None, pad_edge=False)
    columns = [{"Commit": commit.name} | figures(commit) for commit in shown]
    room = width
    for heading in columns[0]:
        table.add_column(heading, justify="left" if heading == "Commit" else "right", no_wrap=True)
        room -= 2 + max(len(heading), *(len(each[heading]) for each in columns))
    table.add_column("Subject", no_wrap=True, max_width=max(1, room))
    for commit, cells in zip(shown, columns, strict=True):
        table.add_row(*map(Text, (*cells.values(), printable(commit.subject))))
    yield table
    if len(shown) < len(commits):
        yield Text(f"and {len(commits) - len(shown):,} more", "dim")


def _chances(bisected: Bisected, width: int, levels: str) -> Text:
    good, bad = bisected.commits[0].name, bisected.commits[-1].name
    cells = binned([each.chance for each in bisected.commits], width - len(good + bad) - 2)
    marks = (levels[round((len(levels) - 1) * cell / max(cells))] for cell in cells)
    return Text.assemble(f"{good} ", ("".join(marks), "cyan"), f" {bad}", no_wrap=True)
