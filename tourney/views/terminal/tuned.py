"""A tuning's values in the terminal."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from tourney.standings.tuned import Tuned
from tourney.tuning.spsa import as_text
from tourney.views.short_names import shorten_apart
from tourney.views.wording.tuned import options_line

_LEVELS, _ASCII_LEVELS = "▁▂▃▄▅▆▇█", "_.-=^"
_PATH_CELLS, _NAME_CELLS = 24, 30
_OPTIONS_IN_A_LINE = 4


def print_values(tuned: Tuned, console: Console) -> None:
    console.print(values_table(tuned, len(tuned.values), console.options.ascii_only))
    console.print()
    console.print(Text(options_line(tuned)), soft_wrap=True)
    console.print()


def first_values(tuned: Tuned) -> str:
    short = shorten_apart(tuned.values, _NAME_CELLS)
    shown = [f"{short[name]} = {as_text(n)}" for name, n in tuned.values.items()]
    more = ["..."] if len(shown) > _OPTIONS_IN_A_LINE else []
    return ", ".join(shown[:_OPTIONS_IN_A_LINE] + more)


def values_table(tuned: Tuned, rows: int, ascii_only: bool) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("Option", no_wrap=True)
    for heading in ("Start", "Now" if tuned.rounds_left else "Tuned"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Path", no_wrap=True, style="cyan")
    for name, option in list(tuned.tuning.options.items())[:rows]:
        path = _sparkline(tuned, name, _ASCII_LEVELS if ascii_only else _LEVELS)
        figures = as_text(option.start), as_text(tuned.values[name])
        table.add_row(*map(Text, (shorten_apart(tuned.values, _NAME_CELLS)[name], *figures, path)))
    return table


def _sparkline(tuned: Tuned, name: str, levels: str) -> str:
    """Its height is at least a step, so that noise does not look like a trend."""
    last = len(tuned.path) - 1
    places = sorted({cell * last // (_PATH_CELLS - 1) for cell in range(_PATH_CELLS)})
    values = [tuned.path[place][1][name] for place in places]
    low = min(values)
    span = max(max(values) - low, tuned.tuning.options[name].step)
    return "".join(levels[round((len(levels) - 1) * (value - low) / span)] for value in values)
