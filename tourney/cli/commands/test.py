"""`tourney test`."""

import os
from pathlib import Path

import click

from tourney.cli import options, output, playing, signals
from tourney.cli.output import Exit
from tourney.runner.setup import RunOptions
from tourney.tools.patch_test import prepare, run_test
from tourney.views.terminal.live import Display

_LIMITS = ("tc", "byoyomi", "movetime", "nodes", "depth")


@click.command()
@click.argument("candidate")
@click.argument("baseline")
@click.option(
    "--config", type=options.PATH, metavar="FILE", help="Take all other settings from here."
)
@click.option(
    "--tc", metavar="TIME", help="A time control in seconds; 10+0.1 if no limit is given."
)
@click.option("--byoyomi", type=float, help="Seconds a move, for shogi.")
@click.option("--movetime", type=float, help="Seconds a move.")
@click.option("--nodes", type=int, help="Nodes a move.")
@click.option("--depth", type=int, help="Plies a move.")
@click.option("--elo0", type=float, help="The gain under H0.  [default: 0]")
@click.option("--elo1", type=float, help="The gain under H1.  [default: 5]")
@click.option("--alpha", type=float, help="Chance of passing at elo0.  [default: 0.05]")
@click.option("--beta", type=float, help="Chance of failing at elo1.  [default: 0.05]")
@click.option("--model", metavar="NAME", help="normalized (the default) or logistic Elo.")
@click.option("--max-games", type=int, help="Stop at this many games in all.")
@options.forfeits
@options.as_json
@options.session
@playing.with_settings
def test(
    candidate: str,
    baseline: str,
    config: Path | None,
    json: bool,
    settings: RunOptions,
    **flags: object,
) -> Exit:
    """Test whether one engine is stronger than another, by an SPRT.

    The exit status is 0 for passed, 4 for failed and 3 for undecided. The same command continues
    the test, and a changed engine starts a new one.
    """
    limits = {key: flags.pop(key) for key in _LIMITS}
    ready = prepare((candidate, baseline), config, limits, flags, signals.execute, output.emit)
    output.tell(f"the log of this test is {os.path.normpath(ready.config.log)}")
    with Display(output.console(stderr=True)) as display:
        result = signals.execute(run_test(ready, settings, display))
    return playing.end(result, json, if_failed=Exit.FAILED)
