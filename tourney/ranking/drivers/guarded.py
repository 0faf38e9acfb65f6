"""Drives a sorter on pooled evidence, and on direct once the games contradict the model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from tourney.ranking.certificate import Certificate
from tourney.ranking.drivers.batches import BatchDriver
from tourney.ranking.drivers.protocol import Driver, RoundsLeft
from tourney.ranking.drivers.streams import StreamDriver, direct_certificate
from tourney.ranking.goal import Pair
from tourney.ranking.played import Choice, Played, Withdrawal
from tourney.ranking.settings import Question
from tourney.ranking.shares import after_withdrawal
from tourney.ranking.sorters.planner import APART, Together
from tourney.ranking.sorters.streams import RoundRequest

_LOOK_GROWTH = 1.3
"""Of the rounds, between two tests of fit."""


class GuardedDriver:
    def __init__(
        self, question: Question, played: Played, certificate: Certificate, rounds_left: RoundsLeft
    ) -> None:
        self.order: tuple[int, ...] | None = None
        self._question, self._streams, self._rounds_left = question, played.streams, rounds_left
        self._driver: Driver = BatchDriver(question, played, certificate, rounds_left)
        self._next_look = 0.0

    @property
    def certificate(self) -> Certificate:
        return self._driver.certificate

    @property
    def read(self) -> Mapping[Pair, int]:
        return self._driver.read

    @property
    def choices(self) -> Sequence[Choice]:
        return self._driver.choices

    def advance(
        self, slots: int = 1, unavailable: Collection[int] = (), together: Together = APART
    ) -> list[RoundRequest]:
        requests = self._driver.advance(slots, unavailable, together)
        rounds = self.certificate.rounds.total()
        if self.certificate.evidence.pools and (rounds >= self._next_look or not requests):
            self._next_look = _LOOK_GROWTH * rounds
            if self.certificate.summary().disproved:
                self._withdraw()
                requests = self._driver.advance(slots, unavailable, together)
        self.order = self._driver.order
        return requests

    def _withdraw(self) -> None:
        question = replace(self._question, goal=after_withdrawal(self._question.goal))
        played = Played(self._streams, [*self.choices, Withdrawal()], dict(self.read))
        certificate = direct_certificate(question.k, question.goal)
        self._driver = StreamDriver(question, played, certificate, self._rounds_left)
