"""What the API returns."""

import html
from dataclasses import dataclass, fields
from typing import Any, Generic, TypeVar

from tourney.ranking.estimates import Bound
from tourney.text.phrases import count
from tourney.text.safe import printable
from tourney.views.cells import one_sided

T = TypeVar("T")
_HEADINGS = ("", "Name", "Rank", "Elo", "95%", "Games", "Wins", "Draws", "Losses", "Forfeits")


@dataclass(frozen=True)
class Entry(Generic[T]):
    item: T  # an engine's name, or one of the items given to `rank`
    rank_best: int  # the certified range of its rank, from 1
    rank_worst: int
    elo: float  # an estimate
    games: int
    forfeits: int
    elo_error: float | None = None  # half of its 95% interval, where the games give one
    wins: int = 0
    draws: int = 0
    losses: int = 0
    elo_at_least: float | None = None  # a 95% bound, where only one-sided results place it
    elo_at_most: float | None = None


@dataclass(frozen=True)
class Ranking(Generic[T]):
    """Fields mean what they do in `tourney status --json`."""

    state: str
    games: int
    entries: tuple[Entry[T], ...]  # strongest first
    settled_pairs: int
    total_pairs: int
    decision: str | None = None  # an SPRT's "H0" or "H1"
    assume: str = "no-cycles"
    certified_margin: float | None = None  # Elo
    games_needed: int | None = None  # an estimate of the games still to play
    warnings: tuple[dict[str, str], ...] = ()  # each with "kind" and "text"
    sprt: dict[str, Any] | None = None
    verdict: str = ""  # the first line under the standings, and its terms

    def __hash__(self) -> int:
        return hash((self.state, self.games, self.entries))

    @property
    def certified(self) -> bool:
        return self.state == "certified"

    @property
    def order(self) -> list[T]:
        return [entry.item for entry in self.entries]

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each entry, strongest first, as `pandas.DataFrame` takes them."""
        return [{f.name: getattr(entry, f.name) for f in fields(entry)} for entry in self.entries]

    def _repr_html_(self) -> str:
        """Notebooks show this."""
        verdict = self.verdict or f"{self.state.capitalize()}."
        notes = [f"{count(self.games, 'game')}. {verdict}"]
        notes += (f"Warning: {warning['text']}" for warning in self.warnings)
        head = "".join(_element("th", heading) for heading in _HEADINGS)
        body = "".join(_row(place, entry) for place, entry in enumerate(self.entries, 1))
        table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        return table + "".join(_element("p", note) for note in notes)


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


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{html.escape(printable(text))}</{tag}>"


def _row(place: int, entry: Entry[T]) -> str:
    ranks = "-".join(map(str, sorted({entry.rank_best, entry.rank_worst})))
    error = "" if entry.elo_error is None else f"±{entry.elo_error:.0f}"
    counts = entry.games, entry.wins, entry.draws, entry.losses, entry.forfeits
    bound = Bound(entry.elo_at_least, entry.elo_at_most)
    elo = f"{round(entry.elo):+}" if entry.elo_error is not None else one_sided(bound)
    cells = str(place), str(entry.item), ranks, elo, error
    texts = (*cells, *(f"{number:,}" for number in counts))
    return f"<tr>{''.join(_element('td', text) for text in texts)}</tr>"
