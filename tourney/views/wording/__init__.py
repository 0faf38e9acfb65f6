"""What is and is not proved, in the sentences that every view shares."""

from tourney.standings.kinds import Bisected, Placed, Ranked, Rated, Standings, Tested, Tuned
from tourney.views.wording import bisected, placed, ranked, rated, tested, tuned
from tourney.views.wording.common import Wording

WHOLE_LIST = "The whole list, with the history. Its order is by estimates, and is not certified."


def describe(standings: Standings) -> Wording:
    match standings:
        case Ranked():
            return ranked.describe(standings)
        case Placed():
            return placed.describe(standings)
        case Tested():
            return tested.describe(standings)
        case Rated():
            return rated.describe(standings)
        case Bisected():
            return bisected.describe(standings)
        case Tuned():
            return tuned.describe(standings)


def verdict(standings: Standings) -> str:
    return describe(standings).verdict
