"""`tourney run`."""

import time
from dataclasses import replace
from pathlib import Path

import click

from tourney.cli import options, output, playing, signals
from tourney.cli.output import Exit
from tourney.config.toml_file import log_of, read_table
from tourney.ranking.goal import State
from tourney.ranking.narrowing import why_not_narrow
from tourney.runner.run import run_ranking
from tourney.runner.setup import RunOptions
from tourney.standings.kinds import Ranked
from tourney.text.phrases import duration
from tourney.views.terminal.live import Display

_SPARE = 0.25  # of a run's time, that is worth a mention if it is left over


@click.command()
@click.argument("config", type=options.PATH)
@options.as_json
@click.option("--follow", is_flag=True, help="Take in new engines, and wait for more at the goal.")
@click.option("--keep-going", is_flag=True, help="At the goal, go on to narrow the margin.")
@options.serve
@options.session
@options.goal
@options.place
@options.forfeits
@options.method
@playing.with_settings
def run(
    config: Path,
    json: bool,
    follow: bool,
    keep_going: bool,
    serve: bool,
    settings: RunOptions,
    **overrides: object,
) -> Exit:
    """Start a tournament, or continue it from its log."""
    if serve:
        playing.serve(log_of(config, overrides["log"] or read_table(config).get("log")))
    settings = replace(settings, overrides=overrides, follow=follow, keep_going=keep_going)
    with Display(output.console(stderr=True)) as display:
        result = run_ranking(config, settings, display, signals.execute)
    status = playing.end(result, json)
    if isinstance(result.standings, Ranked):
        _mention_spare_time(result.standings)
    return status


def _mention_spare_time(ranked: Ranked) -> None:
    session, allowed = ranked.session, ranked.session.ranking.max_time
    if not allowed or session.keep_going or why_not_narrow(session.settings):
        return
    left = session.time + allowed - time.time()
    if ranked.state is State.CERTIFIED and ranked.certified_margin and left > _SPARE * allowed:
        output.tell(f"With {duration(left)} to spare, --keep-going would narrow the margin.")
