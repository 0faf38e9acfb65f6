"""Ranks chess and shogi engines, or anything else that can be compared, with a certificate.

These names are the whole public API. They load on first use, since every built-in engine's process
imports this package too.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tourney.api import (
        Entry,
        Game,
        Ranking,
        TourneyError,
        rank,
        rank_async,
        read,
        read_games,
        run,
        run_async,
    )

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
    from tourney import api

    return getattr(api, name)
