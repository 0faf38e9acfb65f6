"""`tourney run`."""

from dataclasses import replace
from pathlib import Path

import click

from tourney.cli import options, output, playing, signals
from tourney.cli.output import Exit
from tourney.config.toml_file import log_of, read_table
from tourney.runner.run import run_ranking
from tourney.runner.setup import RunOptions
from tourney.views.terminal.live import Display
from tourney.views.web.background import serving


@click.command()
@click.argument("config", type=options.PATH)
@options.as_json
@click.option("--follow", is_flag=True, help="Take in new engines, and wait for more at the goal.")
@click.option("--serve", is_flag=True, help="Show the run in a browser, as `tourney serve` does.")
@options.session
@options.goal
@options.forfeits
@options.method
@playing.with_settings
def run(
    config: Path, json: bool, follow: bool, serve: bool, settings: RunOptions, **overrides: object
) -> Exit:
    """Start a tournament, or continue it from its log."""
    if serve:
        folder = log_of(config, overrides["log"] or read_table(config).get("log"))
        url = click.get_current_context().with_resource(serving(folder))
        output.tell(f"Watch the games at {url}")
    settings = replace(settings, overrides=overrides, follow=follow)
    with Display(output.console(stderr=True)) as display:
        result = run_ranking(config, settings, display, signals.execute)
    return playing.end(result, json)
