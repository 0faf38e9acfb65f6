"""A game as the journal holds it. Workers make these, so they are plain dataclasses."""

import hashlib
import time
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

from tourney.games.record import GameRecord
from tourney.games.registry import game_type, read_opening
from tourney.games.rules import Excuse, Reason, Rules
from tourney.log import searches
from tourney.play.job import Job, Outcome

if TYPE_CHECKING:  # workers have no use for pydantic
    from tourney.log.session import Session

FORFEIT = "forfeit"  # stands for all the endings that are forfeits
# Centipawns, well above what unbalanced books give. Logged claims are checked against these.
_WINNING = {"chess": 300, "shogi": 1000}


def game_id(first: str, second: str, round_number: int, leg: int | None = None) -> str:
    """The pairing, the round, and which of its two games: the same in every run."""
    names = "\0".join(sorted((first, second))).encode()
    letter = "ab"[first > second if leg is None else leg]
    return f"{hashlib.sha256(names).hexdigest()[:12]}-{round_number}{letter}"


@dataclass(frozen=True)
class LoggedForfeit:
    engine: str
    detail: str = ""
    conversation: tuple[str, ...] = ()
    stderr: tuple[str, ...] = ()
    excuse: Excuse | None = None
    cause: str | None = None  # only with an excuse


@dataclass(frozen=True, kw_only=True)
class GameTry:
    """One try at a game. `searches.py` explains `notes`, `pvs` and `searched`."""

    TYPE: ClassVar[str]

    id: str
    first: str
    second: str
    round: int
    score: float
    reason: Reason
    start: str
    opening: str  # its key, in hexadecimal
    moves: str  # one string, which is read many times faster than a list
    notes: str
    pvs: str | None = None
    searched: tuple[int, ...] | None = None
    time: float
    seconds: float
    leg: int | None = None  # stated only where colours are not swapped
    options: tuple[dict[str, str], dict[str, str]] | None = None  # each side's, in a tuning
    worker: str | None = None
    forfeit: LoggedForfeit | None = None

    def as_json(self) -> dict[str, Any]:
        forfeit = self.forfeit and _stated(vars(self.forfeit))
        return {"type": self.TYPE} | _stated(vars(self) | {"forfeit": forfeit})

    @property
    def place_in_round(self) -> int:
        """Its leg, 0 or 1, whether that is stated or not."""
        return (0, 1).index(self.first > self.second if self.leg is None else self.leg)

    @property
    def offender(self) -> str | None:
        return self.forfeit.engine if self.forfeit else None

    @property
    def endings(self) -> set[str]:
        """The words by which `--ending` picks it."""
        return {self.reason, FORFEIT} if self.forfeit else {self.reason}


class Unfinished(GameTry):
    """A try that was cut short, after which the game is played again."""

    TYPE = "unfinished"


class LoggedGame(GameTry):
    TYPE = "game"

    @classmethod
    def of(cls, job: Job, outcome: Outcome, seconds: float, worker: str | None) -> Self:
        return cls(
            id=game_id(job.first, job.second, job.round, job.leg),
            first=job.first,
            second=job.second,
            round=job.round,
            score=outcome.ending.score,
            reason=outcome.ending.reason,
            start=job.opening.start,
            opening=f"{job.opening.key:x}",
            moves=" ".join(outcome.moves),
            notes=searches.notes_of(outcome),
            pvs=searches.pvs_of(outcome),
            searched=searches.totals_of(outcome),
            time=round(time.time(), 3),
            seconds=round(seconds, 3),
            leg=job.leg,
            options=(dict(job.options[0]), dict(job.options[1])) if any(job.options) else None,
            worker=worker or None,
            forfeit=_forfeit_of(job, outcome),
        )

    def unpacked(self, session: "Session", with_searches: bool = True) -> GameRecord:
        """`session` is the one in which it was played. Raises ValueError for bad `notes`.

        The searches take most of the time, so they can be left out.
        """
        moves = tuple(self.moves.split())
        first, second = session.engines[self.first], session.engines[self.second]
        return GameRecord(
            id=self.id,
            rules=session.rules,
            first=self.first,
            second=self.second,
            round=self.round,
            start=self.start,
            moves=moves,
            move_infos=searches.move_infos(self.notes, self.pvs, moves) if with_searches else (),
            score=self.score,
            reason=self.reason,
            offender=self.offender,
            detail=self.forfeit.detail if self.forfeit else "",
            time=self.time,
            worker=self.worker,
            time_controls=(first.time_control, second.time_control),
            seconds_per_move=(first.per_move, second.per_move),
            seconds=self.seconds,
        )

    @property
    def opening_plies(self) -> int:
        return _word_count(self.moves) - _word_count(self.notes)

    def first_to_search(self, rules: Rules) -> int:
        """The side that was to move after the opening."""
        second_starts = self.start.split()[1] != game_type(rules).first_side
        return (self.opening_plies + second_starts) % 2

    def was_won_from_the_start(self, rules: Rules) -> bool:
        """Whether the engines' first searches, or else the material, had the winner winning."""
        if self.score == 0.5:
            return False
        scores, least = searches.first_scores(self.notes), _WINNING[rules.game]
        if not any(scores):  # an engine with no evaluation gives no score, or always 0
            return _material_lead(rules, self.start) * (1 if self.score == 1 else -1) >= least
        given = [(ply, score) for ply, score in enumerate(scores) if score is not None]
        if abs(given[0][1]) < least:
            return False
        winner_began = (self.first_to_search(rules) == 0) == (self.score == 1)
        signs = (1, -1) if winner_began else (-1, 1)
        return all(signs[ply] * score >= least for ply, score in given)


@lru_cache(maxsize=1024)
def _material_lead(rules: Rules, start: str) -> int:
    """The first side's, in centipawns."""
    try:
        return 100 * read_opening(rules, start).material_lead()
    except ValueError:
        return 0


def _word_count(text: str) -> int:
    return text.count(" ") + 1 if text else 0


def _stated(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _forfeit_of(job: Job, outcome: Outcome) -> LoggedForfeit | None:
    forfeit = outcome.forfeit
    if not forfeit:
        return None
    engine = (job.first, job.second)[forfeit.side]
    cause = forfeit.cause if forfeit.excuse else None
    return LoggedForfeit(
        engine, forfeit.detail, forfeit.conversation, forfeit.stderr, forfeit.excuse, cause
    )
