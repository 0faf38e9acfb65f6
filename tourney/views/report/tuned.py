"""A tuning's values, and a plot of each option's path."""

import math
from dataclasses import dataclass
from typing import Any

from tourney.standings.tuned import Tuned
from tourney.tuning.spsa import as_text
from tourney.views.report.plots import Scale, Tick, polyline, ticks
from tourney.views.wording.tuned import options_line

_MOST_PLOTS = 200


@dataclass(frozen=True)
class _Plot:
    name: str
    caption: str
    line: str
    start: float  # its y
    y_ticks: list[Tick]


def sections(tuned: Tuned) -> dict[str, Any]:
    games = 2 * max(tuned.rounds, tuned.tuning.rounds)
    x = Scale(0, games)
    return {
        "options_line": options_line(tuned),
        "plots": [_plot(tuned, name, x) for name in list(tuned.values)[:_MOST_PLOTS]],
        "x_ticks": [(x.at(n), f"{n:,}") for n in ticks(0, games, 4)],
    }


def _plot(tuned: Tuned, name: str, x: Scale) -> _Plot:
    option = tuned.tuning.options[name]
    path = [(2 * rounds, values[name]) for rounds, values in tuned.path]
    low = max(option.min, min(value for _, value in path) - option.step)
    high = min(option.max, max(value for _, value in path) + option.step)
    y = Scale(high, low, inset=4)
    # `ticks` gives whole numbers, so a narrow range is counted in a smaller unit.
    digits = 0 if option.whole else max(0, 1 - math.floor(math.log10(high - low)))
    marks = (n / 10**digits for n in ticks(low * 10**digits, high * 10**digits, 5))
    start, now, least, most, step = map(
        as_text, (option.start, tuned.values[name], option.min, option.max, option.step)
    )
    return _Plot(
        name,
        f"from {start} to {now}; range {least} to {most}, step {step}",
        polyline((x.at(games), y.at(value)) for games, value in path),
        y.at(option.start),
        [(y.at(mark), as_text(mark)) for mark in marks],
    )
