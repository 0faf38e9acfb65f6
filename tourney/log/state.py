"""What a journal amounts to, kept in little memory: resuming a run is replaying it into this."""

from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from tourney.games.rules import Reason
from tourney.log.journal import JournalReader, Record
from tourney.log.records import End, LoggedEngine, Session, WorkerJoined
from tourney.log.totals import GameTotals, Pairing
from tourney.ranking.match_score import MatchScore, match_score

_KEPT_FORFEITS = 50
_REASONS = frozenset(Reason)
_MIRROR = bytes.maketrans(bytes(range(5)), bytes(reversed(range(5))))


def pairing_of(one: str, other: str) -> Pairing:
    return (one, other) if one < other else (other, one)


class Stream:
    """A pairing's rounds. A round joins `results` only when all before it have."""

    __slots__ = ("early", "openings", "results", "splits")

    def __init__(self) -> None:
        self.results = bytearray()  # half-points, 0 to 4, for the name that sorts first
        self.openings = array("q")  # the keys of those rounds' openings
        self.splits = array("q")  # the numbers of those in which each engine won a game
        # Games ahead of that, by round and leg: half-points and the opening's key.
        self.early: dict[tuple[int, int], tuple[int, int]] = {}

    def has(self, round_number: int, leg: int) -> bool:
        return round_number < len(self.results) or (round_number, leg) in self.early

    def add(self, round_number: int, leg: int, half_points: int, opening: int) -> None:
        early = self.early
        early[round_number, leg] = half_points, opening
        while ((n := len(self.results)), 0) in early and (n, 1) in early:
            (one, key), (other, _) = early.pop((n, 0)), early.pop((n, 1))
            self.openings.append(key)
            self.results.append(one + other)
            if abs(one - other) == 2:
                self.splits.append(n)


@dataclass
class WorkerTotals:
    games: int = 0
    forfeits: Counter[str] = field(default_factory=Counter)
    speed: float | None = None  # nodes a second, on a scale common to the log's workers


class LogState:
    def __init__(self) -> None:
        self.totals = GameTotals()
        self.streams: defaultdict[Pairing, Stream] = defaultdict(Stream)
        self.session: Session | None = None  # the latest
        self.end: End | None = None  # of that session
        self.engines: dict[str, LoggedEngine] = {}  # all that there have been
        self.workers: defaultdict[str, WorkerTotals] = defaultdict(WorkerTotals)
        self.recent_forfeits: deque[Record] = deque(maxlen=_KEPT_FORFEITS)
        self.repeated: list[str] = []  # ids of games that were written again, and not counted
        self.seconds = 0.0  # that all the games took in their slots
        # Where the log stood when the question last changed.
        self.head_start: dict[Pairing, int] = {}
        self.head_start_games = 0

    def replay(self, reader: JournalReader) -> Iterator[Record]:
        """Takes in each record and yields it, except for a game that has been seen before."""
        for record in reader:
            try:
                fresh = self.add(record)
            except (KeyError, TypeError, ValueError, OverflowError, AttributeError) as error:
                raise reader.damage("this record makes no sense here") from error
            if fresh:
                yield record

    def add(self, record: Record) -> bool:
        match record["type"]:
            case "game":
                return self._add_game(record)
            case "session":
                self._begin(Session.model_validate(record))
            case "end" if self.session:
                self.end = End.model_validate(record)
            case "worker":
                worker = WorkerJoined.model_validate(record)
                self.workers[worker.name].speed = worker.speed
            case unknown:
                raise ValueError(unknown)
        return True

    def results(self, one: str, other: str, start: int = 0) -> bytes:
        """Half-points for `one` in each round against `other`, from round `start` on."""
        stream = self.streams.get(pairing_of(one, other))
        results = bytes(stream.results[start:]) if stream else b""
        return results if one < other else results.translate(_MIRROR)

    def match_score(self, one: str, other: str, rounds: int | None = None) -> MatchScore:
        """The score of `one` in its first so many rounds against `other`, or in all of them."""
        results = self.results(one, other)[:rounds]
        splits = self.streams[pairing_of(one, other)].splits if results else ()
        return match_score(results, sum(number < len(results) for number in splits))

    def _begin(self, session: Session) -> None:
        if not (self.session and session.continues(self.session)):
            self.head_start = {names: len(stream.results) for names, stream in self.streams.items()}
            self.head_start_games = self.totals.games
        self.session, self.end = session, None
        self.engines |= session.engines

    def _add_game(self, game: Record) -> bool:
        first, second, score, number = game["first"], game["second"], game["score"], game["round"]
        engines = self.session.engines if self.session else {}
        if first == second or first not in engines or second not in engines:
            raise ValueError("a game between strangers")
        if game["reason"] not in _REASONS or not isinstance(number, int) or number < 0:
            raise ValueError("not a game")
        stream, leg = self.streams[pairing_of(first, second)], int(first > second)
        if stream.has(number, leg):
            self.repeated.append(str(game["id"]))
            return False
        forfeit = game.get("forfeit")
        self.totals.add(first, second, score, game["reason"], forfeit and forfeit["engine"])
        stream.add(number, leg, round(2 * (1 - score if leg else score)), int(game["opening"], 16))
        self.seconds += game["seconds"]
        self.end = None
        if forfeit:
            self.recent_forfeits.append(game)
        if worker := game.get("worker"):
            self.workers[worker].games += 1
            if forfeit:
                self.workers[worker].forfeits[game["reason"]] += 1
        return True
