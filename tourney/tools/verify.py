"""Checks a log against the rules and the statistics, with no engines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from tourney.errors import DamagedLog
from tourney.games.record import GameRecord
from tourney.games.rules import Reason
from tourney.log.dealt import DealtOpenings
from tourney.log.game_records import LoggedGame, game_id
from tourney.log.logged_engine import Identity
from tourney.log.reader import JournalReader
from tourney.log.records import Deal, End, PastEnd, Void
from tourney.log.session import LoggedConditions, Session
from tourney.log.state import LogState
from tourney.log.streams import pairing_of
from tourney.log.totals import Pairing
from tourney.play.replay import rule_problem
from tourney.ranking.goal import State
from tourney.ranking.summary import Summary
from tourney.standings.bisection import BisectionBuilder, end_of_bisection
from tourney.standings.conclusion import end_of, recomputed

MAX_PROBLEMS = 50


@dataclass(frozen=True)
class Verification:
    games: int
    voided_games: int
    on_trust: int  # tablebase results, which need the tables
    problems: tuple[str, ...]


def verify(folder: Path) -> Verification:
    log, reader, rounds = LogState(), JournalReader(folder), _RoundOpenings()
    problems: list[str] = []
    # Once a damaged game's line is deleted, claims that counted it fail until another run ends.
    outdated: list[str] = []
    fixed, deals = _FixedSettings(), _Deals(log)
    try:
        for record in log.replay(reader):
            where = f"line {reader.line}"
            if isinstance(record, LoggedGame) and log.session:
                with reader.checking():
                    game = record.unpacked(log.session)
                found = (
                    fixed.problem(game, log.session)
                    or _game_problem(game, record, log.session)
                    or rounds.problem(game, record.place_in_round, log.session)
                    or deals.problem(game, record, log.session)
                )
                if found:
                    problems.append(
                        f"{where}, game {game.id} ({game.first} - {game.second}): {found}"
                    )
            elif isinstance(record, Deal):
                problems += (f"{where}: {problem}" for problem in deals.repeats(record))
            elif isinstance(record, Session):
                deals = deals if deals.dealt is log.dealt else _Deals(log)
            elif isinstance(record, Void):
                fixed.forget_voided(log)
                rounds.forget(record)
                if not log.totals.games:  # the seed and the book may then change
                    rounds = _RoundOpenings()
            elif isinstance(record, End):
                outdated = [f"{where}: {claim}" for claim in _false_claims(log, record)]
                if record.games <= log.totals.games:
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


def _false_claims(log: LogState, end: End) -> Iterator[str]:
    due, unchecked = _due_of_bisection(log, end) if log.bisection else _due_of_ranking(log, end)
    if {due.state, end.state} == {State.BUDGET, State.UNRELIABLE}:  # neither claims anything
        unchecked.add("state")
    for key, value in due:
        if key not in unchecked and value != getattr(end, key):
            yield f"the claim {key} = {getattr(end, key)} does not hold: the games give {value}"


def _due_of_bisection(log: LogState, end: End) -> tuple[End, set[str]]:
    state = State.INTERRUPTED if end.state == State.INTERRUPTED else State.BUDGET
    return end_of_bisection(BisectionBuilder(log).standings(state)), set()


def _due_of_ranking(log: LogState, end: End) -> tuple[End, set[str]]:
    """The record that the run should have closed with, and the keys that are not held to it."""
    standings = recomputed(log, end, as_scored=isinstance(end, PastEnd))
    due, unchecked = end_of(standings, None), {"read"}
    if end.certified_margin is None:
        unchecked.add("certified_margin")
    if isinstance(end, PastEnd) and (standings.summary.cycles or standings.is_withdrawn):
        unchecked |= {"state", "order", "ranks", "settled_pairs", "certified_margin"}
    elif isinstance(end, PastEnd):
        due = _in_order(due, end.order, standings.names, standings.summary)
    return due, unchecked


def _in_order(due: End, order: list[str], names: Sequence[str], summary: Summary) -> End:
    """The claims as they are for that order, unless the games disprove it."""
    if sorted(order) != sorted(names):
        return due
    pairs = list(combinations(map(names.index, order), 2))
    if any(summary.stronger[lower, upper] for upper, lower in pairs):
        return due
    settled = sum(bool(summary.stronger[pair] or summary.within[pair]) for pair in pairs)
    ranks = [due.ranks[due.order.index(name)] for name in order]
    return due.model_copy(update={"order": order, "ranks": ranks, "settled_pairs": settled})


class _FixedSettings:
    """All games of a log share their conditions, and all games of an engine its identity."""

    def __init__(self) -> None:
        self._conditions: LoggedConditions | None = None
        self._identities: dict[str, Identity] = {}

    def problem(self, game: GameRecord, session: Session) -> str | None:
        self._conditions = self._conditions or session.conditions
        if self._conditions != session.conditions:
            return "it was played under other conditions than the earlier games"
        for name in (game.first, game.second):
            identity = session.engines[name].identity
            first = self._identities.setdefault(name, identity)
            if first != identity and any(first.changes_to(identity)):
                return f"{name!r} is not the engine that played under that name before"
        return None

    def forget_voided(self, log: LogState) -> None:
        """An engine with no game left may be changed, and so may a log with none."""
        played = log.totals.engines()
        self._identities = {k: v for k, v in self._identities.items() if k in played}
        if not log.totals.games:
            self._conditions = None


class _RoundOpenings:
    """A round's games share an opening if they swap colours, and a pairing's rounds do not."""

    def __init__(self) -> None:
        self._halves: dict[tuple[Pairing, int], int] = {}
        self._users: dict[int, int] = {}  # the number of the round, or game, that had each opening

    def problem(self, game: GameRecord, leg: int, session: Session) -> str | None:
        pairing = pairing_of(game.first, game.second)
        opening = hash((pairing, _opening(game)))
        user = session.opening_number(game.round, leg)
        if not session.conditions.keep_colours:
            other = self._halves.pop((pairing, game.round), None)
            if other is not None:
                same = other == opening
                return None if same else "its opening is not that of its round's other game"
            self._halves[pairing, game.round] = opening
        repeated = self._users.setdefault(opening, user) != user
        if repeated and not session.conditions.repeat:
            return "it repeats an opening of this pairing"
        return None

    def forget(self, void: Void) -> None:
        for one, other, numbers in void.rounds:
            for number in numbers:
                self._halves.pop((pairing_of(one, other), number), None)


class _Deals:
    """A dealt opening is played in its round, and was not played or dealt before."""

    def __init__(self, log: LogState) -> None:
        self.dealt: DealtOpenings = log.dealt
        self._keys: set[int] = set()
        self._users: dict[int, Pairing] = {}  # by a hash of a dealt opening's moves

    def repeats(self, deal: Deal) -> Iterator[str]:
        for one, other, _, lines in deal.pairings:
            for _, key in lines:
                if int(key, 16) in self._keys:
                    yield f"{one} - {other} is dealt an opening that another round has"
                self._keys.add(int(key, 16))

    def problem(self, game: GameRecord, record: LoggedGame, session: Session) -> str | None:
        pairing, key = pairing_of(game.first, game.second), int(record.opening, 16)
        self._keys.add(key)
        line = self.dealt.line(pairing, session.opening_number(game.round, record.place_in_round))
        if not line:
            return None
        if line.key != key:
            return "its opening is not the one that was dealt to it"
        if self._users.setdefault(hash(_opening(game)), pairing) != pairing:
            return "it repeats an opening of another pairing, although their evidence is pooled"
        return None


def _opening(game: GameRecord) -> tuple[str, tuple[str, ...]]:
    return game.start, game.moves[: len(game.moves) - len(game.move_infos)]


def _game_problem(game: GameRecord, record: LoggedGame, session: Session) -> str | None:
    if game.id != game_id(game.first, game.second, game.round, record.place_in_round):
        return "its id is not that of its players and round"
    if session.conditions.keep_colours != (record.leg is not None) or (
        session.conditions.keep_colours
        and min(game.first, game.second, key=list(session.engines).index) != game.first
    ):
        return "its colours are not those that openings.swap asks for"
    if not session.bounds_adjudicated:
        infos = (replace(info, score=None) if info.bound else info for info in game.move_infos)
        game = replace(game, move_infos=tuple(infos))
    return rule_problem(game, session.game_conditions, bool(session.conditions.tablebase_pieces))
