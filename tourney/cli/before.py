"""The commands for before a run: init, check, estimate and simulate."""

import dataclasses
from pathlib import Path
from typing import get_args

import click
from rich.progress import Progress

from tourney.cli import options, output, signals
from tourney.games.rules import Game
from tourney.ranking import simulator
from tourney.ranking.goal import GoalError
from tourney.ranking.matrix import MatrixError, from_elo, read_matrix
from tourney.tournament import cutechess, identity, log, preflight, starter
from tourney.tournament.config import checked_overrides
from tourney.tournament.errors import InputError
from tourney.tournament.estimate import estimate as make_estimate
from tourney.tournament.journal import Reader
from tourney.tournament.question import Question
from tourney.tournament.schema import RankingSection
from tourney.views import planning


@click.command()
@click.argument("engines", nargs=-1, metavar="[ENGINE]...")
@click.option(
    "-o", "--output", "path", type=options.PATH, default="engines.toml", show_default=True
)
@click.option("--game", type=click.Choice(get_args(Game), case_sensitive=False))
@click.option("--from", "source", type=options.FILE, help="Read cutechess's engines.json.")
def init(engines: tuple[str, ...], path: Path, game: Game | None, source: Path | None) -> None:
    """Write a config for the given or installed engines.

    An ENGINE is a program, or a folder. Every program in a folder is started, to see if it is one.
    """
    starter.refuse_overwrite(path)
    if source and (engines or game == "shogi"):
        raise click.UsageError("--from takes chess engines from its file alone")
    if source:
        game, tables = "chess", cutechess.read_engines(source, output.tell)
        if not tables:
            raise InputError(f"{source} lists no UCI engine")
    else:
        game, tables = signals.execute(starter.discover(engines, game, path.parent, output.tell))
    starter.write(path, game, tables, output.tell)
    output.say(f"Wrote {path}, for {game}. Look it over, then: tourney run {path}")


@click.command()
@click.argument("config", type=options.PATH)
@click.option("--whole-book", is_flag=True, help="Play through every opening, however many.")
def check(config: Path, whole_book: bool) -> None:
    """Validate a config, its book and each engine, without playing."""
    checked, materials = preflight.gather(config, {}, output.tell, whole_book=whole_book)
    identity.refuse_changes(checked, materials, log.read_ledger(Reader(checked.log)))
    found = signals.execute(preflight.try_engines(checked, output.tell))
    slots = preflight.concurrency(checked, found)
    for warning in preflight.warnings(checked, materials, found, slots):
        output.tell(f"warning: {warning}", "yellow")
    planning.print_check(checked, materials, found, slots, output.console())


@click.command()
@options.target
@click.option(
    "--elo", metavar="LIST", callback=options.parse_elo, help="Guessed ratings, in config order."
)
@options.goal
@options.concurrency
def estimate(target: Path, elo: list[float] | None, **overrides: object) -> None:
    """Say how many games and hours the goal is likely to take."""
    planning.print_estimate(make_estimate(target, overrides, elo), output.console())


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
    **settings: object,
) -> None:
    """Run a sorter on simulated games.

    MATRIX is a CSV of win probabilities or of Elo ratings. The margin is 0 by default.
    """
    if (matrix is None) == (elo is None):
        raise click.UsageError("give either a MATRIX file or --elo")
    ranking = RankingSection.model_validate({"margin": 0, **checked_overrides(settings)})
    try:
        field = read_matrix(matrix) if matrix else from_elo(elo or [])
        question = Question.of(ranking)
        console = output.console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("simulating", total=runs)
            result = simulator.simulate(
                field,
                question.method,
                question.goal,
                runs=runs,
                seed=seed,
                draw_rate=draw_rate,
                max_games=ranking.max_games,
                on_run=lambda: bar.advance(task),
            )
    except (MatrixError, GoalError) as error:
        raise InputError(str(error)) from error
    if json:
        fields = ("runs", "mean_games", "wrong_runs", "mean_settled", "h1_share")
        data = dataclasses.asdict(result)
        output.say_json({key: data[key] for key in fields if data[key] is not None})
    else:
        planning.print_simulation(result, question, output.console())


COMMANDS = (init, check, estimate, simulate)
