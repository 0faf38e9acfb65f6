"""What `estimate` and `simulate` print."""

import math

from rich.console import Console
from rich.table import Column, Table

from tourney.ranking.goal import Goal
from tourney.ranking.settings import RankingSettings
from tourney.simulation.simulator import Simulation
from tourney.standings.tested import OUTCOMES
from tourney.text.phrases import count, duration
from tourney.tools.estimate import Estimate, SprtEstimate
from tourney.views.wording import tested
from tourney.views.wording.assumptions import ASSUMPTIONS
from tourney.views.wording.placed import out_of_reach


def _goal(goal: Goal) -> str:
    assumed = ASSUMPTIONS[goal.assume].in_goal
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


def _table(label: str, *figures: str) -> Table:
    columns = (Column(heading, justify="right") for heading in figures)
    return Table(label, *columns, box=None, pad_edge=False)


def print_estimate(estimate: Estimate, console: Console) -> None:
    rate, left = estimate.games_per_hour, estimate.scheduled
    if left is not None:
        console.print(f"The schedule has {left:,} games left: {_time(left, rate)}.\n")
    if not estimate.forecasts[0][1].games:
        console.print(f"The log's {estimate.played:,} games already meet the goal.")
        return
    table = _table("Goal", "More games", "Likely range", "Time", "Saves")
    base = estimate.forecasts[0][1].games
    for number, (goal, games) in enumerate(estimate.forecasts):
        saving = 1 - games.games / base if number and base and math.isfinite(games.games) else 0
        table.add_row(
            _goal(goal) + ("" if number else " (as set)"),
            _games(games.games),
            f"{_games(games.low)} to {_games(games.high)}" if math.isfinite(games.low) else "",
            _time(games.games, rate),
            f"{saving:.0%}" if saving > 0.005 else "",
        )
    console.print(table)
    notes = [f"This is a rough estimate from {estimate.basis}."]
    if estimate.out_of_reach:
        notes.append(f"{out_of_reach(estimate.out_of_reach)}.")
    if estimate.played:
        notes.append(f"The log has {estimate.played:,} games.")
    if rate:
        notes.append(f"At concurrency {estimate.slots}, about {_games(rate)} games fit in an hour.")
    else:
        notes.append("The time will be known once the log has a few games.")
    if not estimate.method.sorter.adaptive:
        notes.append(f"The figures are for frontier; {estimate.method.name} takes more.")
    console.print("\n" + " ".join(notes), markup=False)


def print_sprt_estimate(estimate: SprtEstimate, console: Console) -> None:
    state, rate, draws = estimate.state, estimate.games_per_hour, estimate.guessed_draw_rate
    games = count(2 * state.rounds, "game")
    if state.decision:
        console.print(f"The test has already {OUTCOMES[state.decision]}, after {games}.")
        return
    console.print(f"{tested.goal(estimate.test)}: LLR {state.llr:.2f} after {games}.\n")
    table = _table("If the candidate is", "Elo", "Passes", "More games", "Time")
    for label, forecast in estimate.forecasts.items():
        table.add_row(
            label,
            f"{forecast.elo:+.1f}",
            f"{forecast.pass_chance:.0%}",
            _games(max(2, forecast.games)),
            duration(3600 * forecast.games / rate) if rate else "?",
        )
    console.print(table)
    notes = ["These are means; about one test in ten takes twice as long. Elo here is logistic."]
    if draws is not None:
        notes.append(f"Until the log has enough games, {draws:.0%} are taken to be drawn.")
    if rate:
        notes.append(f"At concurrency {estimate.slots}, about {_games(rate)} games fit in an hour.")
    console.print("\n" + " ".join(notes))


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
