"""What `check` prints."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from tourney.config.config import Config
from tourney.runner.field import Field
from tourney.runner.preflight import ResolvedInputs
from tourney.text.phrases import count, listed
from tourney.text.safe import printable


def print_check(
    config: Config,
    inputs: ResolvedInputs,
    field: Field,
    slots: int,
    tuned_games: int,
    console: Console,
) -> None:
    table = Table("Engine", "Calls itself", "Limit", box=None, pad_edge=False)
    tune = config.tune
    for engine in field.engines[: 1 if tune else None]:
        cells = (tune.engine if tune else engine.name, engine.check.title, str(engine.spec.limits))
        table.add_row(*(Text(printable(cell)) for cell in cells))
    console.print(table)
    openings = count(len(inputs.book), "opening") if inputs.book else "random openings"
    rules = config.conditions.rules
    what = count(len(field.engines), f"{rules.variant or rules.game} engine")
    if tune:
        what = f"{count(len(tune.options), 'option')} to tune in {count(tuned_games, 'game')}"
    summary = f"{what}, {openings}, concurrency {slots}"
    doubtful = [*field.absent, *(engine.name for engine in field.engines if engine.check.warnings)]
    names = [printable(name) for name in doubtful]
    if names:
        verdict = f"The run can start ({summary}), but see the warning about {listed(names)}."
    else:
        verdict = f"Ready: {summary}."
    console.print(Text(f"\n{verdict}"))
