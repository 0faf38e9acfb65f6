"""The margin that a budget certifies among eight close Stockfish node counts. Usage: [GAMES]"""

import json
import sys
from pathlib import Path

from benchmarks.runner.harness import TOURNEY, measure, scratch, write_config

NODES = [round(560 * 0.96**step) for step in range(8)]
GAMES = 5600


def report(label: str, config: Path, games: int, assume: str) -> None:
    """Once the budget is spent, this plays nothing and certifies from the same games."""
    flags = ("--max-games", games, "--assume", assume, "--json")
    cost = measure([*TOURNEY, "run", config, *flags], config.parent)
    result = json.loads(cost.output)
    elo = ", ".join(f"{e['name']} {e['elo']:+.0f}" for e in result["engines"])
    print(f"{label}, {assume}: {result['games']:,} games in {cost.seconds:.0f} s")
    print(f"  margin {result['certified_margin']}; {elo}; {result['warnings']}", flush=True)


if __name__ == "__main__":
    budget = int(sys.argv[1]) if sys.argv[1:] else GAMES
    engines = [{"name": f"n{n}", "command": "stockfish", "limits": {"nodes": n}} for n in NODES]
    for sorter, assumptions in (("frontier", ["elo"]), ("round-robin", ["elo", "no-cycles"])):
        with scratch() as folder:
            config = write_config(
                folder,
                engines,
                concurrency=2,
                ranking={"sorter": sorter},
                each={"options": {"Hash": 1}},
                adjudication={"resign": {"score": 600, "moves": 2}},
            )
            for assumption in assumptions:
                report(sorter, config, budget, assumption)
