"""The logs of a folder in the terminal."""

from collections.abc import Mapping

from rich.console import Console

from tourney.text.safe import printable
from tourney.views.formatting import local_minute
from tourney.views.listing import LogRow
from tourney.views.terminal.columns import aligned
from tourney.views.terminal.standings import COLOURS, print_message


def print_listing(rows: Mapping[str, LogRow], console: Console) -> None:
    cells = [["Log", "Verdict", "Last run", "Games"]]
    for name, row in rows.items():
        games = "" if row.games is None else f"{row.games:,}"
        cells.append([printable(name), row.verdict, local_minute(row.began), games])
    heading, *lines = aligned(cells, left=3)
    print_message(console, heading, "bold")
    for line, row in zip(lines, rows.values(), strict=True):
        print_message(console, f"{line}  {row.details}".rstrip(), COLOURS[row.tone])
    for row in rows.values():
        if row.error:
            print_message(console, f"\n{row.error}", "red")
