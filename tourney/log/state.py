"""What a journal amounts to, kept in little memory: resuming a run is replaying it into this."""

from bisect import bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from tourney.events import OutageWarning
from tourney.games.rules import Excuse
from tourney.log.bisection import BisectionState, LoggedCommits, SteppedOver
from tourney.log.credits import Attempt
from tourney.log.dealt import DealtOpenings
from tourney.log.decoder import Record
from tourney.log.game_records import GameTry, LoggedGame, Unfinished
from tourney.log.history import LoggedHistory
from tourney.log.logged_engine import LoggedEngine
from tourney.log.reader import JournalReader
from tourney.log.records import (
    Absent,
    Deal,
    End,
    LoggedBatch,
    LoggedChoice,
    LoggedStakes,
    LoggedWarning,
    LoggedWithdrawal,
    Void,
    WorkerJoined,
)
from tourney.log.searches import EngineSearches
from tourney.log.session import Session
from tourney.log.streams import Marks, Stream, pairing_of
from tourney.log.totals import ForfeitKind, GameTotals, Pairing, forfeit_kind
from tourney.ranking.goal import ForfeitRule, Shares
from tourney.ranking.match_score import MatchScore, match_score
from tourney.ranking.results import estimated, mirrored
from tourney.ranking.settings import RankingSettings
from tourney.ranking.shares import FieldGrowth, first_shares

_KEPT_FORFEITS, _KEPT_OUTAGES = 50, 10


@dataclass
class WorkerTotals:
    games: int = 0
    forfeits: Counter[str] = field(default_factory=Counter)
    speed: float | None = None  # nodes a second, on a scale common to the log's workers


@dataclass
class SessionTotals:
    """A session's games, and those of its settings that can decide a game and may change later."""

    offset: int  # of its session record
    time: float
    concurrency: int | None
    move_timeout: float | None  # None if it is not known
    assume: str
    joined: tuple[str, ...] = ()  # engines, since the session before
    left: tuple[str, ...] = ()
    followed_by_void: bool = False
    games: int = 0
    last_game_time: float = 0.0
    forfeits: Counter[ForfeitKind] = field(default_factory=Counter)

    @property
    def changes_field(self) -> bool:
        return bool(self.joined or self.left)


