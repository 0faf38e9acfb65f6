"""Throughput on 1, 4 and 16 Dask workers, and the games a second that one runner can handle."""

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
from tourney.config.schema import MAX_SLOTS

PLIES = 130
GAME_AT_10_01 = 30  # seconds: most of two clocks of 10 s, and of 0.1 s for each ply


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
    """The runner is one thread at a time, so its CPU a game bounds what it can feed."""
    (few, _), (many, games) = play(1, 8, 4), play(1, 8, 1004)
    rate = 2000 / many.beyond(few).own_cpu
    plies = sum(len(game["moves"].split()) for game in games) / len(games)
    print(f"runner: {rate:.0f} games of {plies:.0f} plies a CPU second")
    print(f"that feeds {rate * GAME_AT_10_01:,.0f} cores at 10+0.1; the limit is {MAX_SLOTS:,}")
    _, games = play(1, 8, 2000, "--resign-at", 1)
    print(f"end to end, on games of one move: {steady_rate(games):.0f} games a second")


if __name__ == "__main__":
    scaling()
    ceiling()
