"""`tourney check`."""

from pathlib import Path

import click

from tourney.cli import options, output, signals
from tourney.log.journal import Reader
from tourney.log.reading import read_ledger
from tourney.runner import identity, preflight
from tourney.views.terminal import planning


@click.command()
@click.argument("config", type=options.PATH)
@click.option("--whole-book", is_flag=True, help="Play through every opening, however many.")
def check(config: Path, whole_book: bool) -> None:
    """Validate a config, its book and each engine, without playing."""
    checked, materials = preflight.gather(config, {}, output.tell, whole_book=whole_book)
    identity.refuse_changes(checked, materials, read_ledger(Reader(checked.log)))
    found = signals.execute(preflight.try_engines(checked, output.tell))
    slots = preflight.concurrency(checked, found)
    for warning in preflight.warnings(checked, materials, found, slots):
        output.tell(f"warning: {warning}", "yellow")
    planning.print_check(checked, materials, found, slots, output.console())
