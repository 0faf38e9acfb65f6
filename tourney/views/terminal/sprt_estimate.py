"""What `estimate` prints for an SPRT."""

from rich.console import Console
from rich.table import Table

from tourney.standings.tested import OUTCOMES
from tourney.text.phrases import count, duration
from tourney.tools.estimate_sprt import SprtEstimate
from tourney.views.wording.tested import goal


def print_sprt_estimate(estimate: SprtEstimate, console: Console) -> None:
    state, rate = estimate.state, estimate.games_per_hour
    games = count(2 * state.rounds, "game")
    if state.decision:
        outcome = OUTCOMES[state.decision]
        console.print(f"The test has already {outcome}, after {games}.")
        return
    console.print(f"{goal(estimate.test)}: LLR {state.llr:.2f} after {games}.\n")
    table = Table("If the candidate is", box=None, pad_edge=False)
    for heading in ("Elo", "Passes", "More games", "Time"):
        table.add_column(heading, justify="right")
    for label, forecast in estimate.forecasts.items():
        table.add_row(
            label,
            f"{forecast.elo:+.1f}",
            f"{forecast.pass_chance:.0%}",
            _roughly(max(2, forecast.games)),
            duration(3600 * forecast.games / rate) if rate else "?",
        )
    console.print(table)
    notes = ["These are means; about one test in ten takes twice as long. Elo here is logistic."]
    if (draws := estimate.guessed_draw_rate) is not None:
        notes.append(f"Until the log has enough games, {draws:.0%} are taken to be drawn.")
    if rate:
        notes.append(
            f"At concurrency {estimate.slots}, about {_roughly(rate)} games fit in an hour."
        )
    console.print("\n" + " ".join(notes))


def _roughly(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.0f}"
