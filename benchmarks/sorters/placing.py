"""The table of the games that placing a newcomer takes, and of how often its interval holds."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from typing import NamedTuple

import numpy as np

from benchmarks.sorters.bench import SEED, Bench, Rows
from tourney.ranking.arrays import Floats
from tourney.ranking.assumptions import certify, start_sorter
from tourney.ranking.games_needed import forecast
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.methods import Method
from tourney.ranking.played import Played
from tourney.ranking.rating_list import Games, RatingList
from tourney.ranking.ratings import LOGIT_PER_ELO, Z95
from tourney.ranking.settings import Question
from tourney.ranking.sorters.placing import Placing
from tourney.simulation.matrix import from_elo
from tourney.simulation.parallel import spread
from tourney.simulation.random_results import RandomResults
from tourney.simulation.simulator import play

HEADINGS = ["", "runs", "games", "most", "ratio", "if known", "its share", "opponents", "holds"]
LADDER = tuple(range(0, 600, 20))
UNEVEN = tuple(np.random.default_rng(1).normal(0, 250, 80).round().tolist())
EVERY_OTHER = tuple(range(1, 30, 2))


@dataclass(frozen=True)
class Case:
    newcomer: tuple[float, float]  # its Elo is drawn evenly from this range
    runs: int = 50
    players: tuple[float, ...] = LADDER
    installed: tuple[int, ...] = EVERY_OTHER
    old_games: int = 30_000
    reach: float = np.inf  # only players within so many Elo have met
    draw_rate: float = 0.0
    first_move: float = 0.0  # in Elo, in the old games
    fixed: tuple[int, ...] = ()
    precision: float = 20


CASES = {
    "30 players, every other installed: mid-list": Case((250, 350), 300),
    "the same: anywhere on it": Case((0, 580)),
    "the same: 100 to 200 above it": Case((680, 780), 300),
    "the same: 100 to 200 below it": Case((-200, -100), 300),
    "the middle 15 installed: mid-list": Case((250, 350), installed=tuple(range(8, 23))),
    "80 uneven players, 10 installed, 60% draws, first move": Case(
        (-200, 200),
        players=UNEVEN,
        installed=tuple(range(10)),
        old_games=20_000,
        reach=200,
        draw_rate=0.6,
        first_move=35,
        precision=15,
    ),
    "the first list with 70% draws, ±50": Case((0, 580), 300, draw_rate=0.7, precision=50),
    "30 players with 600 old games, 2 fixed, ±50": Case(
        (100, 500), 200, old_games=600, draw_rate=0.3, fixed=(4, 25), precision=50
    ),
}


class Run(NamedTuple):
    games: int
    foreseen: float  # the games of a plan that knows the newcomer's rating from the start
    share: float  # of the games, that the newcomer played
    opponents: int  # with a twentieth of its games or more
    most: float  # the share of its games that its commonest opponent had
    holds: bool
    is_met: bool


def placing(bench: Bench) -> Rows:
    """The ratio is to the games that an exactly equal, exactly known opponent would take."""
    yield HEADINGS
    for name, case in CASES.items():
        runs = spread(partial(place, case), bench.runs(case.runs), None, None)
        games, foreseen, share, opponents, most, holds, is_met = np.array(runs, dtype=float).T
        ideal = 4 * (1 - case.draw_rate) * (Z95 / LOGIT_PER_ELO / case.precision) ** 2
        gave_up = f"; {1 - is_met.mean():.0%} gave up" if not is_met.all() else ""
        yield [
            name,
            str(len(runs)),
            f"{games.mean():,.0f}{gave_up}",
            f"{games.max():,.0f}",
            f"{games.mean() / ideal:.2f}",
            f"{foreseen.mean() / ideal:.2f}",
            f"{share.mean():.1%}",
            f"{opponents.mean():.1f} (top {most.mean():.0%})",
            f"{holds.mean():.1%}",
        ]


def place(case: Case, number: int) -> Run:
    """With old games of its own. The newcomer is engine 0."""
    rng = np.random.default_rng([SEED, number])
    order = [*case.installed, *(i for i in range(len(case.players)) if i not in case.installed)]
    elo = np.array([rng.uniform(*case.newcomer), *(case.players[i] for i in order)])
    k, fixed = 1 + len(case.installed), {1 + order.index(i): case.players[i] for i in case.fixed}
    games = old_games(case, elo, rng)
    rating_list = RatingList(k, len(elo), games, {}, fixed, bool(case.first_move), (0,))
    goal, goal_on_list = Goal(precision=case.precision), Placing(case.precision, rating_list, (0,))
    question = Question(
        list(map(str, range(k))),
        Method("frontier"),
        goal,
        placing=goal_on_list,
    )
    streams: dict[Pair, bytearray] = {}
    driver = start_sorter(question, Played(streams))
    source = RandomResults(from_elo(elo[:k].tolist()).mu, case.draw_rate, int(rng.integers(2**63)))
    play(driver, streams, source, None)

    fit = rating_list.estimates_after(driver.certificate.counts())
    truth = elo[0] - (0 if fixed else elo[list(rating_list.reference)].mean())
    rounds = Counter(driver.read)
    own = np.array([rounds[0, j] for j in range(1, k)])
    shares = own / max(1, own.sum())
    draws = rating_list.draw_rate
    return Run(
        2 * rounds.total(),
        forecast(
            certify(k, goal), placing=goal_on_list, elo=elo[:k].tolist(), draw_rate=draws
        ).games,
        own.sum() / max(1, rounds.total()),
        int((shares >= 0.05).sum()),
        shares.max(),
        abs(fit.elo[0] - truth) <= fit.error[0],
        fit.error[0] <= case.precision,
    )


def old_games(case: Case, elo: Floats, rng: np.random.Generator) -> Games:
    """Between all but the newcomer, in pairings drawn at random."""
    pairs = [
        (i, j) for i, j in permutations(range(1, len(elo)), 2) if abs(elo[i] - elo[j]) < case.reach
    ]
    first, second = np.array(pairs).T
    score = 1 / (1 + np.exp((elo[second] - elo[first] - case.first_move) * LOGIT_PER_ELO))
    draw = case.draw_rate * 2 * np.minimum(score, 1 - score)
    odds = np.column_stack([score - draw / 2, draw, 1 - score - draw / 2])
    counts = rng.multinomial(rng.multinomial(case.old_games, [1 / len(pairs)] * len(pairs)), odds)
    return {
        pair: tuple(each) for pair, each in zip(pairs, counts.tolist(), strict=True) if any(each)
    }
