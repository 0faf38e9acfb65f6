"""Measures the tables of README.md in this folder, docs/games-needed.md and docs/placing.md.

    python -m benchmarks.sorters [--quick] [--write] [TABLE ...]

The tables go to standard output. `--write` also puts them, and the plot, into those pages.
"""

import argparse
import re
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from benchmarks.sorters import (
    calibration,
    close_fields,
    error_rates,
    faults,
    fields,
    intervals,
    loading,
    overheads,
    papers,
    placing,
    premises,
)
from benchmarks.sorters.bench import Bench, Rows
from benchmarks.sorters.plot import plot

DOCS = Path(__file__).parents[2] / "docs"
PAGES = (Path(__file__).with_name("README.md"), DOCS / "games-needed.md", DOCS / "placing.md")
PLOT = DOCS / "img" / "games-needed.svg"
TABLES: dict[str, Callable[[Bench], Rows]] = {
    "close": partial(close_fields.margins, fields.close, 10),
    "close-held-out": partial(close_fields.margins, fields.close_held_out, 5),
    "first-place": close_fields.first_place,
    "precision": close_fields.precision,
    "error-rates": error_rates.error_rates,
    "premises": premises.premises,
    "spot-checks": premises.spot_check_costs,
    "fault-errors": faults.fault_errors,
    "fault-costs": faults.fault_costs,
    "growth": faults.growth,
    "honda-0.05": partial(papers.honda, 0.05),
    "honda-0.005": partial(papers.honda, 0.005),
    "komiyama": papers.komiyama,
    "goals": papers.goals,
    "budgets": papers.budgets,
    "held-out": papers.held_out,
    "held-out-in-part": papers.held_out_in_part,
    "uncertified": papers.uncertified,
    "top-up": papers.top_up,
    "intervals": intervals.intervals,
    "placing": placing.placing,
    "sprt": calibration.sprt,
    "forecasts": calibration.forecasts,
    "slots": overheads.slots,
    "loading": loading.loading,
    "planning": overheads.planning,
}


def markdown(rows: Sequence[Sequence[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(rows[0]) - 1)
    return "".join(f"| {' | '.join(row)} |\n" for row in (rows[0], rule, *rows[1:]))


def write_table(name: str, table: str) -> None:
    slot = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    for page in PAGES:
        page.write_text(slot.sub(lambda _: table, page.read_text("utf-8"), count=1), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure how many games each sorter needs.")
    parser.add_argument("names", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    parser.add_argument("--quick", action="store_true", help="a tenth of the runs")
    parser.add_argument("--write", action="store_true", help="update the pages of results")
    options = parser.parse_args()
    for name in set(options.names) - set(TABLES):
        parser.error(f"there is no table {name}: choose from {', '.join(TABLES)}")

    bench = Bench(share=0.1 if options.quick else 1.0)
    for name in options.names or TABLES:
        started = time.monotonic()
        table = markdown(list(TABLES[name](bench)))
        print(f"## {name}\n\n{table}", flush=True)
        print(f"{name} took {time.monotonic() - started:.0f} s", file=sys.stderr)
        if options.write:
            write_table(name, table)
            if name == "honda-0.05":
                plot(bench, PLOT)


if __name__ == "__main__":
    main()
