"""Finds the `GameType` for a set of rules. A game's library is imported only if it is played."""

from functools import cache
from importlib import import_module
from typing import Any, get_args

from tourney.games.game_type import GameType
from tourney.games.rules import GameName, OpeningBuilder, Referee, Rules

GAME_NAMES: tuple[GameName, ...] = get_args(GameName)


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
