"""Shows a tuning and writes its report, for `tune`, `status` and `report`."""

from collections.abc import Sequence
from pathlib import Path

from tourney.cli import output
from tourney.tools.output_files import write_html
from tourney.tuning.status import TuningStatus
from tourney.views import tuning_wording
from tourney.views.terminal.tuning import print_tuning


def show(status: TuningStatus, json: bool) -> None:
    if json:
        output.say_json(tuning_wording.as_json(status))
    else:
        print_tuning(status, output.console())


def write_report(status: TuningStatus, path: Path, reads: Sequence[Path] = ()) -> None:
    from tourney.views.report.tuning import render_tuning_report

    write_html(path, render_tuning_report(status), reads)
