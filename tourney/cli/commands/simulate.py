"""`tourney simulate`."""

import dataclasses
from pathlib import Path

import click
from rich.progress import Progress

from tourney.cli import options, output
from tourney.config.ranking import checked_overrides, ranking_settings
from tourney.config.schema import RankingSection
from tourney.simulation import simulator
from tourney.simulation.matrix import from_elo, read_matrix
from tourney.views.terminal import planning


@click.command()
@click.argument("matrix", type=options.PATH, required=False)
@click.option(
    "--elo", metavar="LIST", callback=options.parse_elo, help="Ratings, in place of a MATRIX."
)
@options.as_json
@options.goal
@options.method
@click.option("--draw-rate", type=float, default=0.0, help="Share of draws between equals.")
@click.option("--runs", type=click.IntRange(1, 10**6), default=100, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True)
def simulate(
    matrix: Path | None,
    elo: list[float] | None,
    json: bool,
    draw_rate: float,
    runs: int,
    seed: int,
    **overrides: object,
) -> None:
    """Run a sorter on simulated games.

    MATRIX is a CSV of win probabilities or of Elo ratings. The margin is 0 by default.
    """
    if (matrix is None) == (elo is None):
        raise click.UsageError("give either a MATRIX file or --elo")
    ranking = RankingSection.model_validate({"margin": 0, **checked_overrides(overrides)})
    field = read_matrix(matrix) if matrix else from_elo(elo or [])
    settings = ranking_settings(ranking)
    console = output.console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("simulating", total=runs)
        result = simulator.simulate(
            field,
            settings.method,
            settings.goal,
            runs=runs,
            seed=seed,
            draw_rate=draw_rate,
            max_games=ranking.max_games,
            on_run=lambda: bar.advance(task),
        )
    if json:
        fields = ("runs", "mean_games", "wrong_runs", "mean_settled", "h1_share")
        data = dataclasses.asdict(result)
        known = {key: data[key] for key in fields if data[key] is not None}
        output.say_json(known | {"mean_margin": result.mean_margin})
    else:
        planning.print_simulation(result, settings, output.console())
