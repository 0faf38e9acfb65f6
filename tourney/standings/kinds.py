"""The kinds of result. Each view has a case for each, and mypy finds a view that lacks one."""

from tourney.standings.bisected import Bisected
from tourney.standings.placed import Placed
from tourney.standings.ranked import Ranked
from tourney.standings.rated import Rated
from tourney.standings.tested import Tested
from tourney.standings.tuned import Tuned

__all__ = [
    "Bisected",
    "JudgedStandings",
    "LoggedStandings",
    "Placed",
    "Ranked",
    "Rated",
    "Standings",
    "Tested",
    "Tuned",
]

JudgedStandings = Ranked | Placed | Tested
LoggedStandings = JudgedStandings | Tuned | Bisected
Standings = LoggedStandings | Rated
