"""Ranks chess and shogi engines, or anything else that can be compared, with a certificate.

These names are the whole public API. They load on first use, since every built-in engine's process
imports this package too.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tourney.api.items import rank, rank_async
    from tourney.api.results import Entry, Game, Ranking
    from tourney.api.tournaments import read, read_games, run, run_async
    from tourney.errors import TourneyError

__all__ = [
    "Entry",
    "Game",
    "Ranking",
    "TourneyError",
    "rank",
    "rank_async",
    "read",
    "read_games",
    "run",
    "run_async",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'tourney' has no attribute {name!r}")
    homes = ("errors", "api.results", "api.items", "api.tournaments")
    modules = (import_module(f"tourney.{home}") for home in homes)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
