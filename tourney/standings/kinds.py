"""The kinds of result. Each view has a case for each, and mypy finds a view that lacks one."""

from tourney.standings.ranked import Ranked
from tourney.standings.rated import Rated
from tourney.standings.tested import Tested
from tourney.standings.tuned import Tuned

__all__ = ["LoggedStandings", "Ranked", "Rated", "Standings", "Tested", "Tuned"]

LoggedStandings = Ranked | Tested | Tuned
Standings = LoggedStandings | Rated
