"""All that other packages need to know about a game. Its library loads only if it is played."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, get_args

from tourney.games.rules import GameName, Opening, OpeningBuilder, Referee, Rules

if TYPE_CHECKING:
    from tourney.games.book_syntax import BookSyntax

GAME_NAMES: tuple[GameName, ...] = get_args(GameName)


def positions_after(start: str, moves: str, plies: Iterable[int]) -> tuple[Opening, ...]:
    """Positions of one game, each as its start and the moves so far."""
    return tuple(Opening(start, tuple(moves.split()[:count]), 0) for count in plies)


@dataclass(frozen=True)
class TrialPositions:
    """Fixed positions from all stages of a game. Logs hold signatures of searches on them."""

    openings: tuple[Opening, ...]  # a few moves from the usual start, so an engine's book has them
    later: tuple[Opening, ...]  # in no book, from the middle of a game to its ending
    sharp: tuple[Opening, ...] = ()  # with so many captures that even depth 1 needs many nodes
    level: bool = True  # whether neither side is ahead in any of them


@dataclass(frozen=True)
class GameType:
    name: GameName
    start: str  # the usual start, as a FEN or SFEN
    first_side: str  # the letter by which a FEN or SFEN says that the first side is to move
    plies_before: Callable[[str], int]  # that a FEN's or SFEN's move number stands for
    new_referee: Callable[[Rules, str], Referee]
    read_opening: Callable[[Rules, str], OpeningBuilder[Any]]  # from a book's entry
    test_opening: Opening  # for the check before a run: quiet, with many moves, and in no book
    trial_positions: TrialPositions
    protocol: str  # what its engines speak unless the config says otherwise
    own_keys: frozenset[str]  # config keys that other games do not have
    typical_draw_rate: float  # for estimates, until there are games

    @property
    def books(self) -> "BookSyntax":
        """Imported late: reading books needs numpy, which every worker process would load."""
        syntax: BookSyntax = import_module(f"tourney.games.{self.name}.books").BOOKS
        return syntax


@cache
def game_type(rules: Rules) -> GameType:
    module = import_module(f"tourney.games.{rules.game}.game_type")
    is_variant = rules.variant and rules.game == "chess"
    found: GameType = module.variant_type(rules) if is_variant else module.GAME_TYPE
    return found


def start_position(rules: Rules) -> str:
    return game_type(rules).start


def new_referee(rules: Rules, start: str) -> Referee:
    """Raises ValueError, saying what is wrong, if `start` is not a legal position."""
    return game_type(rules).new_referee(rules, start)


def read_opening(rules: Rules, entry: str) -> OpeningBuilder[Any]:
    """Reads a book's entry. Raises ValueError, with words for the user, if it cannot be played."""
    return game_type(rules).read_opening(rules, entry)
