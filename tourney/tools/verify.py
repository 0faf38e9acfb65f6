"""Checks a log against the rules and the statistics, with no engines."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tourney.engines import secrets
from tourney.errors import DamagedLog
from tourney.games.record import GameRecord
from tourney.games.rules import Reason
from tourney.log.game_records import game_id
from tourney.log.journal import JournalReader, Record
from tourney.log.reading import game_at
from tourney.log.records import End, Facts, Void
from tourney.log.session import Session
from tourney.log.state import LogState, leg_of
from tourney.log.streams import pairing_of
from tourney.log.totals import Pairing
from tourney.play.replay import rule_problem
from tourney.ranking.goal import State
from tourney.standings.conclusion import recomputed

MAX_PROBLEMS = 50


@dataclass(frozen=True)
class Verification:
    games: int
    voided_games: int
    on_trust: int  # tablebase results, which need the tables
    problems: tuple[str, ...]


def verify(folder: Path) -> Verification:
    log, reader, rounds = LogState(), JournalReader(folder), _Rounds()
    problems: list[str] = []
    # Once a damaged game's line is deleted, claims that counted it fail until another run ends.
    outdated: list[str] = []
    terms = _Terms()
    try:
        for record in log.replay(reader):
            where = f"line {reader.line}"
            if record["type"] == "game" and log.session:
                game = game_at(reader, record, log)
                found = terms.problem(game, log.session) or _game_problem(game, record, log.session)
                if found := found or rounds.problem(game, leg_of(record), log.session):
                    problems.append(
                        f"{where}, game {game.id} ({game.first} - {game.second}): {found}"
                    )
            elif record["type"] == "void":
                terms.forget_voided(log)
                rounds.forget(log.voids[-1])
                if not log.totals.games:  # the seed and the book may then change
                    rounds = _Rounds()
            elif record["type"] == "end" and log.end:
                outdated = [f"{where}: {claim}" for claim in _false_claims(log, log.end)]
                if log.end.games <= log.totals.games:
                    problems += outdated
                    outdated = []
            if len(problems) >= MAX_PROBLEMS:
                break
    except DamagedLog as error:
        problems.append(str(error))
    problems += outdated
    problems += (f"game {id} is recorded twice" for id in log.written_twice[:MAX_PROBLEMS])
    on_trust = log.totals.endings[Reason.TABLEBASE]
    return Verification(log.totals.games, len(log.void_offsets), on_trust, tuple(problems))


def _false_claims(log: LogState, claimed: End) -> Iterator[str]:
    actual = recomputed(log, claimed)
    if {actual.state, claimed.state} == {State.BUDGET, State.UNRELIABLE}:  # neither claims anything
        actual = actual.model_copy(update={"state": claimed.state})
    for key, value in actual:
        unclaimed = key == "read" or (
            key == "certified_margin" and claimed.certified_margin is None
        )
        if not unclaimed and value != getattr(claimed, key):
            yield f"the claim {key} = {getattr(claimed, key)} does not hold: the games give {value}"


class _Terms:
    """All games of a log share their conditions, and all games of an engine its identity."""

    def __init__(self) -> None:
        self._first: dict[str | None, Facts] = {}

    def problem(self, game: GameRecord, session: Session) -> str | None:
        if self._first.setdefault(None, session.conditions) != session.conditions:
            return "it was played under other conditions than the earlier games"
        for name in (game.first, game.second):
            identity = session.engines[name].identity
            if not _same_engine(self._first.setdefault(name, identity), identity):
                return f"{name!r} is not the engine that played under that name before"
        return None

    def forget_voided(self, log: LogState) -> None:
        """An engine with no game left may be changed, and so may a log with none."""
        bound = {*log.totals.players(), None} if log.totals.games else set()
        self._first = {name: facts for name, facts in self._first.items() if name in bound}


def _same_engine(first: Facts, later: Facts) -> bool:
    if first == later:
        return True
    keys = {key.lower(): key for key in (*first, *later)}
    first, later = ({key.lower(): value for key, value in each.items()} for each in (first, later))
    return all(secrets.same(key, first.get(low), later.get(low)) for low, key in keys.items())


class _Rounds:
    """A round's games share an opening if they swap colours, and a pairing's rounds do not."""

    def __init__(self) -> None:
        self._halves: dict[tuple[Pairing, int], int] = {}
        self._users: dict[int, int] = {}  # the number of the round, or game, that had each opening

    def problem(self, game: GameRecord, leg: int, session: Session) -> str | None:
        pairing = pairing_of(game.first, game.second)
        opening = hash((pairing, game.start, game.moves[: len(game.moves) - len(game.move_infos)]))
        user = 2 * game.round + leg if session.keeps_colours else game.round
        if not session.keeps_colours:
            if (other := self._halves.pop((pairing, game.round), None)) is not None:
                same = other == opening
                return None if same else "its opening is not that of its round's other game"
            self._halves[pairing, game.round] = opening
        repeated = self._users.setdefault(opening, user) != user
        if repeated and not session.conditions.get("openings.repeat"):
            return "it repeats an opening of this pairing"
        return None

    def forget(self, void: Void) -> None:
        for one, other, numbers in void.rounds:
            for number in numbers:
                self._halves.pop((pairing_of(one, other), number), None)


def _game_problem(game: GameRecord, record: Record, session: Session) -> str | None:
    if game.id != game_id(game.first, game.second, game.round, leg_of(record)):
        return "its id is not that of its players and round"
    if session.keeps_colours != ("leg" in record) or (
        session.keeps_colours
        and min(game.first, game.second, key=list(session.engines).index) != game.first
    ):
        return "its colours are not those that openings.swap asks for"
    return rule_problem(game, session.game_conditions, "adjudication.syzygy" in session.conditions)
