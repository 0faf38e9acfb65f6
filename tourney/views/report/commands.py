"""The commands that the report prints. Each runs as printed, from any folder."""

from tourney.standings.table import Standings


def for_games(standings: Standings) -> dict[str, str]:
    return {}