class LogState:
    def __init__(self) -> None:
        self.totals = GameTotals()
        self.searches: defaultdict[str, EngineSearches] = defaultdict(EngineSearches)
        self.streams: defaultdict[Pairing, Stream] = defaultdict(Stream)
        self.session: Session | None = None  # the latest
        self.history: LoggedHistory | None = None  # of that session
        self.last_history: LoggedHistory | None = None  # the only one that a new session may name
        self.end: End | None = None  # of that session
        self.warnings: list[LoggedWarning] = []  # of that run, and earlier outages
        self.absent: dict[str, str] = {}  # of that run: listed engines that cannot play, and why
        self.sessions: list[SessionTotals] = []
        self.engines: dict[str, LoggedEngine] = {}  # all that there have been
        self.counted_engines: set[str] = set()  # with a game, even a voided one, or in a batch
        self.growth = FieldGrowth()
        self.choices: list[LoggedChoice] = []
        self.dealt = DealtOpenings()
        self.bisection: BisectionState | None = None
        self.workers: defaultdict[str, WorkerTotals] = defaultdict(WorkerTotals)
        self.recent_forfeits: deque[LoggedGame] = deque(maxlen=_KEPT_FORFEITS)
        self.written_twice: list[str] = []  # ids of games whose second record was not counted
        self.unusual_rounds = 0  # so many have turned out not to be plain evidence
        self.voids: list[Void] = []
        # For each round that those voided, when it had been played again, if it has.
        self.voided: dict[Pairing, dict[int, float | None]] = {}
        self.void_offsets: set[int] = set()  # of the games that those voided
        self.seconds = 0.0  # that all the games took in their slots
        self.longest_game = 0.0  # seconds
        # Where the log stood when the sorter last started afresh.
        self.head_start: dict[Pairing, int] = {}
        self.head_start_games = 0
        self.seen: dict[Pairing, int] = {}  # the rounds up to the last that had a game, or a batch
        self._sorter_can_continue = False
        self._first_field: set[str] = set()
        self._batches: list[LoggedBatch] = []
        self._staked: set[tuple[Pairing, int]] = set()  # with the bet
        self._unstaked = 1.0
        self._planned: Counter[Pairing] = Counter()  # where each pairing's latest batch ends

    def replay(self, reader: JournalReader) -> Iterator[Record]:
        """Takes in each record and yields it, except for a game that has been seen before."""
        with reader.checking():
            for record in reader:
                if isinstance(record, Void):
                    self._void(record, reader)
                elif not self.add(record, reader.offset):
                    continue
                yield record

    def add(self, record: Record, offset: int = 0) -> bool:
        """Takes in any record but a void. Returns False for a game that has been seen before."""
        match record:
            case LoggedGame():
                return self._add_game(record, offset)
            case Unfinished():
                self._add_attempt(record)
            case Session():
                self._begin(record, offset)
            case LoggedHistory():
                self.last_history = record
            case End() if self.session:
                self.end = record
            case LoggedBatch():
                self._add_batch(record)
            case LoggedStakes():
                self._add_stakes(record)
            case LoggedWithdrawal():
                self.choices.append(record)
                self.growth.stop_pooling(withdrawn=True)
                self._restart_sorter()
            case Deal():
                self._add_deal(record)
            case LoggedWarning():
                if record not in self.warnings:
                    self.warnings.append(record)
            case Absent():
                self.absent = record.engines
            case LoggedCommits() if not self.streams:
                self.bisection = BisectionState(record)
            case SteppedOver() if self.bisection:
                self.bisection.step_over(record, self.totals.engines())
            case WorkerJoined():
                self.workers[record.name].speed = record.speed
            case _:
                raise ValueError(f"no record of type {record.TYPE!r} can stand at this place")
        return True

    def results(self, one: str, other: str, rule: ForfeitRule | None, start: int = 0) -> bytes:
        """The rounds of `one` against `other` from round `start` on. See `Stream.counted`."""
        stream = self.streams.get(pairing_of(one, other))
        results = stream.counted(rule, start) if stream else b""
        return results if one < other else mirrored(results)

    def match_score(self, one: str, other: str, rounds: int | None = None) -> MatchScore:
        """The score of `one` in its first so many rounds against `other`, or in all of them.

        Blank rounds are left out.
        """
        results = estimated(self.results(one, other, "doubt")[:rounds])
        splits = self.streams[pairing_of(one, other)].splits(len(results)) if results else 0
        return match_score(results, splits)

    def shares(self, names: Collection[str], settings: RankingSettings, follow: bool) -> Shares:
        """How δ is divided in a new session of these engines."""
        first = first_shares(settings.method, settings.goal, len(names), expects_more=follow)
        field = self.counted_engines.union(names)
        return self.growth.shares_for(len(field), first, is_first_field=field == self._first_field)

    def _begin(self, session: Session, offset: int) -> None:
        digest = session.ratings.history_digest
        if digest and not (self.last_history and self.last_history.digest == digest):
            raise ValueError("the session's history is not in the log")
        self.history = self.last_history if digest else None
        if session.bisection and self.bisection:
            self.bisection.begin(session)
        elif session.bisection or (self.bisection and self.totals.games):
            raise ValueError("a bisection needs a log of its own, which begins with its commits")
        else:
            self.bisection = None
        if not (self.session and self._sorter_can_continue and session.continues(self.session)):
            self._restart_sorter()
        if self.session and self.session.conditions != session.conditions and not self.totals.games:
            self.dealt = DealtOpenings()  # those were of another book or seed
        before = (self.session or session).engines
        self.session, self.end = session, None
        if not session.same_run:  # an outage's games were played again, and still count
            outages = [each for each in self.warnings if each.kind == OutageWarning.kind]
            self.warnings, self.absent = outages[-_KEPT_OUTAGES:], {}
        self._sorter_can_continue = True
        self.engines |= session.engines
        if not self.counted_engines:
            self._first_field = set(session.engines)
        self.growth.begin_field(len(self.counted_engines.union(session.engines)), session.shares)
        if self._batches and not session.settings.goal.pools:
            self.growth.stop_pooling(withdrawn=False)
        self.sessions.append(
            SessionTotals(
                offset,
                session.time,
                session.concurrency,
                session.move_timeout,
                session.ranking.assume,
                joined=tuple(name for name in session.engines if name not in before),
                left=tuple(name for name in before if name not in session.engines),
            )
        )

    def _restart_sorter(self) -> None:
        self.head_start = {names: len(stream.results) for names, stream in self.streams.items()}
        self.head_start_games = self.totals.games
        begun = Counter({names: stream.begun for names, stream in self.streams.items()})
        self.seen = begun | self._planned

    def _add_batch(self, batch: LoggedBatch) -> None:
        """Its evidence is valid only if it was planned before any of its rounds was played."""
        number = len(self._batches)
        least = self._batches[-1].known if number else 0
        if not least <= batch.known <= number or any(n >= number for n in batch.stalled):
            raise ValueError("the batch refers to one that was not planned before it")
        if len(self.engines.keys() & batch.engines) != len(batch.engines):
            raise ValueError("the batch names an engine that is not in this log")
        for i, j, first, count in batch.rounds:
            names = pairing_of(batch.engines[i], batch.engines[j])
            begun = self.streams[names].begun if count and names in self.streams else 0
            if i == j or first < max(begun, self._planned[names]):
                raise ValueError("the batch has a round that was already played or planned")
            self._planned[names] = first + count
        self._spend(amount for _, _, amount in batch.stakes or ())
        self.choices.append(batch)
        self._batches.append(batch)
        self._count_engines(batch.engines)

    def _add_stakes(self, record: LoggedStakes) -> None:
        for one, other, bet, _, _ in record.stakes:
            key = pairing_of(one, other), bet
            if one == other or not self.engines.keys() >= {one, other} or key in self._staked:
                raise ValueError("the stake is on no pair of this log, or on a bet that has one")
            self._staked.add(key)
            self._count_engines((one, other))
        self._spend(stake[-1] for stake in record.stakes)
        self.choices.append(record)

    def _add_deal(self, deal: Deal) -> None:
        for one, other, first, lines in deal.pairings:
            planned = self._planned[pairing_of(one, other)]
            if first + len(lines) > self._opening_number(planned, 0):
                raise ValueError("it deals an opening to a round that no batch has planned")
        self.dealt.add_deal(deal)

    def _opening_number(self, round_number: int, leg: int) -> int:
        return self.session.opening_number(round_number, leg) if self.session else 0

    def _add_opening(self, game: GameTry) -> None:
        """Either game of a round decides the openings of both."""
        last = self._opening_number(game.round, 1)
        self.dealt.add_game(pairing_of(game.first, game.second), last, int(game.opening, 16))

    def _spend(self, amounts: Iterable[float]) -> None:
        self._unstaked -= sum(amounts)
        if self._unstaked < -1e-9:
            raise ValueError("the stakes add up to more than their share of delta")

    def _count_engines(self, names: Iterable[str]) -> None:
        self.counted_engines.update(names)
        self.growth.count_engines(len(self.counted_engines))

    def _add_game(self, game: LoggedGame, offset: int) -> bool:
        stream, leg = self._stream_of(game), game.place_in_round
        if stream.has(game.round, leg):
            self.written_twice.append(game.id)
            return False
        self._count(game, self.sessions[-1], 1)
        half_points = round(2 * (game.score if game.first < game.second else 1 - game.score))
        before = stream.unusual_count
        stream.add(game.round, leg, half_points, int(game.opening, 16), offset, self._marks(game))
        self._add_opening(game)
        if self.voided and stream.has_round(game.round):
            self._note_replay(game)
        if self.bisection:
            self.bisection.add_game(game, self.totals.games, self.streams)
        self.unusual_rounds += stream.unusual_count - before
        self._count_engines((game.first, game.second))
        self.sessions[-1].last_game_time = game.time
        self.longest_game = max(self.longest_game, game.seconds)
        self.end = None
        if game.forfeit:
            self.recent_forfeits.append(game)
        return True

    def _note_replay(self, game: LoggedGame) -> None:
        times = self.voided.get(pairing_of(game.first, game.second), {})
        if game.round in times:
            times[game.round] = game.time

    def _add_attempt(self, game: Unfinished) -> None:
        stream, forfeit = self._stream_of(game), game.forfeit
        if stream.has(game.round, game.place_in_round):
            raise ValueError("the game has already been finished")
        if not (forfeit and forfeit.excuse):
            raise ValueError("it does not say why the game is played again")
        offender = pairing_of(game.first, game.second).index(forfeit.engine)
        stream.add_attempt(game.round, game.place_in_round, Attempt(offender, forfeit.excuse))
        self._add_opening(game)

    def _stream_of(self, game: GameTry) -> Stream:
        engines = self.session.engines if self.session else {}
        if game.first == game.second or game.first not in engines or game.second not in engines:
            raise ValueError("the game names an engine that is not in this run")
        if game.round < 0:
            raise ValueError("the game has no valid round")
        return self.streams[pairing_of(game.first, game.second)]

    def _marks(self, game: LoggedGame) -> Marks:
        session = self.session
        assert session
        moves = None
        if session.conditions.repeat:
            moves = hash((game.first, game.start, game.moves))
        from_book = session.conditions.book is not None and not session.conditions.keep_colours
        foregone = from_book and game.was_won_from_the_start(session.rules)
        excused = game.forfeit is not None and game.forfeit.excuse not in (None, Excuse.OUTAGE)
        return Marks(bool(game.forfeit), foregone, moves, excused)

    def _count(self, game: LoggedGame, session: SessionTotals, times: int) -> None:
        """Adds a game to all totals, or with `times` -1 takes it out of them."""
        first, second, reason, offender = game.first, game.second, str(game.reason), game.offender
        if offender not in (None, first, second):
            raise ValueError("the forfeit names an engine that is not in this game")
        self.totals.add(first, second, game.score, reason, offender, times)
        self.seconds += times * game.seconds
        session.games += times
        if offender:
            session.forfeits[forfeit_kind(first, second, offender, reason)] += times
        if game.worker:
            self.workers[game.worker].games += times
            if offender:
                self.workers[game.worker].forfeits[reason] += times
        if game.searched:
            self.searches[first].add(game.searched[:5], times)
            self.searches[second].add(game.searched[5:], times)

    def _void(self, void: Void, reader: JournalReader) -> None:
        offsets = [
            offset
            for one, other, numbers in void.rounds
            if pairing_of(one, other) in self.streams
            for number in numbers
            for offset in self.streams[pairing_of(one, other)].remove(number)
        ]
        starts, ids = [session.offset for session in self.sessions], set()
        for offset, game in zip(offsets, reader.games_at(offsets), strict=True):
            self._count(game, self.sessions[bisect_right(starts, offset) - 1], -1)
            ids.add(game.id)
        self.totals.drop_zeros()
        for worker in self.workers.values():
            worker.forfeits = +worker.forfeits
        kept = (game for game in self.recent_forfeits if game.id not in ids)
        self.recent_forfeits = deque(kept, maxlen=_KEPT_FORFEITS)
        self.voids.append(void)
        if self.bisection:
            self.bisection.milestones.clear()
        for one, other, numbers in void.rounds:
            if pairing_of(one, other) in self.streams:
                self.voided.setdefault(pairing_of(one, other), {}).update(dict.fromkeys(numbers))
        self.sessions[-1].followed_by_void = True
        # The misfit may have been in those rounds. If it was not, it is found again.
        self.choices = [each for each in self.choices if not isinstance(each, LoggedWithdrawal)]
        self.void_offsets.update(offsets)
        self.end, self._sorter_can_continue = None, False
        self._restart_sorter()
