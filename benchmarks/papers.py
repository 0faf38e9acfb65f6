"""Measures every figure in docs/games-needed.md.

    python -m benchmarks.papers [--quick] [--write] [TABLE ...]

The tables go to standard output. `--write` also puts them, and the plot, into the docs.
"""

import argparse
import re
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks import tables
from benchmarks.bench import Bench
from benchmarks.plot import plot

DOCS = Path(__file__).parents[1] / "docs"


def markdown(rows: Sequence[Sequence[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(rows[0]) - 1)
    return "".join(f"| {' | '.join(row)} |\n" for row in (rows[0], rule, *rows[1:]))


def write_table(name: str, table: str) -> None:
    page = DOCS / "games-needed.md"
    slot = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    page.write_text(slot.sub(lambda _: table, page.read_text("utf-8"), count=1), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure how many games each sorter needs.")
    parser.add_argument("names", nargs="*", metavar="TABLE", help=", ".join(tables.TABLES))
    parser.add_argument("--quick", action="store_true", help="a tenth of the runs")
    parser.add_argument("--write", action="store_true", help="update docs/games-needed.md")
    options = parser.parse_args()
    for name in set(options.names) - set(tables.TABLES):
        parser.error(f"there is no table {name}: choose from {', '.join(tables.TABLES)}")

    bench = Bench(share=0.1 if options.quick else 1.0)
    for name in options.names or tables.TABLES:
        started = time.monotonic()
        table = markdown(list(tables.TABLES[name](bench)))
        print(f"## {name}\n\n{table}", flush=True)
        print(f"{name} took {time.monotonic() - started:.0f} s", file=sys.stderr)
        if options.write:
            write_table(name, table)
            if name == "honda-0.05":
                plot(bench, DOCS / "img" / "games-needed.svg")


if __name__ == "__main__":
    main()
