"""The record that opens each run: who plays, under what conditions, to find out what.

Conditions and identities are flat tables that leave out what is unset, so that a later release can
add keys without old logs seeming to differ.
"""

from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict

from tourney.games.rules import Rules
from tourney.tournament.question import Question
from tourney.tournament.schema import RankingSection, RatingsSection

Facts = dict[str, Any]


class Entrant(BaseModel):
    model_config = ConfigDict(frozen=True)

    identity: Facts  # all that decides how it plays: it may not change once it has played
    command: str
    title: str = ""  # what the engine calls itself

    @property
    def time_control(self) -> str:
        """As a PGN tag has it."""
        per_move = self.identity.get("limits.movetime") or self.identity.get("limits.byoyomi")
        return str(self.identity.get("limits.tc") or (f"{per_move:g}/move" if per_move else "-"))


class Session(BaseModel):
    model_config = ConfigDict(frozen=True)

    time: float
    tourney: str  # its version
    title: str
    machine: str
    concurrency: int | None  # None on a cluster
    book: str | None  # its file name
    book_size: int | None = None
    conditions: Facts  # all that decides the games besides the engines
    engines: dict[str, Entrant]  # in the config's order
    ranking: RankingSection
    ratings: RatingsSection

    @cached_property
    def rules(self) -> Rules:
        facts = self.conditions
        return Rules(facts["game"], facts.get("chess960", False), facts.get("impasse", "27-point"))

    @cached_property
    def question(self) -> Question:
        return Question.of(self.ranking)

    def continues(self, earlier: "Session") -> bool:
        """Whether the sorter can retrace its steps through the earlier run and go on from there.

        Under a time budget its plans follow the wall clock, so they cannot be retraced.
        """
        return (
            list(self.engines) == list(earlier.engines)
            and self.question == earlier.question
            and self.ranking.max_games == earlier.ranking.max_games
            and not self.ranking.max_time
            and not earlier.ranking.max_time
        )
