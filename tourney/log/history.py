"""The record of `[ratings] history`: each pairing's totals, which are all that a fit needs."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import model_validator

from tourney.log.records import Count, TypedRecord
from tourney.log.totals import Pairing
from tourney.ranking.arrays import Ints


class LoggedHistory(TypedRecord):
    """It comes before the first session that names its digest, and is not written again."""

    TYPE = "history"

    digest: str
    players: list[str]
    # Flat tables, which are read many times faster than nested ones. A row has two players by
    # place, and then the first's wins, draws and losses with the first move, or five counts.
    scores: list[Count]
    rounds: list[Count]

    @classmethod
    def of(
        cls, scores: Mapping[Pairing, Sequence[int]], rounds: Mapping[Pairing, Sequence[int]]
    ) -> Self:
        """The same games give the same record, in whatever files and order they come."""
        players = sorted({name for names in scores for name in names})
        place = {name: n for n, name in enumerate(players)}

        def flat(table: Mapping[Pairing, Sequence[int]]) -> list[int]:
            rows = [(place[one], place[other], *counts) for (one, other), counts in table.items()]
            return [number for row in sorted(rows) for number in row]

        tables = flat(scores), flat(rounds)
        digest = hashlib.sha256(json.dumps([players, *tables]).encode()).hexdigest()[:16]
        return cls(digest=digest, players=players, scores=tables[0], rounds=tables[1])

    @model_validator(mode="after")
    def _check_tables(self) -> Self:
        if len(set(self.players)) < len(self.players):
            raise ValueError("the history has a player twice")
        for table in (self.score_table, self.round_table):
            if table[:, :2].max(initial=-1) >= len(self.players):
                raise ValueError("the history has a game of no player")
        return self

    @property
    def score_table(self) -> Ints:
        return np.array(self.scores, dtype=np.int64).reshape(-1, 5)

    @property
    def round_table(self) -> Ints:
        return np.array(self.rounds, dtype=np.int64).reshape(-1, 7)

    @cached_property
    def games(self) -> int:
        return sum(sum(self.scores[column::5]) for column in (2, 3, 4))
