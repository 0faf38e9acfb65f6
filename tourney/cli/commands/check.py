"""`tourney check`."""

from pathlib import Path

import click

from tourney.admission.admit import Purpose
from tourney.cli import options, output, signals
from tourney.config.loading import ConfigSource
from tourney.log.reading import read_log
from tourney.runner import capacity, preflight
from tourney.runner.field import admit_field, check_devices
from tourney.runner.setup import say_setup
from tourney.tuning.settings import resolve_tuning
from tourney.views.terminal.check import print_check


@click.command()
@click.argument("config", type=options.PATH)
@click.option("--whole-book", is_flag=True, help="Play through every opening, however many.")
def check(config: Path, whole_book: bool) -> None:
    """Validate a config, its book and each engine, without playing."""
    checked, problems = ConfigSource(config).load()
    inputs = preflight.resolve_inputs(checked, problems, output.emit, whole_book=whole_book)
    terms = preflight.terms_of(checked, inputs, read_log(checked.log), Purpose.CHECK)
    field = signals.execute(admit_field(terms, output.emit))
    signals.execute(check_devices(checked, field))
    tuned_games = 2 * resolve_tuning(checked, field.engines[0]).rounds if checked.tune else 0
    asked = capacity.concurrency(checked, field)
    say_setup(checked, field, asked, output.emit)
    slots = capacity.carried(field, asked)
    print_check(checked, inputs, field, slots, tuned_games, output.console())
