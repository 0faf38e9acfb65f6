"""What `estimate` and `simulate` print."""

import math

from rich.console import Console
from rich.table import Table

from tourney.ranking.goal import Goal
from tourney.ranking.settings import RankingSettings
from tourney.simulation.simulator import Simulation
from tourney.tools.estimate import Estimate


def _goal(goal: Goal) -> str:
    assumed = ", assuming Elo" if goal.assume == "elo" else ""
    if goal.precision is not None:
        return f"precision {goal.precision:g}"
    share = f"agreement {goal.agreement:g}" if goal.agreement < 1 else "whole order"
    return f"{f'top {goal.top}' if goal.top else share}, margin {goal.margin:g}{assumed}"


def _games(games: float) -> str:
    return f"{float(f'{games:.2g}'):,.0f}" if math.isfinite(games) else "no end"


def _time(games: float, per_hour: float | None) -> str:
    hours = games / per_hour if per_hour else math.inf
    if not math.isfinite(hours):
        return "?"
    if hours >= 1:
        return f"{hours:.1f} hours" if hours < 20 else f"{hours:,.0f} hours"
    return f"{hours * 60:.0f} min" if hours * 60 >= 1.5 else f"{hours * 3600:.0f} s"


def print_estimate(estimate: Estimate, console: Console) -> None:
    rate = estimate.games_per_hour
    if (left := estimate.scheduled) is not None:
        console.print(f"The schedule has {left:,} games left: {_time(left, rate)}.\n")
    if not estimate.forecasts[0][1].games:
        console.print(f"The log's {estimate.played:,} games already meet the goal.")
        return
    table = Table("Goal", box=None, pad_edge=False)
    for heading in ("More games", "Likely range", "Time", "Saves"):
        table.add_column(heading, justify="right")
    base = estimate.forecasts[0][1].games
    for number, (goal, games) in enumerate(estimate.forecasts):
        saving = 1 - games.games / base if number and base and math.isfinite(games.games) else 0
        table.add_row(
            _goal(goal) + ("" if number else " (as set)"),
            _games(games.games),
            f"{_games(games.low)} to {_games(games.high)}",
            _time(games.games, rate),
            f"{saving:.0%}" if saving > 0.005 else "",
        )
    console.print(table)
    notes = [f"This is a rough estimate from {estimate.basis}."]
    if estimate.played:
        notes.append(f"The log has {estimate.played:,} games.")
    if rate:
        notes.append(f"At concurrency {estimate.slots}, about {_games(rate)} games fit in an hour.")
    else:
        notes.append("The time will be known once the log has a few games.")
    if not estimate.method.sorter.adaptive:
        notes.append(f"The figures are for frontier; {estimate.method.name} takes more.")
    console.print("\n" + " ".join(notes), markup=False)


def print_simulation(result: Simulation, settings: RankingSettings, console: Console) -> None:
    test = settings.method.sprt
    aim = f"Elo {test.elo0:g} against {test.elo1:g}" if test else _goal(settings.goal)
    table = Table(show_header=False, box=None, pad_edge=False)
    table.add_row("sorter", f"{settings.method.name} ({aim})")
    table.add_row("runs", f"{result.runs:,}, of which {result.finished_runs:,} reached their end")
    table.add_row("mean games", f"{result.mean_games:,.0f} ± {1.96 * result.games_error:,.0f}")
    if result.h1_share is None:
        table.add_row("pairs settled", f"{result.mean_settled:.1%}")
        margin = "none" if result.mean_margin is None else f"{result.mean_margin:.1f} Elo"
        table.add_row("certified margin", margin)
    else:
        table.add_row("H1 accepted", f"{result.h1_share:.1%}")
    allowed = "" if test else f" (δ = {settings.goal.delta:g})"
    table.add_row("wrong runs", f"{result.wrong_runs:,}{allowed}")
    console.print(table)
