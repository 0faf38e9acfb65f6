"""The Python API. Import it from `tourney`."""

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
