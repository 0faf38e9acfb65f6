"""`tourney serve`: its pages at a million games, and what an open page costs a run.

`python -m benchmarks.runner.serve pages [GAMES [ENGINES]]`, or `... serve load [SECONDS]`.
"""

import contextlib
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.request import urlopen

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.runner.harness import TOURNEY, games_in, measure, schedule, scratch, write_config
from tourney.log import journal
from tourney.log.game_records import game_id

_PHASE = 5  # seconds for which the page stays open, and then closed


@contextlib.contextmanager
def started(folder: Path, *args: object) -> Iterator["subprocess.Popen[str]"]:
    argv = [*TOURNEY, *map(str, args)]
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(argv, cwd=folder, stdout=pipe, stderr=quiet, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def url_of(server: "subprocess.Popen[str]") -> str:
    assert server.stdout
    return server.stdout.readline().strip()


def seconds_to_get(url: str) -> float:
    began = time.monotonic()
    with urlopen(url) as response:
        response.read()
    return time.monotonic() - began


def grow(folder: Path, size: int, engines: int) -> str:
    """Fills the log with copies of its games, and returns the id of the last and longest.

    All others are cut to 20 plies, which saves the disk and changes no page's time.
    """
    samples, path = games_in(folder), folder / "log" / journal.NAME
    header, *_ = path.read_bytes().splitlines(keepends=True)
    session = next(iter(journal.JournalReader(path.parent)))
    names = [f"e{number}" for number in range(engines)]
    session["engines"] = dict.fromkeys(names, session["engines"]["e0"])
    for record in (session, *samples):
        del record["crc"]
    longest = max(samples, key=lambda game: len(game["moves"]))
    short = [
        {key: value for key, value in game.items() if key != "pvs"}
        | {"moves": " ".join(game["moves"].split()[:20])}
        | {"notes": " ".join(game["notes"].split()[:12])}
        for game in samples
    ]
    dice, rounds = random.Random(1), Counter[tuple[int, int]]()
    with path.open("wb") as file:
        file.writelines([header, journal.encode(session)])
        for left in reversed(range(size // 2)):
            one = dice.randrange(engines - 1)
            pair = one, min(engines - 1, one + dice.randint(1, 8))
            for first, second in (
                (names[pair[0]], names[pair[1]]),
                (names[pair[1]], names[pair[0]]),
            ):
                game = dice.choice(short) if left else longest
                game = game | {"first": first, "second": second, "round": rounds[pair]}
                game["id"] = game_id(first, second, rounds[pair])
                file.write(journal.encode(game))
            rounds[pair] += 1
    print(f"The longest game has {len(longest['moves'].split())} plies.")
    return str(game["id"])


def pages(size: int = 1_000_000, engines: int = 12) -> None:
    field = [{"name": f"e{number}", "command": "stockfish"} for number in range(2)]
    with scratch() as folder:
        config = write_config(folder, field, limits={"nodes": 1000}, concurrency=1)
        measure([*TOURNEY, "run", config, "--max-games", 30], folder)
        game = grow(folder, size, engines)
        with started(folder, "serve", config, "--port", 0) as server:
            url, process = url_of(server), psutil.Process(server.pid)
            seconds_to_get(f"{url}api/status")
            megabytes = (folder / "log" / journal.NAME).stat().st_size / 2**20
            print(f"Reading {megabytes:,.0f} MB took {sum(process.cpu_times()[:2]):.0f} s of CPU.")
            print("| page | first time, ms | median of 5 more |")
            for path in (
                *("", "api/status", "report", "games", "games?page=9999999"),
                "games?engine=e1&opponent=e2&result=lost&colour=second&ending=checkmate",
                *("games?round=swept", "games?opening=e4", f"games/{game}", f"games/{game}/pv/99"),
            ):
                first, *rest = (1000 * seconds_to_get(url + path) for _ in range(6))
                print(f"| /{path} | {first:.0f} | {statistics.median(rest):.0f} |")
            print(f"The server holds {process.memory_info().rss / 2**20:.0f} MB.")


def load(seconds: int = 240) -> None:
    """One run on every core, with the standings open in Chromium half of the time."""
    field = [{"name": f"e{number}", "command": "stockfish"} for number in range(6)]
    cores = psutil.cpu_count()
    with scratch() as folder, sync_playwright() as playwright:
        keys = {"limits": {"nodes": 2000}, "concurrency": cores, "ranking": schedule(10_000)}
        config = write_config(folder, field, **keys)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        with started(folder, "run", config) as run:
            while not games_in(folder):
                time.sleep(1)
            with started(folder, "serve", config, "--port", 0) as server:
                url = url_of(server)
                phases = [
                    _phase(page.goto, address, run.pid, server.pid)
                    for _ in range(seconds // (2 * _PHASE))
                    for address in (url, "about:blank")
                ]
    print("| page | engines' CPU | runner's | server's | browser's |, in percent of one core")
    for name, each in (("open", phases[::2]), ("closed", phases[1::2])):
        print(f"| {name} | {' | '.join(map(_with_interval, zip(*each, strict=True)))} |")


def _with_interval(values: tuple[float, ...]) -> str:
    return f"{statistics.mean(values):.1f} ±{2 * statistics.stdev(values) / len(values) ** 0.5:.1f}"


def _phase(go_to: Callable[[str], object], address: str, run: int, server: int) -> list[float]:
    """Searches are of a fixed size, so the CPU time that the engines get measures their games."""

    def cpu(processes: list[psutil.Process]) -> float:
        """With the children that they have waited for, since engines come and go."""
        total = 0.0
        for process in processes:
            with contextlib.suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
        return total

    def sample() -> list[float]:
        runner = psutil.Process(run)
        own = sum(runner.cpu_times()[:2])
        whole_run = cpu([runner, *runner.children(recursive=True)])
        serving = cpu([psutil.Process(server)])
        everything = cpu(psutil.Process().children(recursive=True))
        return [whole_run - own, own, serving, everything - whole_run - serving]

    go_to(address)
    time.sleep(1)
    before = sample()
    time.sleep(_PHASE)
    return [100 * (b - a) / _PHASE for a, b in zip(before, sample(), strict=True)]


if __name__ == "__main__":
    benchmark: Callable[..., None] = pages if sys.argv[1] == "pages" else load
    benchmark(*map(int, sys.argv[2:]))
