"""`tourney void`."""

from pathlib import Path

import click

from tourney.cli import options, output
from tourney.standings.reading import read_standings
from tourney.text.phrases import count
from tourney.tools.target import find_log
from tourney.tools.void import void_rounds
from tourney.views.wording.judged import voided_lines

_TIME = "TIME is like 2025-01-31T03:00, 03:00 (the latest) or 2h (ago)."


@click.command(epilog=_TIME)
@options.target
@click.option("--engine", required=True, metavar="NAME", help="Rounds that this engine played.")
@click.option("--ending", metavar="REASON", help="Only those with this ending, such as crash.")
@click.option("--since", metavar="TIME", callback=options.parse_past, help="Only from this time.")
@click.option("--before", metavar="TIME", callback=options.parse_past, help="Only up to this time.")
def void(
    target: Path, engine: str, ending: str | None, since: float | None, before: float | None
) -> None:
    """Cancel some rounds' results, so that they are played again."""
    folder = find_log(target)
    voided = void_rounds(folder, engine, ending, since, before)
    if not voided.rounds:
        output.say("No round matches, so nothing was voided.")
        return
    output.say(
        f"Voided {count(voided.rounds, 'round')} ({count(voided.games, 'game')}); the log now "
        f"counts {count(voided.games_left, 'game')}. The next run plays those rounds again, as "
        "far as it needs them."
    )
    standings = read_standings(folder)
    for line in voided_lines(standings):
        output.say(line)
    output.tell(output.save_report(standings), "dim")
