"""The games of a tuning: rounds in order, each with the values that stand when it begins."""

from collections import deque
from collections.abc import Iterator, Set

from tourney.games.rules import Opening
from tourney.log.session import Session
from tourney.play.job import Job, OptionValues
from tourney.runner.pool import Slot
from tourney.tuning.spsa import Spsa, Values, as_text
from tourney.tuning.state import TuningState

# Rounds that are played at the same time learn nothing from each other, so their number is limited.
_SHARE_AT_ONCE = 0.1
_ALWAYS_AT_ONCE = 8


class TuningAssigner:
    def __init__(
        self, session: Session, state: TuningState, openings: Iterator[Opening], first_round: int
    ) -> None:
        """`openings` starts with that of `first_round`. All rounds before it are complete."""
        assert session.tuning
        self._state, self._rounds = state, session.tuning.rounds
        self._spsa = Spsa(session.tuning, session.conditions.seed)
        self._plus, self._minus = session.engines
        self._upcoming = enumerate(openings, first_round)
        self._begun = len(state.completed)
        self._most_at_once = max(_ALWAYS_AT_ONCE, _SHARE_AT_ONCE * self._rounds)
        self._queue: deque[Job] = deque()

    @property
    def wants_games(self) -> bool:
        return len(self._state.completed) < self._rounds

    @property
    def engines(self) -> Set[str]:
        return {self._plus, self._minus}

    @property
    def spent(self) -> bool:
        return False

    def take(self, slot: Slot, slots: int, avoid: Set[str]) -> Job | None:
        if avoid:
            return None
        at_once = self._begun - len(self._state.completed)
        if not self._queue and self._begun < self._rounds and at_once < self._most_at_once:
            self._begun += 1
            self._queue.extend(self._next_round())
        return self._queue.popleft() if self._queue else None

    def give_back(self, slot: Slot, job: Job | None) -> None:
        if job:
            self._queue.appendleft(job)

    def waiting_slots(self) -> Set[Slot]:
        return frozenset()

    def _next_round(self) -> list[Job]:
        """The games that the next round lacks."""
        state = self._state
        number, opening = next(item for item in self._upcoming if item[0] not in state.completed)
        half = state.half_rounds.get(number)
        if half:
            plus, minus = half.options
        else:
            plus, minus = map(_option_values, self._spsa.sides(state.values, number))
        jobs = [
            Job(self._plus, self._minus, number, opening, options=(plus, minus)),
            Job(self._minus, self._plus, number, opening, options=(minus, plus)),
        ]
        return [jobs[half.plus_moved_first]] if half else jobs


def _option_values(values: Values) -> OptionValues:
    return tuple((name, as_text(value)) for name, value in values.items())
