"""What each kind of result has to say, and the phrases that several of them use."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from tourney.ranking.match_score import MatchScore
from tourney.standings.listed import Listed
from tourney.standings.logged import Logged
from tourney.standings.table import Table
from tourney.text.phrases import count, listed
from tourney.text.safe import printable
from tourney.views import cells

Tone = Literal["good", "bad", "open"]
_MOST_NAMED = 4


@dataclass(frozen=True)
class Wording:
    headline: str  # the state in a few words
    tone: Tone  # which colour the verdict is shown in
    claim: str  # the rest of the verdict's first line, without a full stop
    size: str  # what follows the title
    subject: str  # who played, how much and what for, in whole sentences
    goal: str = ""
    legend: str = ""  # how to read the table
    statistic: str = ""  # what the verdict was read from
    terms: str = ""  # the sentences under the first line: why it ended, and what limits the claim

    @property
    def first_line(self) -> str:
        return f"{self.headline}: {self.claim}."

    @property
    def verdict(self) -> str:
        return f"{self.first_line} {self.terms}".rstrip()


def legend(table: Table, notes: Iterator[str]) -> Iterator[str]:
    """How to read the Elo figures. `notes` are what this kind of result adds."""
    yield f"Elo is an estimate, with a 95% interval against {scale(table)}."
    yield from notes
    yield from about_figures(table)


def about_figures(table: Table) -> Iterator[str]:
    if len(table.rows) > 2:
        yield "Gap is the lead over the next engine, with its own interval."
    scores = (row.points / row.games for row in table.rows if row.games)
    if len(table.rows) > 2 and any(upper < lower for upper, lower in pairwise(scores)):
        yield "Score need not follow the order, since it depends on the opponents that each met."
    if any(row.bound for row in table.rows):
        yield "A bound (< or >) means that the games which place an engine all went one way."
    if table.ratings.advantage is not None:
        yield f"The first move is worth about {round(table.ratings.advantage):+} Elo."


def _mean_of(whole: Listed) -> str:
    players = [printable(whole.names[i]) for i in whole.reference]
    if len(players) <= _MOST_NAMED:
        return "the mean of " * (len(players) > 1) + listed(players)
    return f"the mean of {len(players):,} players of the list"


def scale(table: Table) -> str:
    """What the ratings are measured from."""
    whole = table.whole_list if isinstance(table, Logged) and table.whole_list else table
    if isinstance(whole, Listed) and whole.reference:
        return _mean_of(whole)
    if table.fixed:
        anchors = listed([printable(name) for name in table.fixed])
        return f"{anchors}, the {'anchor' if len(table.fixed) == 1 else 'anchors'}"
    ratings = table.ratings
    if ratings.strays:
        apart = sorted(ratings.strays.union(ratings.bounds))
        return f"the mean of all but {listed([printable(table.names[i]) for i in apart])}"
    if not ratings.bounds:
        return "the mean"
    rated = {index for group in ratings.groups if len(group) > 1 for index in group}
    rated.difference_update(ratings.bounds)
    if len(rated) == 1:
        return printable(table.names[rated.pop()])
    return "the mean of the engines without a bound"


def estimated_gap(table: Table) -> Iterator[str]:
    gaps = table.gaps() if len(table.rows) == 2 else {}
    for elo, error in gaps.values():
        one, other = sorted(table.rows, key=lambda row: -row.elo)
        gap = f"{abs(elo):+.1f} ±{error:.1f}"
        yield f"{printable(one.name)} is about {gap} against {printable(other.name)}."


def match_elo(score: MatchScore) -> str:
    if score.bound:
        return f"{cells.one_sided(score.bound)} Elo"
    return f"{score.elo:+z.1f} ±{score.elo_error:.1f} Elo"


def match_result(score: MatchScore, opponent: str) -> str:
    losses = f"{score.losses:,} {'loss' if score.losses == 1 else 'losses'}"
    return (
        f"{match_elo(score)} against {opponent} (95% {'bound' if score.bound else 'interval'}), "
        f"with {count(score.wins, 'win')}, "
        f"{count(score.draws, 'draw')} and {losses} in {count(score.games, 'game')}, "
        f"pentanomial {list(score.pentanomial)}"
    )
