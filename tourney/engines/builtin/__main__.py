"""The built-in engine's side of the conversation. Its first command picks UCI or USI."""

import sys
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

from tourney.engines.builtin.search import Budget, ChessBoard, Search, ShogiBoard

say = partial(print, flush=True)


def _budget(words: list[str], clock: str) -> Budget:
    given = {k: int(v) for k, v in pairwise(words) if v.isdecimal()}
    millis = (
        given.get(f"{clock}time", 0) / 30
        + (given.get("movetime", 0) + given.get("byoyomi", 0) + given.get(f"{clock}inc", 0)) / 2
    )
    timed = "movetime" in given or f"{clock}time" in given
    return Budget(
        given.get("depth", Budget.depth if timed or "nodes" in given else 2),
        given.get("nodes", Budget.nodes),
        time.perf_counter() + millis / 1000 if timed else Budget.deadline,
    )


def _go(position: list[str], words: list[str], dialect: str, options: dict[str, str]) -> None:
    split = position.index("moves") if "moves" in position else len(position)
    start, moves = " ".join(position[1:split]) or None, position[split + 1 :]
    board: ChessBoard | ShogiBoard
    if dialect == "uci":
        board = ChessBoard(start, moves, options.get("UCI_Chess960") == "true")
    else:
        board = ShogiBoard(start, moves)
    clock = "w" if board.first_to_move == (dialect == "uci") else "b"
    search = Search(board, _budget(words, clock), say)
    move = search.best_move(int(options.get("Skill", 100)), " ".join(position))
    say("bestmove", move or ("0000" if dialect == "uci" else "resign"))


def _read_skill(path: str) -> str:
    """The file stands in for a network, so that checkpoints can be tried without one."""
    try:
        return str(int(Path(path).read_text(encoding="utf-8-sig")))
    except (OSError, ValueError):
        sys.exit(f"SkillFile: {path} should be a file that holds a number from 0 to 100")


def main() -> None:
    dialect, position = "uci", ["startpos"]
    options: dict[str, str] = {}
    for line in sys.stdin:
        match line.split():
            case ["uci" | "usi" as dialect]:
                say("id name tourney built-in")
                say("option name Skill type spin default 100 min 0 max 100")
                say("option name SkillFile type string default <empty>")
                if dialect == "uci":
                    say("option name UCI_Chess960 type check default false")
                say(f"{dialect}ok")
            case ["isready"]:
                say("readyok")
            case ["setoption", "name", "SkillFile", "value", *_]:
                path = line.partition(" value ")[2].strip()
                if path not in ("", "<empty>"):
                    options["Skill"] = _read_skill(path)
            case ["setoption", "name", name, "value", value]:
                options[name] = value
            case ["position", *position]:
                pass
            case ["go", *words]:
                _go(position, words, dialect, options)
            case ["quit"]:
                return


if __name__ == "__main__":
    # rsshogi imports numpy if it can, which takes longer than the rest of the start-up.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    main()
