"""What the API returns."""

from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Entry(Generic[T]):
    item: T  # an engine's name, or one of the items given to `rank`
    rank_best: int  # the certified range of its rank, from 1
    rank_worst: int
    elo: float  # an estimate
    games: int
    forfeits: int


@dataclass(frozen=True)
class Ranking(Generic[T]):
    state: str  # as in `tourney status --json`
    games: int
    entries: tuple[Entry[T], ...]  # strongest first
    settled_pairs: int
    total_pairs: int
    decision: str | None = None  # an SPRT's "H0" or "H1"

    @property
    def certified(self) -> bool:
        return self.state == "certified"

    @property
    def order(self) -> list[T]:
        return [entry.item for entry in self.entries]


@dataclass(frozen=True)
class Game:
    """The fields of `tourney export --format jsonl`."""

    id: str
    first: str
    second: str
    start: str
    moves: tuple[str, ...]
    score: float
    reason: str
