"""`tourney serve`: its pages at a million games, and what an open page costs a run.

`python -m benchmarks.runner.serve pages [GAMES [ENGINES]]`, or `... serve load [SECONDS]`.
"""

import contextlib
import json
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations
from pathlib import Path
from urllib.request import urlopen

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.runner.harness import (
    TOURNEY,
    Table,
    cpu_seconds,
    games_in,
    measure,
    schedule,
    scratch,
    write_config,
)
from tourney.log import journal
from tourney.log.folder import locked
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


def millis_to_get(url: str, server: int) -> tuple[float, float]:
    """By the clock, and in the server's CPU time."""
    began, cpu = time.monotonic(), cpu_seconds(server)
    with urlopen(url) as response:
        response.read()
    return 1000 * (time.monotonic() - began), 1000 * (cpu_seconds(server) - cpu)


class LongLog:
    """Replaces a log's games by copies of them, among any number of engines."""

    def __init__(self, folder: Path, engines: int) -> None:
        samples, self.path = games_in(folder), folder / "log" / journal.NAME
        header, line, *_ = self.path.read_bytes().splitlines(keepends=True)
        session = json.loads(line)
        self._names = [f"e{number}" for number in range(engines)]
        session["engines"] = dict.fromkeys(self._names, session["engines"]["e0"])
        for record in (session, *samples):
            del record["crc"]
        self.path.write_bytes(header + journal.encode(session))
        self.longest = max(samples, key=lambda game: len(game["moves"]))
        self.samples = samples
        self._dice, self._rounds = random.Random(1), Counter[tuple[int, int]]()

    def add(self, games: int, samples: Sequence[Table] = ()) -> str:
        """Returns the id of the last."""
        names, dice = self._names, self._dice
        with self.path.open("ab") as file:
            for _ in range(games // 2):
                one = dice.randrange(len(names) - 1)
                pair = one, min(len(names) - 1, one + dice.randint(1, 8))
                number = self._rounds[pair]
                self._rounds[pair] += 1
                for first, second in permutations(names[each] for each in pair):
                    id = game_id(first, second, number)
                    game = dice.choice(samples or self.samples)
                    keys = {"first": first, "second": second, "round": number, "id": id}
                    file.write(journal.encode(game | keys))
        return id


def pages(size: int = 1_000_000, engines: int = 12) -> None:
    field = [{"name": f"e{number}", "command": "stockfish"} for number in range(2)]
    with scratch() as folder:
        keys = {"limits": {"nodes": 1000}, "concurrency": 1}
        config = write_config(folder, field, **keys)
        measure([*TOURNEY, "run", config, "--max-games", 30], folder)
        log = LongLog(folder, engines)
        # Only the latest games keep their PVs, which saves the disk.
        log.add(
            size - 1000, [{k: v for k, v in each.items() if k != "pvs"} for each in log.samples]
        )
        log.add(998)
        game = log.add(2, [log.longest])
        with started(folder, "serve", config, "--port", 0) as server:
            url, pid = url_of(server), server.pid
            millis_to_get(f"{url}api/status", pid)
            megabytes = log.path.stat().st_size / 2**20
            print(f"Reading {megabytes:,.0f} MB took {cpu_seconds(pid):.0f} s of CPU.")
            print(f"The game has {len(log.longest['moves'].split())} plies.")
            paths = (
                *("", "report", "games", "games?page=9999999"),
                "games?engine=e1&opponent=e2&result=lost&colour=second&ending=checkmate",
                *("games?round=swept", "games?opening=e4", f"games/{game}"),
                *(f"games/{game}?round=swept", f"games/{game}/record.pgn", "api/status"),
            )
            finished = [millis_to_get(url + path, pid) for path in paths]
            with locked(log.path.parent):  # as a run does
                millis_to_get(f"{url}api/status", pid)  # which makes the server notice
                growing = [_while_growing(log, url + path, pid) for path in paths]
                share = _share_of_an_open_page(log, url, pid)
            print("| page | first time | slowest of 3 after new games |, in ms: clock (CPU)")
            for path, *times in zip(paths, finished, growing, strict=True):
                print(f"| /{path} | {' | '.join(f'{t:.0f} ({cpu:.0f})' for t, cpu in times)} |")
            print(f"At 10 games a second, an open page costs the server {share:.1%} of a core.")
            print(f"The server holds {psutil.Process(pid).memory_info().rss / 2**20:.0f} MB.")


def _while_growing(log: LongLog, url: str, server: int) -> tuple[float, float]:
    times = []
    for _ in range(3):
        log.add(40)
        time.sleep(4)
        times.append(millis_to_get(url, server))
    return max(each for each, _ in times), max(cpu for _, cpu in times)


def _share_of_an_open_page(log: LongLog, url: str, server: int) -> float:
    """Asks for what the first page asks for, as often."""
    began, cpu = time.monotonic(), cpu_seconds(server)
    for _ in range(30):
        log.add(20)
        for name in ("standings", "details", "live", "live"):
            millis_to_get(f"{url}fragments/{name}", server)
        time.sleep(2)
    return (cpu_seconds(server) - cpu) / (time.monotonic() - began)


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
    print("| page | engines | server | browser | runner |")
    print("CPU in percent of one core; the runner's is in percent of the engines'.")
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
    engines, runner, *others = (b - a for a, b in zip(before, sample(), strict=True))
    return [*(100 * each / _PHASE for each in (engines, *others)), 100 * runner / engines]


if __name__ == "__main__":
    benchmark: Callable[..., None] = pages if sys.argv[1] == "pages" else load
    benchmark(*map(int, sys.argv[2:]))
