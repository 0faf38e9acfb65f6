"""`tourney bisect`."""

import os

import click

from tourney.cli import game_flags, options, output, playing, signals
from tourney.cli.output import Exit
from tourney.log.session import LoggedBisection
from tourney.runner.setup import RunOptions
from tourney.text.phrases import count
from tourney.tools.bisection import prepare, run_bisection
from tourney.tools.flag_config import GameFlags
from tourney.views.terminal.live import Display


@click.command()
@click.argument("good")
@click.argument("bad")
@game_flags.with_game_flags
@click.option("--delta", type=float, help="Chance that the verdict is false.  [default: 0.05]")
@click.option("--margin", type=float, help="A loss, in Elo, that is no regression.  [default: 10]")
@click.option("--max-games", type=int, help="Stop at this many games in all.")
@options.forfeits
@options.as_json
@options.serve
@options.session
@playing.with_settings
def bisect(
    good: str,
    bad: str,
    games: GameFlags,
    build: str | None,
    program: str | None,
    json: bool,
    serve: bool,
    settings: RunOptions,
    **overrides: object,
) -> Exit:
    """Find a commit that is weaker than its parent.

    GOOD and BAD are revisions of the git repository that you are in, and GOOD is the older. The
    exit status is 0 if a commit was found, and else 3. The same command continues the search.
    """
    asked, recipe = LoggedBisection(good=good, bad=bad), game_flags.recipe(build, program)
    ready = signals.execute(prepare(asked, games, recipe, overrides, settings.fresh, output.emit))
    commits = count(len(ready.specs) - 1, "commit")
    output.tell(f"bisecting {commits}; the log is {os.path.normpath(ready.config.log)}")
    if serve:
        playing.serve(ready.config.log)
    with Display(output.console(stderr=True)) as display:
        result = signals.execute(run_bisection(ready, settings, display))
    return playing.end(result, json)
