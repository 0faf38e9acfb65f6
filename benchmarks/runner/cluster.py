"""Throughput on 1, 4 and 16 Dask workers, and the games a second that one runner can handle."""

from benchmarks.runner.coordinator import cpu_a_game, one_move
from benchmarks.runner.harness import (
    TOURNEY,
    Cost,
    Table,
    games_in,
    measure,
    mock,
    schedule,
    scratch,
    write_config,
)

PLIES = 130


def play(workers: int, slots: int, rounds: int, *args: object) -> tuple[Cost, list[Table]]:
    with scratch() as folder:
        config = write_config(
            folder,
            [mock(name, "--seed", name, *args) for name in "ab"],
            game="shogi",
            concurrency=slots,
            ranking=schedule(rounds),
            limits={"depth": 1},
            adjudication={"max_plies": PLIES},
        )
        return measure([*TOURNEY, "run", config, "--workers", workers], folder), games_in(folder)


def steady_rate(games: list[Table]) -> float:
    """Games a second from when every worker has warm engines, until the first runs out of work."""
    times: dict[str, list[float]] = {}
    for game in games:
        times.setdefault(game["worker"], []).append(game["time"])
    start, end = max(t[1] for t in times.values()), min(t[-1] for t in times.values())
    spans = ([time for time in each if start <= time <= end] for each in times.values())
    return sum((len(span) - 1) / (span[-1] - span[0]) for span in spans)


def scaling() -> None:
    """A slot to a worker, and games of one second: five moves of 0.2 s."""
    rates = {
        workers: steady_rate(
            play(workers, workers, 15 * workers, "--resign-at", 3, "--sleep", 0.2)[1]
        )
        for workers in (1, 4, 16)
    }
    for workers, rate in rates.items():
        print(f"{workers} workers: {rate:.2f} games a second, {rate / workers / rates[1]:.1%}")


def ceiling() -> None:
    """The runner is one thread at a time, so its CPU time a game bounds what it can feed."""
    for slots in (1, 8):
        keys = {"game": "shogi", "limits": {"depth": 1}, "concurrency": slots}
        cpu_a_game(f"one worker of {slots} slots", one_move(), "--workers", 1, **keys)


if __name__ == "__main__":
    scaling()
    ceiling()
