"""Moves and scores as players write them. Each game has a module of its name here."""

from collections.abc import Sequence
from importlib import import_module

from tourney.games.rules import Rules
from tourney.views.notation.frames import Frame, Notation


def notation(rules: Rules) -> Notation:
    found: Notation = import_module(f"{__name__}.{rules.game}").NOTATION
    return found


def line_of(rules: Rules, frames: Sequence[Frame]) -> list[str]:
    """The names of consecutive moves, with their numbers where players write them."""
    numbered = notation(rules).numbers_in_lines
    return [
        frame.name if numbered and not (n and frame.mover) else frame.move
        for n, frame in enumerate(frames)
    ]
