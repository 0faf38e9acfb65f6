"""A field of engines, start-up included.

stockfish FASTCHESS [GAMES [RUNS]]
slow SECONDS ASSUME MAX_LOADED [FLAG...]     with 0 for no cap
"""

import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import chess.pgn

from benchmarks.runner.fastchess import write_book
from benchmarks.runner.harness import (
    ROOT,
    TOURNEY,
    Table,
    games_in,
    measure,
    schedule,
    scratch,
    write_config,
)
from tourney.engines.locate import find

ENGINES, NODES, RUNS = 16, 1000, 3
SLOW_ENGINES, LOAD_SECONDS, GAME_SECONDS, SLOW_PLIES = 12, 0.6, 0.15, 11
# Whether the engines differ in an option too, and so cannot share a process.
FIELDS = {"nodes": False, "nodes and an option": True}


def member(number: int, with_option: bool) -> tuple[Table, list[str]]:
    """An engine for our config, and for fastchess. Equal nodes would give only copies of a game."""
    nodes = NODES + 10 * number - 5 * (ENGINES - 1)
    options = {"Move Overhead": 10 + number} if with_option else {}
    table = {"name": str(number), "command": "stockfish", "limits": {"nodes": nodes}}
    flags = [f"nodes={nodes}", *(f"option.{name}={value}" for name, value in options.items())]
    return table | {"options": options}, flags


def ours(folder: Path, engines: Sequence[Table], ranking: Table) -> float:
    """Plies a second."""
    keys = {"openings": {"file": "book.epd"}, "adjudication": {"max_plies": 20_000}}
    config = write_config(
        folder, engines, concurrency=2, ranking=ranking, limits={"nodes": NODES}, **keys
    )
    cost = measure([*TOURNEY, "run", config, "--fresh"], folder)
    return sum(len(game["moves"].split()) for game in games_in(folder)) / cost.seconds


def theirs(peer: Path, folder: Path, engines: Sequence[list[str]], games: int) -> float:
    rounds = max(1, round(games / len(engines) / (len(engines) - 1)))
    command = [word for n, own in enumerate(engines) for word in ("-engine", f"name={n}", *own)]
    command += f"-concurrency 2 -openings file=book.epd format=epd -rounds {rounds}".split()
    command += ["-pgnout", "file=games.pgn", "append=false"]
    cost = measure([peer, *command, "-each", f"cmd={find('stockfish', '.')}"], folder)
    with (folder / "games.pgn").open() as file:
        headers = iter(lambda: chess.pgn.read_headers(file), None)
        return sum(int(each["PlyCount"]) for each in headers) / cost.seconds


def stockfish(peer: Path, games: int = 480, runs: int = RUNS) -> None:
    """fastchess plays a round robin, and we play as many games by the default sorter."""
    print("| engines differ in | of fastchess's plies a second | of ours with two engines |")
    with scratch() as folder:
        write_book(folder / "book.epd", games)
        rates: dict[str, list[tuple[float, float]]] = {name: [] for name in FIELDS}
        for _ in range(runs):
            two = [{"name": name, "command": "stockfish"} for name in "ab"]
            with_two = ours(folder, two, schedule(games // 2))
            for name, with_option in FIELDS.items():
                field, flags = zip(*(member(n, with_option) for n in range(ENGINES)), strict=True)
                we = ours(folder, field, {"assume": "elo", "max_games": games})
                rates[name].append((we / theirs(peer, folder, flags, games), we / with_two))
    for name, ratios in rates.items():
        print(f"| {name} | {' | '.join(map(_summary, zip(*ratios, strict=True)))} |")


def slow_config(folder: Path, seconds: int, assume: str, max_loaded: int) -> Path:
    script, starts = ROOT / "benchmarks" / "runner" / "slow_engine.py", folder / "starts"
    args = [str(each) for each in (script, LOAD_SECONDS, GAME_SECONDS / SLOW_PLIES, starts)]
    field = [
        {"name": str(n), "command": sys.executable, "args": [*args, str(n)]}
        for n in range(SLOW_ENGINES)
    ]
    keys: Table = {"max_loaded": max_loaded} if max_loaded else {}
    keys |= {"game": "shogi", "concurrency": 2, "limits": {"depth": 1}}
    return write_config(folder, field, ranking={"assume": assume, "max_time": seconds}, **keys)


def slow(seconds: int, assume: str, max_loaded: int, *flags: str) -> None:
    """The share of two slots' time that sleeping engines spend in searches. It runs anywhere."""
    with scratch() as folder:
        config, began = slow_config(folder, seconds, assume, max_loaded), time.monotonic()
        subprocess.run([*TOURNEY, "run", config, *flags], capture_output=True, check=False)
        took, games = time.monotonic() - began, games_in(folder)
        searching = sum(game["searched"][1] + game["searched"][6] for game in games) / 1e6
        starts = (folder / "starts").stat().st_size
    case = " ".join([assume, f"max_loaded {max_loaded or 'none'}", *flags])
    print(f"{case}: {searching / 2 / took:.1%} in searches, {len(games):,} games, {starts} starts")


def _summary(ratios: Sequence[float]) -> str:
    return f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


if __name__ == "__main__":
    if sys.argv[1] == "stockfish":
        stockfish(Path(sys.argv[2]).resolve(), *map(int, sys.argv[3:]))
    else:
        slow(int(sys.argv[2]), sys.argv[3], int(sys.argv[4]), *sys.argv[5:])
