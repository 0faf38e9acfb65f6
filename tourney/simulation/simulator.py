"""Runs a sorter many times on a known matrix, and checks its claims against the truth."""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tourney.errors import GoalError
from tourney.ranking import graphs
from tourney.ranking.arrays import Floats
from tourney.ranking.assumptions import start_sorter
from tourney.ranking.conclusion import Conclusion
from tourney.ranking.drivers.protocol import Driver
from tourney.ranking.evidence.betting import OUTCOMES, edge
from tourney.ranking.evidence.protocol import by_transitivity
from tourney.ranking.goal import Goal, Pair, pair_count
from tourney.ranking.methods import Method, check
from tourney.ranking.played import Played, cut
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.ranking.settings import Question
from tourney.ranking.shares import first_shares
from tourney.ranking.sprt import Sprt
from tourney.ranking.summary import Summary, summarise
from tourney.simulation.matrix import Matrix
from tourney.simulation.parallel import spread
from tourney.simulation.random_results import RandomResults, round_odds

MAX_ROUNDS = 300_000_000
"""A run without a budget is given up after this many rounds, before it fills the memory."""


@dataclass(frozen=True)
class Simulation:
    runs: int
    mean_games: float
    wrong_runs: int
    """Runs in which any claim was false."""
    mean_settled: float
    """The share of all pairs that a run settled."""
    h1_share: float | None
    """For `sprt`, the share of runs that accepted H1."""
    finished_runs: int
    """Runs that ended before their budget did."""
    games_error: float
    """The standard error of `mean_games`."""
    mean_margin: float | None = None
    """The mean of the runs' certified margins, if every run has one."""


@dataclass(frozen=True)
class _Run:
    games: int
    wrong: bool
    settled: float
    finished: bool
    h1: bool = False
    margin: float | None = None


def simulate(
    matrix: Matrix,
    method: Method,
    goal: Goal,
    *,
    runs: int,
    seed: int,
    draw_rate: float = 0.0,
    max_games: int | None = None,
    processes: int | None = None,
    on_run: Callable[[], None] | None = None,
    top_up: bool = False,
) -> Simulation:
    """The result depends on the seed, and not on the number of processes.

    A paper's sorter is judged by its own claim, unless it has a `top_up` as on engines.
    """
    check(method, len(matrix.mu), goal)
    if runs < 1:
        raise GoalError(f"runs must be at least 1, not {runs}")
    if not 0 <= draw_rate < 1:
        raise GoalError(f"the draw rate must be at least 0 and below 1, not {draw_rate:g}")
    if max_games is not None and max_games < 1:
        raise GoalError(f"max_games must be at least 1, not {max_games}")
    if not (max_games or method.rounds or method.sprt or goal.precision):
        _refuse_endless(matrix, method, goal)

    # The SPRT, the fixed schedules and precision are defined on rounds of two games, drawn or not.
    in_rounds = draw_rate > 0 or method.sprt is not None or bool(method.rounds or goal.precision)
    rate = draw_rate if in_rounds else None
    goal = replace(goal, shares=first_shares(method, goal, len(matrix.mu)))
    work = partial(_run, matrix.mu, replace(method, top_up=top_up), goal, rate, max_games, seed)
    done = spread(work, runs, processes, on_run)
    games = [run.games for run in done]
    margins = [run.margin for run in done if run.margin is not None]
    return Simulation(
        runs=runs,
        mean_games=statistics.fmean(games),
        wrong_runs=sum(run.wrong for run in done),
        mean_settled=statistics.fmean(run.settled for run in done),
        h1_share=None if method.sprt is None else statistics.fmean(run.h1 for run in done),
        finished_runs=sum(run.finished for run in done),
        games_error=statistics.pstdev(games) / math.sqrt(runs),
        mean_margin=statistics.fmean(margins) if len(margins) == runs else None,
    )


def _refuse_endless(matrix: Matrix, method: Method, goal: Goal) -> None:
    """Refuse a goal that every true and provable claim together would not meet."""
    beats = matrix.mu > 0.5
    claims = by_transitivity(np.where(beats, 0.0, np.inf), 0.0)
    if goal.margin or summarise(claims, goal, matrix.mu.sum(axis=1)).met:
        ties = np.triu(matrix.mu == 0.5, 1)
        # The papers' sorters may wait on any pair, even one that transitivity would settle.
        if not method.sorter.paper or not ties.any():
            return
        if goal.agreement < 1 and pair_count(len(ties)) - ties.sum() >= goal.pairs_needed(
            len(ties)
        ):
            return
    else:
        reach = graphs.closure(beats)
        ties = np.triu((matrix.mu == 0.5) & ~reach & ~reach.T, 1)
        if not ties.any():
            return
    i, j = np.argwhere(ties)[0]
    margin = 'use sorter "frontier" with a margin' if method.sorter.paper else "set a margin"
    raise GoalError(
        f"{matrix.names[i]} and {matrix.names[j]} are exactly tied, so the run would never end: "
        f"{margin}, or set max_games"
    )


