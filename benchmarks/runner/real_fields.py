"""The games that each sorter takes on real engines: the examples, and one close field."""

import json
import shutil
import sys
from pathlib import Path

from benchmarks.runner.harness import ROOT, TOURNEY, measure, scratch, write_config

CLOSE_NODES = (1000, 750, 560, 420)
SORTERS = ("frontier", "pac", "iqs", "round-robin")


def config_of(field: str, folder: Path) -> Path:
    if field != "close":
        return Path(shutil.copy(ROOT / "examples" / f"{field}.toml", folder))
    engines = [
        {"name": f"{nodes} nodes", "command": "stockfish", "limits": {"nodes": nodes}}
        for nodes in CLOSE_NODES
    ]
    return write_config(folder, engines, adjudication={"resign": {"score": 600, "moves": 2}})


if __name__ == "__main__":
    for field in sys.argv[1:] or ("chess", "shogi", "close"):
        for sorter in SORTERS:
            with scratch() as folder:
                flags = ("--sorter", sorter, "--margin", 0, "--concurrency", 2, "--json")
                cost = measure([*TOURNEY, "run", config_of(field, folder), *flags], folder)
            result = json.loads(cost.output)
            elo = ", ".join(f"{e['name']} {e['elo']:+.0f}" for e in result["engines"])
            games = f"{result['games']:,} games, {cost.seconds:.0f} s"
            print(f"{field}, {sorter}: {result['state']}, {games}; {elo}", flush=True)
