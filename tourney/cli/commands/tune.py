"""`tourney tune`."""

from dataclasses import replace
from pathlib import Path

import click

from tourney.cli import options, output, playing, signals
from tourney.cli.output import Exit
from tourney.config.loading import ConfigSource
from tourney.runner.setup import RunOptions
from tourney.tuning.run import run_tuning
from tourney.views.terminal.live import Display


@click.command()
@click.argument("config", type=options.PATH)
@options.as_json
@options.openbench_format
@options.session
@playing.with_settings
def tune(
    config: Path, json: bool, format: str | None, settings: RunOptions, **overrides: object
) -> Exit:
    """Tune an engine's numeric options by SPSA.

    The same command continues a tuning.
    """
    options.check_one_format(json, False, format)
    settings = replace(settings, overrides=overrides)
    with Display(output.console(stderr=True)) as display:
        result = run_tuning(ConfigSource(config), settings, display, signals.execute)
    return playing.end(result, json, format=format)
