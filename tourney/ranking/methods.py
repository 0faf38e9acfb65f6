"""The table of sorters, and which goals and settings each one accepts.

The range of each single setting is in config/schema.py. This checks how settings go together.
"""

from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from tourney.errors import GoalError
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.sorters.comparisons import Comparisons
from tourney.ranking.sorters.fpru import fpru
from tourney.ranking.sorters.iqs import iqs
from tourney.ranking.sorters.mallows_mpr import mallows_mpr
from tourney.ranking.sorters.pac import pac
from tourney.ranking.sorters.plpac_ampr import plpac_ampr
from tourney.ranking.sprt import Sprt

ORACLES = ("merge-sort", "fpru")
SPRT_KEYS = ("elo0", "elo1", "alpha", "beta", "model")

# Beyond about 230 normalized Elo the likelihood has several peaks, and the ratio is unreliable.
_MAX_SPRT_ELO = {"normalized": 200, "logistic": 500}
_ALL_GOALS = ("margin", "top", "agreement", "assume", "precision")


@dataclass(frozen=True)
class Method:
    """A sorter with its settings."""

    name: str
    oracle: str = "merge-sort"
    """How `pac` makes its rough estimate of the order."""
    rounds: int | None = None
    """Makes `round-robin` or `gauntlet` a fixed schedule of this many rounds a pair."""
    sprt: Sprt | None = None
    top_up: bool = True
    """A paper's sorter is followed by `frontier`, until the certificate meets the goal."""

    @property
    def sorter(self) -> "Sorter":
        if self.name not in SORTERS:
            raise GoalError(f'sorter "{self.name}" is unknown: choose one of {", ".join(SORTERS)}')
        return SORTERS[self.name]

    def scheduled(self, k: int, played: Mapping[Pair, int]) -> int | None:
        """The games left of a fixed schedule, given each pair's rounds so far."""
        if not (self.rounds and self.sorter.pairs):
            return None
        return 2 * sum(max(0, self.rounds - played.get(pair, 0)) for pair in self.sorter.pairs(k))


@dataclass(frozen=True)
class Sorter:
    goals: tuple[str, ...] = ()
    """The settings of the goal that it can pursue."""
    keys: tuple[str, ...] = ()
    """The settings of its own."""
    paper: Callable[[Comparisons, int, Goal, Method], Coroutine[Any, Any, list[int]]] | None = None
    """A published algorithm."""
    pairs: Callable[[int], list[Pair]] | None = None
    """The pairs of k engines that it plays evenly, whatever the results."""
    has_candidate: bool = False
    """It tests the first engine against the rest."""
    adaptive: bool = False
    """It is `frontier`, which the forecasts describe."""
    is_test: bool = False
    """It is the SPRT."""


SORTERS = {
    "frontier": Sorter(_ALL_GOALS, adaptive=True),
    "iqs": Sorter(("agreement",), paper=lambda c, k, goal, _: iqs(c, k, goal)),
    "pac": Sorter(keys=("oracle",), paper=lambda c, k, goal, m: pac(c, k, goal.delta, m.oracle)),
    "fpru": Sorter(paper=lambda c, k, goal, _: fpru(c, k, goal.delta)),
    "mallows-mpr": Sorter(paper=lambda c, k, goal, _: mallows_mpr(c, k, goal.delta)),
    "plpac-ampr": Sorter(paper=lambda c, k, goal, _: plpac_ampr(c, k, goal.delta, c.seed)),
    "round-robin": Sorter(_ALL_GOALS, ("rounds",), pairs=lambda k: list(combinations(range(k), 2))),
    "gauntlet": Sorter(
        _ALL_GOALS, ("rounds",), pairs=lambda k: [(0, j) for j in range(1, k)], has_candidate=True
    ),
    "sprt": Sorter(keys=SPRT_KEYS, has_candidate=True, is_test=True),
}


def default_margin(name: str) -> float:
    return 10.0 if "margin" in Method(name).sorter.goals else 0.0


def check(method: Method, k: int, goal: Goal) -> None:
    """Raise GoalError unless the method can pursue the goal on k engines."""
    sorter = method.sorter
    if k < 2:
        raise GoalError(f"a ranking needs at least two engines, and there are {k}: add more")
    _check_goal(method, k, goal)
    _check_settings(method)
    if sorter.is_test:
        _check_sprt(method.sprt, k)


def _accepting(key: str) -> str:
    names = (name for name, sorter in SORTERS.items() if key in sorter.goals + sorter.keys)
    return " or ".join(f'"{name}"' for name in names)


def _check_goal(method: Method, k: int, goal: Goal) -> None:
    name, goals = method.name, method.sorter.goals
    chosen = {
        "top": goal.places(k) < k,
        "agreement": goal.agreement < 1,
        "precision": goal.precision is not None,
    }
    rivals = [key for key, given in chosen.items() if given]
    if len(rivals) > 1:
        raise GoalError(f"{rivals[0]} and {rivals[1]} are different goals: remove one of them")
    if goal.margin and "margin" not in goals:
        raise GoalError(
            f'sorter "{name}" knows no margin: set margin to 0, or use sorter "frontier"'
        )
    for key, given in (chosen | {"assume": goal.pools}).items():
        if given and key not in goals:
            raise GoalError(
                f'{key} does not apply to sorter "{name}": remove {key}, or use sorter "frontier"'
            )


def _check_settings(method: Method) -> None:
    name, sorter = method.name, method.sorter
    if method.oracle not in ORACLES:
        raise GoalError(f'oracle "{method.oracle}" is unknown: choose {" or ".join(ORACLES)}')
    given = {
        "oracle": method.oracle != ORACLES[0],
        "rounds": method.rounds is not None,
        "elo0": method.sprt is not None,
    }
    for key in given:
        if given[key] and key not in sorter.keys:
            raise GoalError(
                f'{key} does not apply to sorter "{name}": remove {key}, '
                f"or use sorter {_accepting(key)}"
            )
    if sorter.pairs and sorter.has_candidate and not method.rounds:
        raise GoalError(f'sorter "{name}" needs rounds: set it to the rounds for each pair')


def _check_sprt(sprt: Sprt | None, k: int) -> None:
    if k != 2:
        raise GoalError(
            f'sorter "sprt" tests exactly two engines, and there are {k}: keep the candidate '
            'and its baseline, or use sorter "frontier"'
        )
    if sprt is None:
        raise GoalError('sorter "sprt" needs elo0 and elo1: set them, for example to 0 and 5')
    most = _MAX_SPRT_ELO[sprt.model]
    for key, elo in (("elo0", sprt.elo0), ("elo1", sprt.elo1)):
        if not abs(elo) <= most:
            raise GoalError(f"{key} must be within ±{most} {sprt.model} Elo, not {elo:g}")
    if sprt.elo0 >= sprt.elo1:
        raise GoalError(f"elo0 ({sprt.elo0:g}) must be below elo1 ({sprt.elo1:g})")
    for key, rate in (("alpha", sprt.alpha), ("beta", sprt.beta)):
        if not 0 < rate < 0.5:
            raise GoalError(f"{key} must be above 0 and below 0.5, such as 0.05, not {rate:g}")
