"""`tourney verify`."""

from pathlib import Path

import click

from tourney.cli import options, output
from tourney.cli.output import Exit
from tourney.tools.target import find_log
from tourney.tools.verify import verify as verify_log
from tourney.tuning.status import is_tuning, read_tuning


@click.command()
@options.target
def verify(target: Path) -> Exit:
    """Replay every game and recompute the certificate."""
    folder = find_log(target)
    status = _verified(folder)
    tuning = read_tuning(folder) if status is Exit.DONE and is_tuning(folder) else None
    if tuning and tuning.match:
        output.say("The closing match:")
        return _verified(tuning.match_folder)
    return status


def _verified(folder: Path) -> Exit:
    found = verify_log(folder)
    for problem in found.problems:
        output.say(f"FAILED: {problem}")
    if found.problems:
        return Exit.FAULT
    output.say(f"Verified: all {found.games:,} games follow the rules, and every claim holds.")
    if found.voided_games:
        output.say(f"The log also holds {found.voided_games:,} voided games, which do not count.")
    if found.on_trust:
        output.say(f"The results of {found.on_trust:,} games rest on tablebases, not checked here.")
    return Exit.DONE
