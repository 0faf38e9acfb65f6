"""Strength against a swept option's value, a checkpoint's number or a revision."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rich.cells import cell_len

from tourney.config.families import CHECKPOINT, REVISION
from tourney.standings.judged import Judged
from tourney.standings.table import Row
from tourney.views.report.plots import EloMark, Scale, Tick, elo_range, polyline, spaced, ticks
from tourney.views.short_names import shorten_apart

_MOST_FAMILIES, _MOST_PLOTS = 10, 12
_WIDEST_LABEL, _WIDEST_LEVEL_LABEL = 18, 10  # cells
_UPRIGHT_GAP = 3.5  # percent of the axis

_Member = tuple[Row, dict[str, str]]


@dataclass(frozen=True)
class Point:
    row: Row
    x: float
    y: float
    interval: tuple[float, float] | None
    arrow: int  # as in `EloMark`


@dataclass(frozen=True)
class Plot:
    caption: str  # the values of the other swept options
    points: list[Point]
    line: str


@dataclass(frozen=True)
class Family:
    name: str
    option: str  # along the x axis
    best: Row
    best_values: str
    others: int
    rivals: int  # members not proved to be weaker than the best
    x_ticks: list[Tick]
    upright: int  # the length of the longest of those, if they are turned to fit
    y_ticks: list[Tick]
    plots: list[Plot]
    all_plots: int
    has_arrows: bool


def plotted(judged: Judged) -> list[Family]:
    """Each family of which two or more engines have played."""
    engines = judged.session.engines
    members: defaultdict[tuple[str, str], list[_Member]] = defaultdict(list)
    for row in sorted(judged.rows, key=lambda row: row.index):
        family, built = engines[row.name].family, engines[row.name].build
        if family and family.values and row.games:
            repository = built.repository if built else ""
            members[family.name, repository].append((row, family.values))

    def depth(member: _Member) -> int:
        built = engines[member[0].name].build
        return built.depth if built else 0

    shown = [(name, sorted(each, key=depth)) for (name, _), each in members.items() if each[1:]]
    return [_family(judged, name, each) for name, each in shown[:_MOST_FAMILIES]]


def _family(judged: Judged, name: str, members: Sequence[_Member]) -> Family:
    option = max(members[0][1], key=lambda key: len({values.get(key) for _, values in members}))
    texts = list(dict.fromkeys(values.get(option, "") for _, values in members))
    x_of = _positions(texts, None if option == REVISION else _numbers(texts))
    low, high = elo_range(row for row, _ in members)
    y = Scale(high, low, inset=6)
    points: defaultdict[str, list[Point]] = defaultdict(list)
    for row, values in members:
        mark = EloMark.of(row)
        if not mark:
            continue
        ends = (y.at(mark.elo + mark.error), y.at(mark.elo - mark.error)) if mark.error else None
        others = _assignments({key: text for key, text in values.items() if key != option})
        x = x_of[values.get(option, "")]
        points[others].append(Point(row, x, y.at(mark.elo), ends, mark.arrow))
    best, best_values = max(members, key=lambda member: member[0].elo)
    stronger = judged.summary.stronger[best.index]
    plots = [
        Plot(caption, each, polyline(sorted((p.x, p.y) for p in each if not p.arrow)))
        for caption, each in points.items()
    ]
    plots.sort(key=lambda plot: all(point.row is not best for point in plot.points))
    label_of = _labels(option, members)
    labels = {value: (x, label_of[value]) for value, x in x_of.items()}
    chosen, longest = labels[best_values.get(option, "")], max(map(cell_len, label_of.values()))
    x_ticks = spaced(labels.values(), 2 + 2.2 * longest, chosen)
    is_crowded = len(x_ticks) < len(labels) or longest > _WIDEST_LEVEL_LABEL
    return Family(
        name=name,
        option=option,
        best=best,
        best_values=_assignments(best_values),
        others=len(members) - 1,
        rivals=sum(row is not best and not stronger[row.index] for row, _ in members),
        x_ticks=spaced(labels.values(), _UPRIGHT_GAP, chosen) if is_crowded else x_ticks,
        upright=longest if is_crowded else 0,
        y_ticks=[(y.at(elo), f"{elo}".replace("-", "−")) for elo in ticks(low, high, 5)],
        plots=plots[:_MOST_PLOTS],
        all_plots=len(plots),
        has_arrows=any(point.arrow for plot in plots for point in plot.points),
    )


def _labels(option: str, members: Sequence[_Member]) -> dict[str, str]:
    """For each value. A checkpoint's number may be only its place, so it goes by its name."""
    values = [each.get(option, "") for _, each in members]
    is_named = option == CHECKPOINT and len(set(values)) == len(values)
    texts = [row.name for row, _ in members] if is_named else values
    short = shorten_apart(texts, _WIDEST_LABEL)
    return {value: short[text] for value, text in zip(values, texts, strict=True)}


def _assignments(values: dict[str, str]) -> str:
    return ", ".join(f"{key} = {text}" for key, text in values.items())


def _positions(texts: Sequence[str], numbers: Sequence[float] | None) -> dict[str, float]:
    """Numbers go on a linear or logarithmic axis, whichever spreads them more evenly.

    Other values stand in the order given. So do revisions, since 1.10 comes after 1.9.
    """
    numbers = numbers or [float(n) for n in range(len(texts))]
    low, high = min(numbers), max(numbers)
    scales = [Scale(low, high, inset=6)]
    if 0 < 8 * low <= high:
        scales.append(Scale(low, high, logarithmic=True, inset=6))

    def widest_gap(scale: Scale) -> float:
        return max((b - a for a, b in pairwise(sorted(map(scale.at, numbers)))), default=0)

    return dict(zip(texts, map(min(scales, key=widest_gap).at, numbers), strict=True))


def _numbers(texts: Sequence[str]) -> list[float] | None:
    try:
        numbers = [float(text) for text in texts]
    except ValueError:
        return None
    return numbers if math.isfinite(sum(map(abs, numbers))) else None
