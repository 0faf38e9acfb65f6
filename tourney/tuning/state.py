"""The values that a tuning has reached, replayed from the records of its log."""

from dataclasses import dataclass

from tourney.log.decoder import Record
from tourney.log.game_records import LoggedGame
from tourney.log.reader import JournalReader
from tourney.log.session import LoggedTuning, Session
from tourney.log.state import LogState
from tourney.play.job import OptionValues
from tourney.tuning.spsa import Spsa, Values, starting_values

_PATH_POINTS = 200  # at least, and at most twice as many


@dataclass(frozen=True)
class HalfRound:
    """A round of which one game is in the log."""

    plus_moved_first: bool
    lead: float  # for the plus side: 1, 0 or -1
    options: tuple[OptionValues, OptionValues]  # the plus side's, then the minus side's


class TuningState:
    """Rounds move the values in the order in which they were completed."""

    def __init__(self) -> None:
        self.values: Values = {}
        self.completed: set[int] = set()  # the numbers of the rounds
        self.half_rounds: dict[int, HalfRound] = {}
        self._path: list[tuple[int, Values]] = []
        self._stride = 1
        self._spsa: Spsa | None = None
        self._plus = ""

    @property
    def path(self) -> list[tuple[int, Values]]:
        """The values after so many rounds, at even intervals and after the last."""
        rounds = len(self.completed)
        return [*(point for point in self._path if point[0] < rounds), (rounds, self.values)]

    def add(self, record: Record) -> None:
        if isinstance(record, Session) and record.tuning:
            self._begin(record, record.tuning)
        elif isinstance(record, LoggedGame) and self._spsa:
            self._add_game(record, self._spsa)

    def replay(self, reader: JournalReader) -> LogState:
        log = LogState()
        with reader.checking():
            for record in log.replay(reader):
                self.add(record)
        return log

    def _begin(self, session: Session, tuning: LoggedTuning) -> None:
        self._spsa = Spsa(tuning, session.conditions.seed)
        self._plus = next(iter(session.engines))
        if not self.completed:
            self.values = starting_values(tuning)
            self._path = [(0, self.values)]

    def _add_game(self, game: LoggedGame, spsa: Spsa) -> None:
        if not game.options:
            raise ValueError("the game does not belong to the tuning")
        number, plus_moved_first = game.round, game.first == self._plus
        sign = 1 if plus_moved_first else -1
        lead = sign * (2 * game.score - 1)
        half = self.half_rounds.pop(number, None)
        if half is None:
            plus, minus = (tuple(values.items()) for values in game.options[::sign])
            self.half_rounds[number] = HalfRound(plus_moved_first, lead, (plus, minus))
            return
        self.values = spsa.moved(self.values, number, half.lead + lead)
        self.completed.add(number)
        if len(self.completed) % self._stride == 0:
            self._path.append((len(self.completed), self.values))
        if len(self._path) > 2 * _PATH_POINTS:
            self._path, self._stride = self._path[::2], 2 * self._stride
