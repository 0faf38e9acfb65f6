"""A tuning in the terminal: as it goes, and as it ends."""

from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from tourney.text.phrases import duration
from tourney.tuning.spsa import as_text
from tourney.tuning.status import TuningProgress, TuningStatus
from tourney.views import tuning_wording
from tourney.views.formatting import shorten
from tourney.views.terminal.standings import TONES

_LEVELS, _ASCII_LEVELS = "▁▂▃▄▅▆▇█", "_.-=^"
_PATH_CELLS, _NAME_CELLS = 24, 30
_OPTIONS_IN_A_LINE = 4


def print_tuning(status: TuningStatus, console: Console) -> None:
    title = f"{shorten(status.session.title, 200)}: {tuning_wording.summary(status)}"
    console.print(Text(title, "bold"), end="\n\n")
    console.print(_table(status, len(status.values), console.options.ascii_only))
    console.print()
    console.print(Text(tuning_wording.options_line(status)), soft_wrap=True)
    console.print()
    for _, warning in tuning_wording.warnings(status):
        console.print(Text(f"Warning: {warning}", "yellow"))
    verdict = f"{tuning_wording.headline(status)}: {tuning_wording.claim(status)}."
    console.print(Text(verdict, TONES[tuning_wording.tone(status)]))


def line(progress: TuningProgress) -> str:
    values = list(progress.status.values.items())
    shown = [f"{shorten(name, _NAME_CELLS)} = {as_text(value)}" for name, value in values]
    more = ["..."] * (len(shown) > _OPTIONS_IN_A_LINE)
    return f"{_pace(progress)}: {', '.join(shown[:_OPTIONS_IN_A_LINE] + more)}"


def frame(progress: TuningProgress, width: int, height: int, ascii_only: bool = False) -> Group:
    """At most `height` lines."""
    notes = [(_pace(progress), "bold")]
    notes += [
        (f"The engine is not working: {shorten(cause, width)}", "yellow")
        for cause in progress.outages[:1]
    ]
    head = [Text(text, style, no_wrap=True, overflow="ellipsis") for text, style in notes]
    if (rows := height - len(head) - 1) < 1:
        return Group(head[0])
    return Group(*head, _table(progress.status, rows, ascii_only))


def _pace(progress: TuningProgress) -> str:
    games, total = progress.status.games, 2 * progress.status.tuning.rounds
    text = f"[{duration(progress.elapsed)}] {games:,} of {total:,} games"
    if rate := progress.games_a_second:
        text += f", roughly {duration(max(1, (total - games) / rate))} left"
    return text


def _table(status: TuningStatus, rows: int, ascii_only: bool) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("Option", no_wrap=True)
    for heading in ("Start", "Tuned" if status.tuned else "Now"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Path", no_wrap=True, style="cyan")
    for name, option in list(status.tuning.options.items())[:rows]:
        path = _sparkline(status, name, _ASCII_LEVELS if ascii_only else _LEVELS)
        figures = as_text(option.start), as_text(status.values[name])
        table.add_row(*map(Text, (shorten(name, _NAME_CELLS), *figures, path)))
    return table


def _sparkline(status: TuningStatus, name: str, levels: str) -> str:
    """Its height is at least a step, so that noise does not look like a trend."""
    last = len(status.path) - 1
    places = sorted({cell * last // (_PATH_CELLS - 1) for cell in range(_PATH_CELLS)})
    values = [status.path[place][1][name] for place in places]
    low = min(values)
    span = max(max(values) - low, status.tuning.options[name].step)
    return "".join(levels[round((len(levels) - 1) * (value - low) / span)] for value in values)
