"""The sentences about an SPRT that every view shares."""

from tourney.ranking.sprt import Sprt
from tourney.standings.table import Standings


def hypothesis(test: Sprt, name: str) -> str:
    return f"{test.elo1 if name == 'H1' else test.elo0:g} {test.model} Elo"


def llr(standings: Standings) -> str | None:
    test = standings.session and standings.session.settings.method.sprt
    if not test or not standings.sprt:
        return None
    lower, upper = test.bounds
    return (
        f"LLR {standings.sprt.llr:.2f} ({lower:.2f}, {upper:.2f}), "
        f"H0 = {test.elo0:g} and H1 = {hypothesis(test, 'H1')}"
    )
