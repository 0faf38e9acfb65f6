"""A game to play and what came of it, as plain data that can be sent to another machine."""

from dataclasses import dataclass, field

from tourney.games.record import MoveInfo
from tourney.games.rules import Ending, Excuse, Opening, Side
from tourney.openings.lookahead import OpeningRecipe

OptionValues = tuple[tuple[str, str], ...]  # names and values


@dataclass(frozen=True)  # with slots, it would be pickled by slow Python code
class Job:
    """One game to play."""

    first: str
    second: str
    round: int
    opening: Opening
    # For the first engine and the second: values that override the config's in this game only.
    options: tuple[OptionValues, OptionValues] = ((), ())
    leg: int | None = None  # which of its round's two games it is, if they keep their colours
    # Openings of later rounds, which the worker is to make as well.
    recipes: tuple[OpeningRecipe, ...] = field(default=(), repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class Forfeit:
    side: Side
    detail: str
    conversation: tuple[str, ...]
    stderr: tuple[str, ...]
    excuse: Excuse | None = None
    cause: str = ""  # of an outage


@dataclass(frozen=True, slots=True)
class ThinkingTime:
    """Adding up `MoveInfo.millis` instead would lose the searches shorter than a millisecond."""

    began_by: Side  # the side that moved first after the opening
    seconds: tuple[float, float]  # by side


@dataclass(frozen=True, slots=True)
class Outcome:
    moves: tuple[str, ...]  # the opening's, then the engines'
    move_infos: tuple[MoveInfo, ...]
    ending: Ending
    forfeit: Forfeit | None = None
    thinking: ThinkingTime | None = None