def _run(
    mu: Floats,
    method: Method,
    goal: Goal,
    draw_rate: float | None,
    max_games: int | None,
    seed: int,
    number: int,
) -> _Run:
    k = len(mu)
    rng = np.random.default_rng([seed % 2**64, number])
    # The candidate of a test or a gauntlet stays first.
    fixed = int(method.sorter.has_candidate)
    shuffled = np.concatenate([np.arange(fixed), fixed + rng.permutation(k - fixed)])
    mu = mu[shuffled][:, shuffled]
    per_round = 1 if draw_rate is None else 2
    streams: dict[Pair, bytearray] = {}
    question = Question(
        [str(engine) for engine in shuffled], method, goal, int(rng.integers(2**63))
    )
    budget = math.inf if max_games is None else max_games / per_round
    driver = start_sorter(question, Played(streams), lambda read: budget - read)
    source = RandomResults(mu, draw_rate, int(rng.integers(2**63)))
    play(driver, streams, source, None if max_games is None else int(budget))

    order, finished = driver.order, driver.order is not None
    games = per_round * sum(driver.read.values())
    if order and method.sorter.paper and not method.top_up:
        right = np.triu(mu[np.ix_(order, order)] >= 0.5, 1).sum()
        needed = goal.pairs_needed(k)
        return _Run(games, bool(right < needed), needed / pair_count(k), finished)

    read = cut(streams, driver.read, k)
    conclusion = Conclusion(question, read, driver.choices, finished, driver.certificate)
    if method.sprt and conclusion.sprt:
        h1 = conclusion.sprt.decision == "H1"
        wrong = finished and _misjudged(method.sprt, float(mu[0, 1]), draw_rate, h1)
        return _Run(games, wrong, float(finished), finished, h1)
    summary = conclusion.summary
    settled = summary.settled_pairs / summary.total_pairs
    wrong = has_false_claim(summary, mu, goal)
    return _Run(games, wrong, settled, finished, margin=conclusion.certified_margin)


def has_false_claim(summary: Summary, mu: Floats, goal: Goal) -> bool:
    """Whether any of the bounds, at any margin, fails for the true expected scores."""
    bounds = np.where(summary.within, np.minimum(summary.bounds, goal.margin), summary.bounds)
    return bool((2 * mu - 1 < -np.tanh(bounds * LOGIT_PER_ELO / 2) - 1e-12).any())


def play(
    driver: Driver,
    streams: dict[Pair, bytearray],
    results_source: RandomResults,
    budget: int | None,
) -> None:
    """Feed the sorter until it finishes or has read `budget` rounds. Only rounds read count."""
    limit = MAX_ROUNDS if budget is None else budget
    supplied = sum(map(len, streams.values()))

    def extend(pair: Pair, rounds: int) -> int:
        stream = streams[pair]
        stream += results_source.results(pair, len(stream), len(stream) + rounds)
        return rounds

    while requests := driver.advance():
        missing, helpings = {}, []
        for request in requests:
            length = len(streams.setdefault(request.pair, bytearray()))
            if length < request.upto:
                missing[request.pair] = request.upto - length
                # What is read does not depend on what is there, so generous helpings save time.
                generous = max(request.upto, length + length // 2 + 64)
                helpings.append(min(generous, request.limit or generous) - length)
        if supplied + sum(helpings) <= limit:
            supplied += sum(map(extend, missing, helpings))
            continue
        if budget is None:
            raise GoalError(
                f"a run was still going after {MAX_ROUNDS:,} rounds, as some engines are all but "
                "tied: set max_games, or a margin"
            )
        # Near the budget, take back what is unread and share out the rest evenly.
        read = driver.read
        for pair, stream in streams.items():
            del stream[read.get(pair, 0) :]
        supplied = sum(read.values())
        if supplied == limit:
            return
        share = max(1, (limit - supplied) // len(missing))
        for pair, rounds in missing.items():
            supplied += extend(pair, min(rounds, share, limit - supplied))


def _misjudged(sprt: Sprt, mu: float, draw_rate: float | None, h1: bool) -> bool:
    """Between its two hypotheses a test promises nothing, so neither decision is wrong there."""
    lead = 2 * mu - 1
    low, high = edge(sprt.elo0), edge(sprt.elo1)
    if sprt.model == "normalized":
        deviation = math.sqrt(round_odds(mu, draw_rate) @ (OUTCOMES - lead) ** 2)
        low, high = (e * deviation * LOGIT_PER_ELO / math.sqrt(2) for e in (sprt.elo0, sprt.elo1))
    return lead <= low + 1e-9 if h1 else lead >= high - 1e-9
