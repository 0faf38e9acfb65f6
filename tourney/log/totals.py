"""Totals of games, whoever played them and in whatever order."""

from collections import Counter, defaultdict

Pairing = tuple[str, str]


def _no_games() -> list[int]:
    return [0, 0, 0]


class GameTotals:
    def __init__(self) -> None:
        self.games = 0
        # By (first, second): the first's wins, draws and losses.
        self.scores: defaultdict[Pairing, list[int]] = defaultdict(_no_games)
        self.forfeited: defaultdict[Pairing, list[int]] = defaultdict(_no_games)  # a part of those
        self.endings: Counter[str] = Counter()
        self.forfeits: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by engine, by cause

    def add(
        self, first: str, second: str, score: float, ending: str, offender: str | None = None
    ) -> None:
        column = (1, 0.5, 0).index(score)
        self.games += 1
        self.scores[first, second][column] += 1
        self.endings[ending] += 1
        if offender is not None:
            self.forfeited[first, second][column] += 1
            self.forfeits[offender][ending] += 1

    def players(self) -> set[str]:
        return {name for names in self.scores for name in names}
