"""A USI engine that sleeps as it loads and as it searches. Arguments: LOAD MOVE STARTS SEED

It plays random moves, and resigns after about eleven plies. Each start adds a byte to STARTS.
"""

import random
import sys
import time
from pathlib import Path

from rsshogi.core import Board

_PLIES = 11  # after which the side to move may resign


def main(load: str, move: str, starts: str, seed: str) -> None:
    with Path(starts).open("ab") as file:
        file.write(b".")
    position, searches, is_loaded = ["startpos"], 0, False
    for line in sys.stdin:
        match line.split():
            case ["usi"]:
                print("id name Slow\nusiok", flush=True)
            case ["isready"]:
                time.sleep(0 if is_loaded else float(load))
                searches, is_loaded = 0, True
                print("readyok", flush=True)
            case ["position", *position]:
                pass
            case ["go", *_]:
                lot, searches = random.Random(seed + " ".join(position)), searches + 1
                resigns = 2 * searches > _PLIES and lot.random() < 2 / 3
                time.sleep(0 if resigns else float(move))  # the log has no time for a resignation
                answer = "resign" if resigns else lot.choice(_legal_moves(position))
                print(f"info depth 1 score cp 0\nbestmove {answer}", flush=True)
            case ["quit"]:
                return


def _legal_moves(position: list[str]) -> list[str]:
    end = position.index("moves") if "moves" in position else len(position)
    board = Board(None if position[0] == "startpos" else " ".join(position[1:end]))
    for move in position[end + 1 :]:
        board.apply_usi(move)
    return sorted(map(str, board.legal_moves()))


if __name__ == "__main__":
    main(*sys.argv[1:])
