"""The records that only a bisection has, and what they add up to.

Together they fix the pairs that can convict. So the commits never change once there is a game, and
one that is stepped over stays so.
"""

from collections.abc import Collection, Mapping
from itertools import count
from typing import Annotated, NamedTuple

from pydantic import Field

from tourney.engines.spec import SHORT_HASH
from tourney.log.game_records import LoggedGame
from tourney.log.records import TypedRecord
from tourney.log.session import Session
from tourney.log.streams import Stream
from tourney.log.totals import Pairing

_Hash = Annotated[str, Field(pattern="^[0-9a-f]{40,64}$")]
_MILESTONE_GROWTH, _FIRST_MILESTONE = 1.2, 16


class LoggedCommits(TypedRecord):
    """From GOOD to BAD, each the first parent of the next. It comes before the first session."""

    TYPE = "commits"

    commits: Annotated[list[tuple[_Hash, str]], Field(min_length=2)]  # each with its subject

    @property
    def hashes(self) -> list[str]:
        return [full for full, _ in self.commits]

    def names(self) -> list[str]:
        """As engines: their hashes, as short as keeps them apart."""
        hashes = self.hashes
        if len(set(hashes)) < len(hashes):
            raise ValueError("a commit is listed twice")
        shortened = ([full[:digits] for full in hashes] for digits in count(SHORT_HASH))
        return next(names for names in shortened if len(set(names)) == len(names))


class SteppedOver(TypedRecord):
    """A commit that does not build, or fails its check."""

    TYPE = "stepped_over"

    engine: str
    cause: str


class Milestone(NamedTuple):
    """How far the streams had come after so many games."""

    games: int
    rounds: Mapping[Pairing, int]


class BisectionState:
    def __init__(self, record: LoggedCommits) -> None:
        self.record, self.names = record, record.names()
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self.stepped_over: dict[str, str] = {}  # by name, the cause
        self.milestones: list[Milestone] = []

    def begin(self, session: Session) -> None:
        for name, engine in session.engines.items():
            commit = self.record.commits[self.numbers[name]][0] if name in self.numbers else None
            if not engine.build or engine.build.commit != commit:
                raise ValueError(f"{name!r} is not built from the commit of that name")
        if session.conditions.keep_colours:
            raise ValueError("a bisection's games swap colours")

    def step_over(self, record: SteppedOver, played: Collection[str]) -> None:
        if record.engine not in self.names[1:-1] or record.engine in played:
            raise ValueError("only a commit between the ends that has no game can be stepped over")
        self.stepped_over[record.engine] = record.cause

    def add_game(self, game: LoggedGame, games: int, streams: Mapping[Pairing, Stream]) -> None:
        """The log now has so many games, and these streams."""
        if game.first in self.stepped_over or game.second in self.stepped_over:
            raise ValueError("the game is of a commit that was stepped over")
        last = self.milestones[-1].games if self.milestones else 0
        if games >= max(last + _FIRST_MILESTONE, last * _MILESTONE_GROWTH):
            rounds = {names: len(stream.results) for names, stream in streams.items()}
            self.milestones.append(Milestone(games, rounds))
