"""`tourney init`."""

from pathlib import Path
from typing import get_args

import click

from tourney.cli import options, output, signals
from tourney.games.rules import GameName
from tourney.text.commands import command_line
from tourney.tools.discovery import discover
from tourney.tools.init import refuse_overwrite, write, write_table
from tourney.tools.moving import sources


@click.command()
@click.argument("engines", nargs=-1, metavar="[ENGINE]...")
@click.option(
    "-o", "--output", "path", type=options.PATH, default="engines.toml", show_default=True
)
@click.option(
    "--game",
    type=click.Choice(get_args(GameName), case_sensitive=False),
    help="Default: what most of them play.",
)
@click.option(
    "--from",
    "source",
    type=options.FILE,
    help="Read a script with a fastchess or cutechess-cli command, or cutechess's engines.json.",
)
@click.option(
    "--command",
    "number",
    type=click.IntRange(min=1),
    metavar="N",
    help="Which of the script's commands to take.  [default: 1]",
)
def init(
    engines: tuple[str, ...],
    path: Path,
    game: GameName | None,
    source: Path | None,
    number: int | None,
) -> None:
    """Write a config for your engines, or from a fastchess script.

    An ENGINE is a program or a folder; with none, the installed engines are taken. The compiled
    engines in a folder, and in the folders directly inside it, are tried in a temporary copy. A
    script is started only if you name it.

    The script of --from is only read. Give it its own arguments in place of engines.
    """
    refuse_overwrite(path)
    is_script = bool(source and not sources.is_engine_list(source))
    if source and (game == "shogi" or (engines and not is_script)):
        raise click.UsageError("--from takes chess engines from its file alone")
    if number and not is_script:
        raise click.UsageError("--command goes with --from and a script")
    if source and is_script:
        game = "chess"
        _write_match(path, source, sources.read_match(source, engines, path, number))
    elif source:
        game = "chess"
        write(path, game, sources.listed_engines(source, path, output.tell), output.tell)
    else:
        game, tables = signals.execute(discover(engines, game, path.parent, output.tell))
        write(path, game, tables, output.tell)
    output.say(f"Wrote {path}, for {game}. Look it over, then: {command_line('run', path)}")


def _write_match(path: Path, script: Path, match: sources.Match) -> None:
    heading = f"The match of the {match.runner} command in {script.name}, with these differences:"
    lines = [heading, *(f"- {note}" for note in match.notes)]
    write_table(path, match.table, lines)
    for line in lines:
        output.tell(line)
