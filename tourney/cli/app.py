"""The group of commands, and the one place where errors become messages and exit statuses."""

from collections.abc import Sequence

import click

from tourney.cli import signals
from tourney.cli.commands.check import check
from tourney.cli.commands.estimate import estimate
from tourney.cli.commands.export import export
from tourney.cli.commands.init import init
from tourney.cli.commands.rate import rate
from tourney.cli.commands.report import report
from tourney.cli.commands.run import run
from tourney.cli.commands.simulate import simulate
from tourney.cli.commands.status import status
from tourney.cli.commands.verify import verify
from tourney.cli.output import Exit, quiet_streams, tell
from tourney.errors import InputError, TourneyError


@click.group(
    commands=[init, check, estimate, simulate, run, status, report, export, verify, rate],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="tourney")
def tourney() -> None:
    """Ranks chess and shogi engines, and stops when the ranking is certified.

    Start with `tourney init`, then `tourney run engines.toml`. A TARGET is a config file or a log
    folder.
    """


def invoke(args: Sequence[str]) -> int:
    signals.install()
    with quiet_streams():
        try:
            return int(tourney.main(args, "tourney", standalone_mode=False) or Exit.DONE)
        except click.ClickException as error:
            error.show()
            return Exit.BAD_INPUT
        except (click.Abort, KeyboardInterrupt):
            return Exit.INTERRUPTED
        except InputError as error:
            for problem in error.problems:
                tell(f"error: {problem}", "red")
            return Exit.BAD_INPUT
        except (TourneyError, OSError) as error:
            tell(f"error: {error}", "red")
            return Exit.FAULT
