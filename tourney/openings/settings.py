"""How a tournament's openings are chosen."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class OpeningSettings:
    seed: int = 1
    book: Path | None = None
    plies: int | None = None
    repeat: bool = False
    swap: bool = True  # a round's second game has the colours swapped
