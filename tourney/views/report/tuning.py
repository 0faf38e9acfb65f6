"""A tuning's report: its verdict, its values, and a plot of each option's path."""

import math
from dataclasses import dataclass
from typing import Any

from tourney.text.commands import command_line
from tourney.tuning.spsa import as_text
from tourney.tuning.status import TuningStatus
from tourney.views import tuning_wording
from tourney.views.report import conditions, environment
from tourney.views.report.plots import Scale, Tick, polyline, ticks

_MOST_PLOTS = 200


@dataclass(frozen=True)
class _Plot:
    name: str
    caption: str
    line: str
    start: float  # its y
    y_ticks: list[Tick]


def render_tuning_report(status: TuningStatus) -> str:
    return environment().get_template("tuning.html").render(tuning_sections(status))


def tuning_sections(status: TuningStatus) -> dict[str, Any]:
    games = 2 * max(status.rounds, status.tuning.rounds)
    x = Scale(0, games)
    return {
        "status": status,
        "tuning_wording": tuning_wording,
        "plots": [_plot(status, name, x) for name in list(status.values)[:_MOST_PLOTS]],
        "x_ticks": [(x.at(n), f"{n:,}") for n in ticks(0, games, 4)],
        "commands": {
            "tuning": command_line("serve", status.folder.absolute()),
            "match": command_line("serve", status.match_folder.absolute()),
        },
        "conditions": conditions.of_run(status.session) | {"rate": f"{status.tuning.rate:g}"},
    }


def _plot(status: TuningStatus, name: str, x: Scale) -> _Plot:
    option = status.tuning.options[name]
    path = [(2 * rounds, values[name]) for rounds, values in status.path]
    low = max(option.min, min(value for _, value in path) - option.step)
    high = min(option.max, max(value for _, value in path) + option.step)
    y = Scale(high, low, inset=4)
    # `ticks` gives whole numbers, so a narrow range is counted in a smaller unit.
    digits = 0 if option.whole else max(0, 1 - math.floor(math.log10(high - low)))
    marks = (n / 10**digits for n in ticks(low * 10**digits, high * 10**digits, 5))
    start, now, least, most, step = map(
        as_text, (option.start, status.values[name], option.min, option.max, option.step)
    )
    return _Plot(
        name,
        f"from {start} to {now}; range {least} to {most}, step {step}",
        polyline((x.at(games), y.at(value)) for games, value in path),
        y.at(option.start),
        [(y.at(mark), as_text(mark)) for mark in marks],
    )
