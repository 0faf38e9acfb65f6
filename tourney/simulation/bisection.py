"""A bisection of made-up commits."""

from collections.abc import Set
from dataclasses import dataclass, replace

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.bisection.commits import Commits
from tourney.ranking.bisection.search import Search
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.simulation.random_results import RandomResults

_TIE = b"\2"


@dataclass(frozen=True)
class MadeUpHistory:
    elo: Floats  # of each commit, from GOOD to BAD
    draw_rate: float = 0.6
    broken: Set[int] = frozenset()  # those that do not build
    same_games: bool = False  # then commits of equal Elo tie every round


def bisect(
    history: MadeUpHistory,
    seed: int,
    *,
    delta: float = 0.05,
    margin: float = 10,
    slots: int = 1,
    max_games: int = 200_000,
) -> Search:
    """Plays until the search or the budget ends. Every round of a plan is played."""
    elo = history.elo
    mu = 1 / (1 + np.exp(-LOGIT_PER_ELO * np.subtract.outer(elo, elo)))
    source = RandomResults(mu, history.draw_rate, seed)
    search = Search(Commits(len(elo), {0, len(elo) - 1}), delta, margin)
    while 2 * search.rounds < max_games:
        planned, commits = search.plan(slots), search.commits
        if not planned:
            break
        new = {commit for pair in planned for commit in pair} - commits.built
        if new:
            built, failed = commits.built | (new - history.broken), new & history.broken
            search.commits = replace(
                commits, built=built, stepped_over=commits.stepped_over | failed
            )
            if failed:
                continue
        for pair, rounds in planned.items():
            start = len(search.streams.get(pair, b""))
            ties = history.same_games and elo[pair[0]] == elo[pair[1]]
            search.add(pair, _TIE * rounds if ties else source.results(pair, start, start + rounds))
    return search
