"""The group of commands, and the one place where errors become messages and exit statuses."""

import pkgutil
from collections.abc import Sequence
from importlib import import_module

import click

from tourney.cli import commands, signals
from tourney.cli.output import Exit, quiet_streams, tell
from tourney.errors import InputError, TourneyError


class _LazyGroup(click.Group):
    """Each file in `commands` holds the command of its own name, and is imported when needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        known = self.list_commands(ctx)
        # For an unknown name, click suggests one of the commands that have been added.
        for name in [cmd_name] if cmd_name in known else known:
            self.add_command(getattr(import_module(f"{commands.__name__}.{name}"), name))
        return super().get_command(ctx, cmd_name)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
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
