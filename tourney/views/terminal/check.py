"""What `check` prints."""

from collections.abc import Mapping
from typing import Protocol

from rich.console import Console
from rich.table import Table
from rich.text import Text

from tourney.config.config import Config
from tourney.runner.preflight import ResolvedInputs
from tourney.text.phrases import count, listed
from tourney.text.safe import printable


class _CheckResult(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def warnings(self) -> tuple[str, ...]: ...


def print_check(
    config: Config,
    inputs: ResolvedInputs,
    found: Mapping[str, _CheckResult],
    slots: int,
    console: Console,
) -> None:
    table = Table("Engine", "Calls itself", "Limit", box=None, pad_edge=False)
    tune = config.tune
    for spec in config.engines[: 1 if tune else None]:
        cells = (tune.engine if tune else spec.name, found[spec.name].title, str(spec.limits))
        table.add_row(*(Text(printable(cell)) for cell in cells))
    console.print(table)
    openings = count(len(inputs.book), "opening") if inputs.book else "random openings"
    rules = config.conditions.rules
    field = count(len(config.engines), f"{rules.variant or rules.game} engine")
    if tune:
        field = f"{count(len(tune.options), 'option')} to tune in {count(tune.games, 'game')}"
    summary = f"{field}, {openings}, concurrency {slots}"
    if names := [printable(name) for name, checked in found.items() if checked.warnings]:
        verdict = f"The run can start ({summary}), but see the warning about {listed(names)}."
    else:
        verdict = f"Ready: {summary}."
    console.print(Text(f"\n{verdict}"))
