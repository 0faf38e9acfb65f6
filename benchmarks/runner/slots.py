"""64 slots of sleeping mock engines: clocks, and how busy the slots are."""

from collections import Counter

from benchmarks.runner.harness import (
    TOURNEY,
    Table,
    games_in,
    measure,
    mock,
    schedule,
    scratch,
    write_config,
)

SLOTS = 64


def busy(games: list[Table], slots: int) -> float:
    began = min(game["time"] - game["seconds"] for game in games)
    return float(sum(game["seconds"] for game in games) / slots / (games[-1]["time"] - began))


def clocks() -> None:
    """Each engine sleeps for a twentieth of its clock and half of its increment."""
    with scratch() as folder:
        engines = [mock(name, "--use", 0.05, "--seed", name) for name in "ab"]
        keys = {"game": "shogi", "concurrency": SLOTS, "adjudication": {"max_plies": 160}}
        config = write_config(
            folder, engines, ranking=schedule(500), limits={"tc": "1+0.01"}, **keys
        )
        measure([*TOURNEY, "run", config], folder)
        games = games_in(folder)
    forfeits = Counter(game["reason"] for game in games if "forfeit" in game)
    print(
        f"1+0.01: {len(games):,} games, {forfeits['time']} lost on time, {forfeits.total()} in all"
    )


def play_ahead() -> None:
    """A close field, whose games differ in length and so finish out of order."""

    def play(slots: int, sleep: float) -> list[Table]:
        chances = (0.100, 0.106, 0.113, 0.121)
        engines = [mock(f"{p}", "--resign", p, "--seed", p, "--sleep", sleep) for p in chances]
        with scratch() as folder:
            keys = {"game": "shogi", "concurrency": slots, "limits": {"depth": 1}}
            measure([*TOURNEY, "run", write_config(folder, engines, **keys)], folder)
            return games_in(folder)

    one, many = play(1, 0), play(SLOTS, 0.04)
    print(
        f"frontier: {len(one):,} games on one slot, {len(many):,} on {SLOTS} "
        f"({len(many) / len(one) - 1:+.1%}); slots {busy(many, SLOTS):.1%} busy"
    )


if __name__ == "__main__":
    clocks()
    play_ahead()
