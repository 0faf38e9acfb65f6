"""The margin that a budget certifies among twelve close Stockfish node counts. Usage: [GAMES]"""

import json
import sys

from benchmarks.runner.harness import TOURNEY, measure, scratch, write_config

NODES = [round(240 * 0.98**step) for step in range(12)]
GAMES = 2400


def report(games: int) -> None:
    engines = [{"name": f"n{n}", "command": "stockfish", "limits": {"nodes": n}} for n in NODES]
    with scratch() as folder:
        config = write_config(
            folder,
            engines,
            concurrency=2,
            each={"options": {"Hash": 1}},
            adjudication={"resign": {"score": 600, "moves": 2}},
        )
        cost = measure([*TOURNEY, "run", config, "--max-games", games, "--json"], folder)
    result = json.loads(cost.output)
    elo = ", ".join(f"{e['name']} {e['elo']:+.0f}" for e in result["engines"])
    print(f"assuming {result['assume']}: {result['games']:,} games, {cost.seconds:.0f} s")
    print(f"  margin {result['certified_margin']}; {elo}; {result['warnings']}", flush=True)


if __name__ == "__main__":
    report(int(sys.argv[1]) if sys.argv[1:] else GAMES)
