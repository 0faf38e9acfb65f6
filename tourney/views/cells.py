"""The figures of an engine's row, as every table shows them."""

from collections.abc import Mapping

import numpy as np

from tourney.ranking.arrays import Bools
from tourney.ranking.ratings import UNKNOWN_ERROR
from tourney.ranking.summary import Summary
from tourney.standings.table import Row, Standings


def has_ranks(standings: Standings) -> bool:
    """Whether the certificate is what the tournament is about."""
    return standings.proof is not None and standings.sprt is None


def by_margin(summary: Summary) -> Bools:
    """i stands above j, and that is settled only because it is within the margin."""
    place = np.argsort(summary.order)
    pairs: Bools = summary.settled & (place[:, None] < place) & ~summary.stronger
    return pairs


def has_error(row: Row) -> bool:
    return row.games > 0 and row.error < UNKNOWN_ERROR


def ranks(row: Row) -> str:
    return (
        f"{row.rank_best}-{row.rank_worst}"
        if row.rank_best < row.rank_worst
        else str(row.rank_best)
    )


def elo(row: Row, standings: Standings) -> str:
    if not row.games:
        return "?"
    return f"{round(row.elo):{'' if standings.anchor else '+'}}"


def error(row: Row, standings: Standings) -> str:
    if row.name == standings.anchor:
        return "fixed"
    return f"±{row.error:.0f}" if has_error(row) else "±?"


def results(row: Row) -> str:
    """Wins, draws and losses."""
    return "-".join(map(str, row.results))


def score(row: Row) -> str:
    return f"{row.points / row.games:.1%}" if row.games else "-"


def forfeits(row: Row) -> int:
    return sum(row.forfeits.values())


def ending(reason: str) -> str:
    return reason.replace("_", " ")


def causes(counts: Mapping[str, int]) -> str:
    """Such as "crash 3, time 1", the commonest first."""
    ordered = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return ", ".join(f"{ending(cause)} {number:,}" for cause, number in ordered)


def linked(standings: Standings, one: Row, other: Row) -> bool:
    """Whether any chain of games joins the two. The fit gives exactly one half where none does."""
    if standings.ratings.los[one.index, other.index] != 0.5:
        return True
    return any(one.index in group and other.index in group for group in standings.ratings.groups)


def los(standings: Standings, upper: Row, lower: Row) -> str:
    """In percent. An estimate is never shown as a certainty."""
    if not linked(standings, upper, lower):
        return "?"
    value = round(100 * float(standings.ratings.los[upper.index, lower.index]))
    return ">99" if value > 99 else "<1" if value < 1 else str(value)
