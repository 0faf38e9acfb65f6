"""tourney beside fastchess, on the same Stockfish games. Usage: FASTCHESS [NODES...]"""

import sys
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import mean, median

import chess.pgn

from benchmarks.runner.harness import (
    TOURNEY,
    Cost,
    games_in,
    measure,
    schedule,
    scratch,
    write_config,
)
from tourney.engines.locate import find
from tourney.games.rules import Rules
from tourney.openings.sequences import OpeningSequences

PLAN = {1: (100, 3), 1000: (50, 5), 20_000: (25, 3)}  # by nodes: the rounds of a run, and the runs
Games = dict[tuple[str, str], str]  # the moves, by White and start


def write_book(path: Path, size: int) -> None:
    source = OpeningSequences(Rules("chess"), None, seed=1, plies=8, repeat=False, emit=print)
    with path.open("w") as file:
        for opening in islice(source.sequence("a", "b", ()), size):
            board = chess.Board(opening.start)
            for move in opening.moves:
                board.push_uci(move)
            print(board.fen(), file=file)


def until_slots_finish(cost: Cost, began: float, ends: list[float]) -> Cost:
    """Takes the mean time at which the two slots finish, so that one long last game is no bias."""
    return replace(cost, seconds=mean(sorted(ends)[-2:]) - began)


def ours(folder: Path, nodes: int, rounds: int) -> tuple[Cost, Games]:
    config = write_config(
        folder,
        [{"name": name, "command": "stockfish"} for name in "ab"],
        concurrency=2,
        ranking=schedule(rounds),
        limits={"nodes": nodes},
        openings={"file": "book.epd"},
        adjudication={"max_plies": 20_000},
    )
    began = time.time()
    cost, games = measure([*TOURNEY, "run", config, "--fresh"], folder), games_in(folder)
    cost = until_slots_finish(cost, began, [game["time"] for game in games])
    return cost, {(game["first"], game["start"]): game["moves"] for game in games}


def theirs(peer: Path, folder: Path, nodes: int, rounds: int) -> tuple[Cost, Games]:
    command = "-engine name=a -engine name=b -concurrency 2 -openings file=book.epd format=epd "
    command += f"-rounds {rounds} -pgnout file=games.pgn append=false -each nodes={nodes}"
    began, ends = time.time(), []
    cost = measure(
        [peer, *command.split(), f"cmd={find('stockfish', '.')}"],
        folder,
        lambda data: ends.extend([time.time()] * data.count(b"Finished game")),
    )
    cost = until_slots_finish(cost, began, ends)
    with (folder / "games.pgn").open() as file:
        return cost, {
            (game.headers["White"], game.board().fen()): " ".join(map(str, game.mainline_moves()))
            for game in iter(lambda: chess.pgn.read_game(file), None)
        }


def compare(peer: Path, nodes: int, rounds: int, runs: int) -> str:
    """The cost of one round, which is mostly start-up, is taken off both runners' runs."""
    with scratch() as folder:
        write_book(folder / "book.epd", 1)
        starts = [(ours(folder, nodes, 1), theirs(peer, folder, nodes, 1)) for _ in range(3)]
        (our_start, few), (their_start, _) = (
            sorted(each, key=lambda run: run[0].seconds)[1] for each in zip(*starts, strict=True)
        )
        write_book(folder / "book.epd", rounds)
        costs = []
        for _ in range(runs):
            we, mine = ours(folder, nodes, rounds)
            they, others = theirs(peer, folder, nodes, rounds)
            costs.append((we.beyond(our_start), they.beyond(their_start)))
    plies = len(" ".join(mine.values()).split()) - len(" ".join(few.values()).split())
    our_ply, their_ply = (median(pair[n].own_cpu for pair in costs) / plies * 1e6 for n in (0, 1))
    speeds = [they.seconds / we.seconds for we, they in costs]
    cells = (
        f"{nodes:,}",
        f"{our_ply:.0f} / {their_ply:.0f}",
        f"{median(we.own_cpu / they.own_cpu for we, they in costs):.2f}",
        f"{median(speeds):.0%} ({min(speeds):.0%} to {max(speeds):.0%})",
        f"{median(we.coordinator_cpu for we, _ in costs) / (len(mine) - 2) * 1e3:.1f}",
        f"{len(mine.items() & others.items())} of {len(others)}",
    )
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    print("| nodes | runner µs a ply | ratio | games an hour | coordinator ms a game | same |")
    for nodes in map(int, sys.argv[2:] or PLAN):
        print(compare(Path(sys.argv[1]).resolve(), nodes, *PLAN[nodes]), flush=True)
