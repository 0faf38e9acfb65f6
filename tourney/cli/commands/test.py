"""`tourney test`."""

import click

from tourney.cli import candidates, game_flags, options, output, playing, signals
from tourney.cli.output import Exit
from tourney.engines.limits import TimeControl
from tourney.runner.setup import RunOptions
from tourney.runner.tournament import RunResult
from tourney.tools.flag_config import GameFlags
from tourney.tools.patch_queue import run_tests
from tourney.tools.patch_test import prepare
from tourney.views.terminal.live import Display


def _parse_then(_: click.Context, flag: click.Parameter, text: str | None) -> TimeControl | None:
    try:
        return None if text is None else TimeControl.parse(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command()
@click.argument("names", nargs=-1, metavar="CANDIDATE... BASELINE")
@game_flags.with_game_flags
@click.option(
    "--then",
    metavar="TIME",
    callback=_parse_then,
    help="After a pass, a second test at this time control decides.",
)
@click.option("--elo0", type=float, help="The gain under H0.  [default: 0]")
@click.option("--elo1", type=float, help="The gain under H1.  [default: 5]")
@click.option("--alpha", type=float, help="Chance of passing at elo0.  [default: 0.05]")
@click.option("--beta", type=float, help="Chance of failing at elo1.  [default: 0.05]")
@click.option("--model", metavar="NAME", help="normalized (the default) or logistic Elo.")
@click.option("--max-games", type=int, help="Stop each test at this many games.")
@options.forfeits
@options.as_json
@options.openbench_format
@options.serve
@options.session
@playing.with_settings
def test(
    names: tuple[str, ...],
    games: GameFlags,
    build: str | None,
    program: str | None,
    then: TimeControl | None,
    json: bool,
    format: str | None,
    serve: bool,
    settings: RunOptions,
    **overrides: object,
) -> Exit:
    """Test by an SPRT whether each candidate beats the baseline.

    Each is a revision of the git repository that you are in, a program, or an engine of --config.
    The exit status is 0 if all passed, else 3 if any is undecided, else 4. The same command
    continues the tests, and a changed engine starts a new one.
    """
    if len(names) < 2:
        raise click.UsageError("give a candidate and then the baseline, such as: my-branch main")
    options.check_one_format(json, False, format)
    recipe = game_flags.recipe(build, program)
    queue = signals.execute(prepare(names, games, overrides, output.emit, recipe, then))
    logs = [test.config.log for candidate in queue for test in candidate.tests]
    is_one_test = len(queue) == len(logs) == 1
    if serve:
        playing.serve(*logs)
    with Display(output.console(stderr=True)) as display:
        results = signals.execute(run_tests(queue, settings, display))
    if is_one_test:
        result = RunResult(results[0].tests[0], results[0].error)
        return playing.end(result, json, Exit.FAILED, format)
    return candidates.end(results, json, format)
