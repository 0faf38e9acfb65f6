"""The standings and messages as they are printed once. Nothing here is read as markup."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import assert_never

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from tourney.standings.kinds import Bisected, Placed, Ranked, Rated, Standings, Tested, Tuned
from tourney.standings.listed import Listed
from tourney.standings.table import Row, Table
from tourney.text.safe import printable
from tourney.views import cells, wording
from tourney.views.next_step import next_step
from tourney.views.short_names import shorten_apart
from tourney.views.terminal import bisected, tuned
from tourney.views.warnings import FileWarning, warnings

COLOURS = {"good": "green", "bad": "red", "open": "yellow"}
_NARROWEST_NAME, _USUAL_NAME = 8, 16
_LOS_CELL = 5
_LONGEST_LIST = 200  # rows
_NEW = " (new)"


def print_message(console: Console, text: str, style: str | None = None) -> None:
    """Lines are left for the terminal to wrap, so that a path can be copied whole."""
    lines = (printable(line.expandtabs(4)) for line in text.split("\n"))
    console.print(Text("\n".join(lines), style or ""), soft_wrap=True)


def print_paragraph(console: Console, text: str, style: str = "") -> None:
    for line in Text(text, style).wrap(console, console.width):
        line.rstrip()
        console.print(line)


def print_standings(standings: Standings, console: Console, *, los: bool = False) -> None:
    paragraph = partial(print_paragraph, console)

    def rating_list(listed: Listed) -> Sequence[Row]:
        rows = listed.excerpt(_LONGEST_LIST)
        console.print(table(listed, cells.list_columns(listed), rows, console.width, fold=True))
        if len(rows) < len(listed.rows):
            shown = f"{len(rows):,} of the {len(listed.rows):,} players are shown"
            paragraph(f"{shown}. `tourney status --format csv` lists them all.", "dim")
        console.print()
        return rows

    def engines(first_columns: cells.Columns) -> None:
        console.print(table(standings, first_columns, standings.rows, console.width, fold=True))
        console.print()
        details(standings.rows)

    def details(rows: Sequence[Row]) -> None:
        if los:
            paragraph("Likelihood of superiority, row over column, in percent (an estimate):")
            for block in _los_tables(standings, rows, console.width):
                console.print(block)
                console.print()
        for row in standings.rows:
            if row.forfeits:
                paragraph(f"Forfeits by {printable(row.name)}: {cells.causes(row.forfeits)}")

    words, step = wording.describe(standings), next_step(standings)
    paragraph(f"{printable(standings.title)}: {words.size}", "bold")
    if words.goal:
        paragraph(f"Goal: {words.goal}", "dim")
    console.print()
    match standings:
        case Ranked():
            if standings.whole_list:
                paragraph(wording.WHOLE_LIST, "dim")
                rating_list(standings.whole_list)
            engines(rank_column(standings))
        case Placed():
            details(rating_list(standings))
        case Tested():
            engines({})
        case Rated():
            engines(cells.group_column(standings))
        case Bisected():
            bisected.print_suspects(standings, console)
        case Tuned():
            tuned.print_values(standings, console)
        case _:
            assert_never(standings)
    for warning in warnings(standings):
        if not isinstance(warning, FileWarning):  # the legend counts those games
            paragraph(f"Warning: {warning.text}", "yellow")
        if warning.command:
            print_message(console, f"    {warning.command}")
    if words.statistic:
        paragraph(words.statistic)
    paragraph(words.first_line, f"bold {COLOURS[words.tone]}")
    if words.terms:
        paragraph(words.terms)
    if step:
        console.print()
        paragraph(step.text)
        if step.command:
            print_message(console, f"    {step.command}", "bold")
        for flags, cost in step.savings:
            paragraph(f"With {flags}: {cost}.", "dim")
    if words.legend:
        console.print()
        paragraph(words.legend, "dim")


def rank_column(ranked: Ranked) -> cells.Columns:
    return {"Rank": lambda row: cells.ranks(row) if ranked.is_placed(row) else "unplaced"}


def table(
    standings: Table, first_columns: cells.Columns, rows: Sequence[Row], width: int, *, fold: bool
) -> Text:
    """Some of its `rows`. Names take what the figures leave, and are folded or shortened to fit.

    Only a table that is printed once is folded, and has the gaps. These are plain lines,
    as rich's Table takes a millisecond a row.
    """
    columns = first_columns | cells.columns(standings, with_gaps=fold)
    if "Forfeits" in columns:
        columns["Forfeits"] = lambda row: f"{'! ' * row.forfeits_matter}{cells.forfeits(row):,}"
    figures = {heading: [cell(row) for row in rows] for heading, cell in columns.items()}

    def room() -> int:
        taken = sum(2 + max(map(len, [heading, *column])) for heading, column in figures.items())
        return width - taken - max(map(len, ["#", *places])) - 2

    place_of = cells.places(standings)
    places = [str(place_of[row.index] or "-") for row in rows]
    labels = {r.index: r.name + _NEW * cells.is_newcomer(r, standings) for r in standings.rows}
    longest_name = max((cell_len(labels[row.index]) for row in rows), default=0)
    if room() < min(longest_name, _USUAL_NAME):
        del figures["W-D-L"]
    for spare in ("Score", cells.GAP, "Games", "95%"):
        if room() < _NARROWEST_NAME:
            figures.pop(spare, None)
    name_width = max(_NARROWEST_NAME, room())

    short = {} if fold else shorten_apart(labels.values(), name_width)
    names = [short.get(labels[row.index]) or printable(labels[row.index]) for row in rows]
    name_width = min(name_width, max(map(cell_len, ["Engine", *names])))
    place_width = max(map(len, ["#", *places]))
    widths = [max(map(len, [heading, *column])) for heading, column in figures.items()]

    def line(place: str, name: str, values: Iterable[str], style: str = "") -> Text:
        rest = "".join(f"  {value:>{size}}" for value, size in zip(values, widths, strict=True))
        first, *more = _folded(name, name_width)
        text = Text(f"{place:>{place_width}}  {set_cell_size(first, name_width)}{rest}", style)
        text.stylize("dim", 0, place_width)
        return text.append("".join(f"\n{'':{place_width}}  {part}" for part in more))

    lines = [line("#", "Engine", figures, "bold")]
    for row, place, name, *values in zip(rows, places, names, *figures.values(), strict=True):
        style = "bold cyan" if cells.is_newcomer(row, standings) else ""
        lines.append(line(place, name, values, "yellow" if row.forfeits_matter else style))
    return Text("\n", no_wrap=True, overflow="crop").join(lines)


def _folded(name: str, width: int) -> list[str]:
    if cell_len(name) <= width:
        return [name]
    return [part.plain for part in Text(name).wrap(Console(), width, overflow="fold")]


def _los_tables(standings: Table, rows: Sequence[Row], width: int) -> list[Text]:
    """The matrix in blocks of as many columns as fit."""
    digits = len(str(len(rows)))
    short = shorten_apart(standings.names, width // 4)
    labels = [f"{n:>{digits}} {short[row.name]}" for n, row in enumerate(rows, 1)]
    left = max(map(cell_len, labels))
    step = max(1, (width - left) // _LOS_CELL)
    blocks = []
    for start in range(0, len(rows), step):
        shown = rows[start : start + step]
        lines = [" " * left + "".join(f"{start + n + 1:>{_LOS_CELL}}" for n in range(len(shown)))]
        for label, row in zip(labels, rows, strict=True):
            values = ("-" if row is other else cells.los(standings, row, other) for other in shown)
            padding = " " * (left - cell_len(label))
            lines.append(label + padding + "".join(f"{value:>{_LOS_CELL}}" for value in values))
        blocks.append(Text("\n".join(lines)))
    return blocks
