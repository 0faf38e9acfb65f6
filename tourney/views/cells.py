"""The figures of an engine's row, as every table shows them."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from tourney.ranking.arrays import Bools
from tourney.ranking.ratings import UNKNOWN_ERROR
from tourney.standings.table import Row, Standings

if TYPE_CHECKING:
    from tourney.ranking.summary import Summary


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
    return standings.ratings.linked(one.index, other.index)


def los(standings: Standings, upper: Row, lower: Row) -> str:
    """In percent. An estimate is never shown as a certainty."""
    if not linked(standings, upper, lower):
        return "?"
    value = round(100 * standings.ratings.los(upper.index, lower.index))
    return ">99" if value > 99 else "<1" if value < 1 else str(value)


def group_numbers(standings: Standings) -> dict[int, int]:
    """By each engine's index, its group, from 1. Empty if games link all of the engines."""
    groups = standings.ratings.groups
    numbers = {index: number for number, group in enumerate(groups, 1) for index in group}
    return numbers if len(groups) > 1 else {}


def places(standings: Standings) -> list[int | None]:
    """Of each row that has one. In `rate`, each group that met no other has its own places."""
    groups = {} if standings.session else group_numbers(standings)
    counters: defaultdict[int, Iterator[int]] = defaultdict(lambda: itertools.count(1))
    return [
        next(counters[groups.get(row.index, 0)])
        if standings.is_placed(row) or not has_ranks(standings)
        else None
        for row in standings.rows
    ]
