"""The plot of Table 1 of Honda et al. It needs matplotlib, from the `bench` extra."""

from pathlib import Path

from benchmarks.sorters import fields
from benchmarks.sorters.bench import Bench, lower_bound
from benchmarks.sorters.papers import HONDA_SORTERS, UNSOUND

_COLOURS = ("#999999", "#cc79a7", "#e69f00", "#0072b2", "#009e73")


def plot(bench: Bench, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    rows = [row for row in fields.published(0.05) if row["matrix"] != UNSOUND]
    figure = Figure(figsize=(8, 4.6), layout="constrained")
    axes = figure.subplots()
    for n, (sorter, colour) in enumerate(zip((*HONDA_SORTERS, "frontier"), _COLOURS, strict=True)):
        heights = [y + 0.13 * (n - 2) for y in range(len(rows))]
        ours = [
            bench.run(
                fields.stored(row["matrix"]), sorter, runs=100 if sorter == "frontier" else None
            ).mean_games
            / float(row["pac"])
            for row in rows
        ]
        axes.plot(ours, heights, "o", color=colour, label=sorter)
        if sorter != "frontier":
            theirs = [float(row[sorter]) / float(row["pac"]) for row in rows]
            axes.plot(theirs, heights, "o", color=colour, fillstyle="none", markersize=10)
    bounds = [lower_bound(fields.stored(row["matrix"]), 0.05) / float(row["pac"]) for row in rows]
    axes.plot(bounds, range(len(rows)), "k|", markersize=16, label="H·log(1/δ)")

    ticks = (0.1, 0.2, 0.5, 1, 2, 5, 10)
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:g}×" for tick in ticks])
    axes.set_yticks(range(len(rows)), [row["matrix"] for row in rows])
    axes.invert_yaxis()
    axes.grid(axis="x", color="#e4e4e4")
    axes.set_xlabel("games, relative to published PAC (dots: measured; rings: published)")
    axes.set_title("Games to rank each field exactly, at δ = 0.05")
    figure.legend(loc="outside lower center", ncols=6, frameon=False)
    path.parent.mkdir(exist_ok=True)
    with rc_context({"svg.hashsalt": "tourney", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
