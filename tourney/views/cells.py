"""The figures of an engine's row, as every table shows them."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

from tourney.games.rules import Reason
from tourney.ranking.estimates import Bound
from tourney.ranking.goal import pair_of
from tourney.ranking.ratings import UNKNOWN_ERROR
from tourney.standings.listed import Listed
from tourney.standings.ranked import Ranked
from tourney.standings.table import Row, Table

Columns = dict[str, Callable[[Row], str]]  # by heading
GAP = "Gap"
_MOST_RANGES = 12


def columns(table: Table, *, with_gaps: bool = True) -> Columns:
    """Those that every kind of result has."""
    shown: Columns = {
        "Elo est.": lambda row: elo(row, table),
        "95%": lambda row: error(row, table),
        **(gap_column(table) if with_gaps else {}),
        "Games": lambda row: f"{row.games:,}",
        "W-D-L": lambda row: "-".join(map(str, row.results)),
        "Score": score,
    }
    if any(row.forfeits for row in table.rows):
        shown["Forfeits"] = lambda row: f"{forfeits(row):,}"
    return shown


def gap_column(table: Table) -> Columns:
    """The gap between just two engines is given in words."""
    gaps = table.gaps() if len(table.rows) > 2 else {}
    texts = {index: f"{round(elo):+} ±{error:.0f}" for index, (elo, error) in gaps.items()}
    return {GAP: lambda row: texts.get(row.index, "")} if gaps else {}


def group_column(table: Table) -> Columns:
    groups = table.group_numbers()
    return {"Group": lambda row: str(groups[row.index])} if groups else {}


def list_columns(listed: Listed) -> Columns:
    def new_games(row: Row) -> str:
        return f"{listed.new_games(row):,}" if listed.is_installed(row) else ""

    return group_column(listed) | {"New games": new_games}


def is_newcomer(row: Row, table: Table) -> bool:
    return isinstance(table, Listed) and table.is_newcomer(row)


def places(table: Table) -> dict[int, int | None]:
    """By each row's index."""
    return {row.index: place for row, place in zip(table.rows, table.places(), strict=True)}


def has_error(row: Row) -> bool:
    return row.error < UNKNOWN_ERROR


def has_elo(row: Row) -> bool:
    """A history or a fixed rating gives one without a game."""
    return row.games > 0 or has_error(row)


def ranks(row: Row) -> str:
    best, worst = row.rank_best, row.rank_worst
    return f"{best}-{worst}" if best < worst else str(best)


def elo(row: Row, table: Table) -> str:
    sign = "" if table.fixed else "+"
    if row.bound:
        return one_sided(row.bound, sign)
    return f"{round(row.elo):{sign}}" if has_elo(row) else "?"


def one_sided(bound: Bound, sign: str = "+") -> str:
    """Rounded toward the weaker claim."""
    if bound.at_least is not None:
        return f"> {math.floor(bound.at_least):{sign}}"
    return "?" if bound.at_most is None else f"< {math.ceil(bound.at_most):{sign}}"


def error(row: Row, table: Table) -> str:
    if row.name in table.fixed or row.error == 0:
        return "fixed"
    if row.bound:
        return ""
    return f"±{row.error:.0f}" if has_error(row) else "±?"


def score(row: Row) -> str:
    return f"{row.points / row.games:.1%}" if row.games else "-"


def forfeits(row: Row) -> int:
    return sum(row.forfeits.values())


def ending(reason: str) -> str:
    return "mate" if reason == Reason.NO_LEGAL_MOVE else reason.replace("_", " ")


def ranges(numbers: Sequence[int], most: int | None = None) -> str:
    """Such as "2–5, 9", with at most so many parts."""
    steps = groupby(enumerate(numbers), lambda each: each[1] - each[0])
    runs = [[number for _, number in run] for _, run in steps]
    text = ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs[:most])
    rest = len(numbers) - sum(map(len, runs[:most]))
    return f"{text} and {rest:,} more" if rest else text


def rounds(numbers: Sequence[int]) -> str:
    """Of rounds that are numbered from 0, such as "rounds 3–6, 10"."""
    noun = "round" if len(numbers) == 1 else "rounds"
    return f"{noun} {ranges([n + 1 for n in numbers], _MOST_RANGES)}" if numbers else ""


def as_rounds(games: int) -> str:
    return "½" if games == 1 else f"{games // 2:,}{'½' * (games % 2)}"


def evidence_rounds(ranked: Ranked, one: Row, other: Row) -> str:
    """Those that the certificate stands on, such as "24 of 35" if the pair has played more."""
    used = len(ranked.streams.get(pair_of(one.index, other.index), b""))
    games = ranked.results(one.index, other.index).games
    return f"{used:,} of {as_rounds(games)}" if games // 2 > used else f"{used:,}"


def causes(counts: Mapping[str, int]) -> str:
    """Such as "crash 3, time 1", the commonest first."""
    ordered = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return ", ".join(f"{ending(cause)} {number:,}" for cause, number in ordered)


def los(table: Table, upper: Row, lower: Row) -> str:
    """In percent. An estimate is never shown as a certainty."""
    if not table.ratings.linked(upper.index, lower.index):
        return "?"
    value = round(100 * table.ratings.los(upper.index, lower.index))
    return ">99" if value > 99 else "<1" if value < 1 else str(value)
