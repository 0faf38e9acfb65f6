"""`tourney init`."""

from pathlib import Path
from typing import get_args

import click

from tourney.cli import options, output, signals
from tourney.errors import InputError
from tourney.games.rules import GameName
from tourney.tools import cutechess
from tourney.tools.discovery import discover
from tourney.tools.init import refuse_overwrite, write


@click.command()
@click.argument("engines", nargs=-1, metavar="[ENGINE]...")
@click.option(
    "-o", "--output", "path", type=options.PATH, default="engines.toml", show_default=True
)
@click.option("--game", type=click.Choice(get_args(GameName), case_sensitive=False))
@click.option("--from", "source", type=options.FILE, help="Read cutechess's engines.json.")
def init(engines: tuple[str, ...], path: Path, game: GameName | None, source: Path | None) -> None:
    """Write a config for the given or installed engines.

    An ENGINE is a program or a folder. The compiled engines in a folder, and in the folders
    directly inside it, are tried in a temporary copy. A script is started only if you name it.
    """
    refuse_overwrite(path)
    if source and (engines or game == "shogi"):
        raise click.UsageError("--from takes chess engines from its file alone")
    if source:
        game, tables = "chess", cutechess.read_engines(source, output.tell)
        if not tables:
            raise InputError(f"{source} lists no UCI or XBoard engine")
    else:
        game, tables = signals.execute(discover(engines, game, path.parent, output.tell))
    write(path, game, tables, output.tell)
    output.say(f"Wrote {path}, for {game}. Look it over, then: tourney run {path}")
