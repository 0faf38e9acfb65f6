"""tourney beside fastchess, on the same Stockfish games. Usage: FASTCHESS"""

import sys
from itertools import islice
from pathlib import Path
from statistics import median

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

ROUNDS = {1: 250, 1000: 50, 2000: 40, 20_000: 12}  # by nodes
REPEATS = 5
Games = dict[tuple[str, str], str]  # the moves, by White and start


def write_book(path: Path, size: int) -> None:
    source = OpeningSequences(Rules("chess"), None, seed=1, plies=8, repeat=False, notify=print)
    with path.open("w") as file:
        for opening in islice(source.sequence("a", "b", ()), size):
            board = chess.Board(opening.start)
            for move in opening.moves:
                board.push_uci(move)
            print(board.fen(), file=file)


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
    cost = measure([*TOURNEY, "run", config, "--fresh"], folder)
    return cost, {(game["first"], game["start"]): game["moves"] for game in games_in(folder)}


def theirs(peer: Path, folder: Path, nodes: int, rounds: int) -> tuple[Cost, Games]:
    command = "-engine name=a -engine name=b -concurrency 2 -openings file=book.epd format=epd "
    command += f"-rounds {rounds} -pgnout file=games.pgn append=false -each nodes={nodes}"
    cost = measure([peer, *command.split(), f"cmd={find('stockfish', '.')}"], folder)
    with (folder / "games.pgn").open() as file:
        return cost, {
            (game.headers["White"], game.board().fen()): " ".join(map(str, game.mainline_moves()))
            for game in iter(lambda: chess.pgn.read_game(file), None)
        }


def compare(peer: Path, nodes: int, rounds: int) -> str:
    """The cost of one round, which is mostly start-up, is taken off both runners' runs."""
    with scratch() as folder:
        write_book(folder / "book.epd", 1)
        (our_start, few), (their_start, _) = ours(folder, nodes, 1), theirs(peer, folder, nodes, 1)
        write_book(folder / "book.epd", rounds)
        costs = []
        for _ in range(REPEATS):
            (we, mine), (they, others) = (
                ours(folder, nodes, rounds),
                theirs(peer, folder, nodes, rounds),
            )
            costs.append((we.beyond(our_start), they.beyond(their_start)))
    plies = len(" ".join(mine.values()).split()) - len(" ".join(few.values()).split())
    our_ply, their_ply = (median(pair[n].own_cpu for pair in costs) / plies * 1e6 for n in (0, 1))
    cells = (
        f"{nodes:,}",
        f"{our_ply:.0f} / {their_ply:.0f}",
        f"{median(we.own_cpu / they.own_cpu for we, they in costs):.2f}",
        f"{median(we.all_cpu / they.all_cpu for we, they in costs):.2f}",
        f"{median(they.seconds / we.seconds for we, they in costs):.0%}",
        f"{len(mine.items() & others.items())} of {len(others)}",
        f"{our_start.own_cpu:.2f} / {their_start.own_cpu:.2f}",
    )
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    print("| nodes | runner µs a ply | ratio | whole run | games an hour | same | start-up s |")
    for nodes, rounds in ROUNDS.items():
        print(compare(Path(sys.argv[1]).resolve(), nodes, rounds), flush=True)
