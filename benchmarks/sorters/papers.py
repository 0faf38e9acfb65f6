"""The tables that compare `frontier` with the papers' sorters and with common practice."""

from functools import partial
from statistics import geometric_mean

from benchmarks.sorters import fields
from benchmarks.sorters.bench import PAPER_SORTERS, SEED, Bench, Rows, cell, figure, lower_bound
from benchmarks.sorters.practice import practice
from tourney.ranking.goal import Goal
from tourney.simulation.matrix import from_elo

HONDA_SORTERS = ("mallows-mpr", "plpac-ampr", "fpru", "pac")
UNSOUND = "noisy3"
"""The published row whose lower bound does not fit its stated matrix."""
KOMIYAMA = {"mallows-mpr": 1.2e6, "plpac-ampr": 9.6e5, "fpru": 8.4e6, "iqs": 2.1e5}
"""Table 1 of Komiyama: sushi, at agreement 0.8 for IQS."""


def honda(delta: float, bench: Bench) -> Rows:
    yield ["field", "bound", *(f"`{name}`" for name in HONDA_SORTERS), "`frontier`", "÷ PAC"]
    ratios = []
    for row in fields.published(delta):
        name, matrix, goal = row["matrix"], fields.stored(row["matrix"]), Goal(delta)
        cells = [
            f"{cell(bench.run(matrix, sorter, goal))} ({figure(float(row[sorter]))})"
            for sorter in HONDA_SORTERS
        ]
        ours = bench.run(matrix, "frontier", goal, runs=100 if delta == 0.05 else None)
        ratio = ours.mean_games / float(row["pac"])
        ratios += [ratio] * (name != UNSOUND)
        bound = f"{figure(lower_bound(matrix, delta))} ({figure(float(row['bound']))})"
        yield [name, bound, *cells, cell(ours), f"{ratio:.2f}"]
    yield [f"geometric mean, without {UNSOUND}", *[""] * 6, f"**{geometric_mean(ratios):.2f}**"]


def komiyama(bench: Bench) -> Rows:
    yield ["sorter", "goal", "measured", "published"]
    for sorter in (*KOMIYAMA, "round-robin", "frontier"):
        exact = sorter in HONDA_SORTERS
        result = bench.run(fields.stored("sushi"), sorter, Goal(agreement=1.0 if exact else 0.8))
        theirs = figure(KOMIYAMA[sorter]) if sorter in KOMIYAMA else ""
        yield [f"`{sorter}`", "exact" if exact else "agreement 0.8", cell(result), theirs]


def goals(bench: Bench) -> Rows:
    yield ["field and goal", "`frontier`", "`round-robin`", "`iqs`"]
    for label, name, goal, runs, draw_rate in (
        ("shogi, exact", "shogi", Goal(), 400, 0.0),
        ("shogi, exact, draw rate 0.6", "shogi", Goal(), 400, 0.6),
        ("shogi, margin 10", "shogi", Goal(margin=10), 400, 0.0),
        ("shogi, top 3, margin 10", "shogi", Goal(margin=10, top=3), 400, 0.0),
        ("ladder30, agreement 0.8", "ladder30", Goal(agreement=0.8), 40, 0.0),
        ("ladder30, agreement 0.9", "ladder30", Goal(agreement=0.9), 20, 0.0),
    ):
        run = partial(bench.run, fields.stored(name), most_runs=runs, draw_rate=draw_rate)
        iqs = "" if goal.margin else cell(run("iqs", goal))
        yield [label, cell(run("frontier", goal)), cell(run("round-robin", goal)), iqs]


def budgets(bench: Bench) -> Rows:
    sorters = ("frontier", "round-robin", "iqs", "pac")
    yield ["games", *(f"`{sorter}`" for sorter in sorters)]
    for games in (20_000, 150_000):
        run = partial(bench.run, fields.stored("ladder30"), most_runs=20, max_games=games)
        yield [f"{games:,}", *(f"{run(sorter).mean_settled:.1%}" for sorter in sorters)]


def held_out(bench: Bench) -> Rows:
    yield ["field", "bound", "`round-robin`", "`pac`", "`frontier`", "÷ `pac`"]
    for name, matrix in fields.held_out().items():
        rounds, pac, ours = (bench.run(matrix, s) for s in ("round-robin", "pac", "frontier"))
        ratio = f"{ours.mean_games / pac.mean_games:.2f}"
        yield [name, figure(lower_bound(matrix, 0.05)), cell(rounds), cell(pac), cell(ours), ratio]


def held_out_in_part(bench: Bench) -> Rows:
    sorters = ("round-robin", "iqs", "frontier")
    yield ["field", *(f"`{sorter}`" for sorter in sorters)]
    for name, matrix in fields.held_out().items():
        run = partial(bench.run, matrix, goal=Goal(agreement=0.8), most_runs=100)
        yield [name, *(cell(run(sorter)) for sorter in sorters)]


def uncertified(bench: Bench) -> Rows:
    yield ["field", "games", "÷ `frontier`", "wrong orders", "`frontier`'s runs with a false bound"]
    stored = {name: fields.stored(name) for name in ("shogi", "puzzle", "arxiv", "sushi")}
    close = {"two engines 5 Elo apart": from_elo([5, 0])}
    for name, matrix in (stored | fields.held_out() | close).items():
        ours = bench.run(matrix, "frontier", runs=100 if name in stored else None)
        games, wrong = practice(matrix, runs := bench.runs(200), SEED)
        ratio = f"{games / ours.mean_games:.2f}"
        yield [name, figure(games), ratio, f"{wrong}/{runs}", f"{ours.wrong_runs}/{ours.runs}"]


def top_up(bench: Bench) -> Rows:
    yield ["field", *(f"`{sorter}`" for sorter in PAPER_SORTERS)]
    for name in ("shogi", "puzzle", "noisy20"):
        row = [name]
        for sorter in PAPER_SORTERS:
            run = partial(bench.run, fields.stored(name), sorter, most_runs=20, draw_rate=0.4)
            row.append(f"{run(top_up=True).mean_games / run().mean_games - 1:.2%}")
        yield row
