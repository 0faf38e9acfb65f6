"""How `tourney test` ends with several candidates, or with two tests of one."""

import contextlib
from collections.abc import Sequence

from tourney.cli import output
from tourney.cli.output import Exit
from tourney.errors import InputError
from tourney.tools.patch_queue import CandidateResult
from tourney.views import candidates
from tourney.views.export.openbench import as_openbench
from tourney.views.terminal.candidates import print_candidates

# The command's status is the first of these that any candidate has.
_STATUSES = Exit.FAULT, Exit.INTERRUPTED, Exit.BAD_INPUT, Exit.BUDGET, Exit.FAILED, Exit.DONE


def end(results: Sequence[CandidateResult], json: bool, format: str | None) -> Exit:
    """Where standard output is for a script or a commit, the table goes to standard error."""
    each_once = candidates.distinct(results)
    notes = [output.save_report(tested) for result in each_once for tested in result.tests]
    status = min(map(_status, results), key=_STATUSES.index)
    for result in each_once:
        if result.error:
            output.tell(f"error: {result.name}: {result.error}", "red")
    # After an interruption, the terminal may be what has gone.
    with contextlib.suppress(OSError) if status is Exit.INTERRUPTED else contextlib.nullcontext():
        if json:
            output.say_json(candidates.all_as_json(results))
        elif format:
            output.say("\n".join(_blocks(result) for result in each_once if result.tests).strip())
        print_candidates(each_once, output.console(stderr=bool(json or format)))
    for note in notes:
        output.tell(note, "dim")
    return status


def _blocks(result: CandidateResult) -> str:
    blocks = "\n".join(as_openbench(tested).decode() for tested in result.tests)
    return f"{result.name}: {result.outcome}\n{blocks}"


def _status(result: CandidateResult) -> Exit:
    if result.error:
        is_refused = isinstance(result.error, InputError) and not result.tests
        return Exit.BAD_INPUT if is_refused else Exit.FAULT
    return output.exit_status(result.deciding, Exit.FAILED) if result.deciding else Exit.INTERRUPTED
