"""Moves and scores as players write them. Each game has a module of its name here."""

from importlib import import_module

from tourney.games.rules import Rules
from tourney.views.notation.frames import Notation


def notation(rules: Rules) -> Notation:
    found: Notation = import_module(f"{__name__}.{rules.game}").NOTATION
    return found
