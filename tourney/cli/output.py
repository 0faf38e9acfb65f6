"""Results go to standard output, and all else to standard error."""

import contextlib
import io
import json
import os
import sys
from collections.abc import Iterator, Sequence
from enum import IntEnum
from pathlib import Path

from rich.console import Console

from tourney import system
from tourney.errors import InputError
from tourney.events import Message, RunWarning
from tourney.ranking.goal import GOAL_MET, State
from tourney.standings.kinds import (
    Bisected,
    LoggedStandings,
    Placed,
    Ranked,
    Standings,
    Tested,
    Tuned,
)
from tourney.views import wording
from tourney.views.json_output import as_json
from tourney.views.terminal.standings import print_message, print_standings
from tourney.views.warnings import FileWarning, Finding, warnings


class Exit(IntEnum):
    DONE = 0
    FAULT = 1
    BAD_INPUT = 2
    BUDGET = 3
    FAILED = 4  # only from `tourney test`
    INTERRUPTED = 130


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """A reader that has gone changes neither what we do nor our exit status."""
        self.quiet = True


def console(stderr: bool = False) -> Console:
    return _Console(stderr=stderr, highlight=False)


def say(text: str) -> None:
    print_message(console(), text)


def tell(text: str, style: str | None = None) -> None:
    with contextlib.suppress(OSError):
        print_message(console(stderr=True), text, style)


def emit(message: Message) -> None:
    tell(str(message), "yellow" if isinstance(message, RunWarning) else None)


def warn(text: object) -> None:
    tell(f"warning: {text}", "yellow")


def say_json(data: object) -> None:
    with contextlib.suppress(BrokenPipeError):
        print(json.dumps(data, indent=2), flush=True)


def show(standings: Standings, json: bool, los: bool = False, format: str | None = None) -> None:
    if format:
        _show_as(format, standings)
    elif json:
        say_json(as_json(standings))
    else:
        print_standings(standings, console(), los=los)


def _show_as(format: str, standings: Standings) -> None:
    from tourney.views.export.standings import FORMATS

    with contextlib.suppress(BrokenPipeError):
        sys.stdout.buffer.write(FORMATS[format](standings))
        sys.stdout.flush()
    for warning in warnings(standings) if format != "markdown" else ():
        if not isinstance(warning, FileWarning):
            warn(warning)
    if format == "openbench":  # which has no word for the verdict
        tell(wording.describe(standings).first_line)


def write_report(standings: Standings, path: Path, reads: Sequence[Path] = ()) -> None:
    """Refuses to replace one of `reads`, or a file of a tournament that is among them."""
    from tourney.tools.output_files import write_html
    from tourney.views.report import render_report

    write_html(path, render_report(standings), reads)


def save_report(standings: LoggedStandings) -> str:
    """Writes the report in the log folder. Returns what to tell the user of that."""
    from tourney.log.folder import REPORT

    assert standings.folder
    report = standings.folder / REPORT
    try:
        write_report(standings, report)
    except InputError as error:
        return f"warning: {error}"
    return f"The report is {os.path.normpath(report)}"


def show_ending(standings: LoggedStandings, json: bool, format: str | None = None) -> None:
    """Writes the report of a run that has ended, and shows its standings."""
    note = save_report(standings)
    try:
        show(standings, json, format=format)
    except OSError:
        if standings.state is not State.INTERRUPTED:  # the terminal may be what has gone
            raise
    for warning in warnings(standings) if json and not isinstance(standings, Tuned) else ():
        if isinstance(warning, Finding):
            warn(warning)
    tell(note, "dim")


def exit_status(standings: LoggedStandings, if_failed: Exit = Exit.DONE) -> Exit:
    """Of a run that has ended without a fault. `if_failed` is for an SPRT that accepts H0."""
    unfinished = Exit.INTERRUPTED if standings.state is State.INTERRUPTED else Exit.BUDGET
    match standings:
        case Ranked() | Placed():
            return Exit.DONE if standings.state in GOAL_MET else unfinished
        case Tested():
            decided = Exit.DONE if standings.decision == "H1" else if_failed
            return decided if standings.state in GOAL_MET else unfinished
        case Bisected():
            return Exit.DONE if standings.commit else unfinished
        case Tuned():
            return Exit.DONE if standings.complete else unfinished


@contextlib.contextmanager
def quiet_streams() -> Iterator[None]:
    """No traceback from a name that the terminal cannot show, or from a pipe that has closed."""
    if sys.stdout is None:  # closed by the shell
        sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115
    system.prepare_streams()
    streams = [s for s in (sys.stdout, sys.stderr) if isinstance(s, io.TextIOWrapper)]
    for stream in streams:
        stream.reconfigure(errors="replace")
    try:
        yield
    finally:
        for stream in streams:
            try:
                stream.flush()
            except OSError:
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
