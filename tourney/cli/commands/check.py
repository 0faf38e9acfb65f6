"""`tourney check`."""

from pathlib import Path

import click

from tourney.cli import options, output, signals
from tourney.config.loading import ConfigSource
from tourney.log.journal import JournalReader
from tourney.log.reading import read_state
from tourney.runner import capacity, field, identity, preflight
from tourney.tuning.settings import resolve_tuning
from tourney.views.terminal.check import print_check


@click.command()
@click.argument("config", type=options.PATH)
@click.option("--whole-book", is_flag=True, help="Play through every opening, however many.")
def check(config: Path, whole_book: bool) -> None:
    """Validate a config, its book and each engine, without playing."""
    checked, inputs = field.resolve_field(
        *ConfigSource(config).load(), output.tell, copying=False, whole_book=whole_book
    )
    checked = identity.continue_log(checked, inputs, read_state(JournalReader(checked.log)))
    if checked.tune:
        signals.execute(resolve_tuning(checked))
    found = signals.execute(preflight.try_engines(checked, output.tell))
    slots = capacity.concurrency(checked, found)
    for warning in preflight.warnings(checked, inputs, found, slots):
        output.tell(f"warning: {warning}", "yellow")
    print_check(checked, inputs, found, slots, output.console())
