"""The sorters by name, and which goals and settings each one accepts."""

import math
from dataclasses import dataclass

from tourney.errors import GoalError
from tourney.ranking.goal import Goal
from tourney.ranking.sprt import Sprt

PAPER_SORTERS = ("iqs", "pac", "fpru", "mallows-mpr", "plpac-ampr")
SORTERS = ("frontier", *PAPER_SORTERS, "round-robin", "gauntlet", "sprt")
ORACLES = ("merge-sort", "fpru")
SPRT_MODELS = ("normalized", "logistic")

_CERTIFYING = ("frontier", "round-robin", "gauntlet")
_MAX_MARGIN = 1000
# Beyond about 230 normalized Elo the likelihood has several peaks, and the ratio is unreliable.
_MAX_SPRT_ELO = {"normalized": 200, "logistic": 500}


@dataclass(frozen=True)
class Method:
    """A sorter with its settings."""

    name: str
    oracle: str = "merge-sort"
    """How `pac` makes its rough estimate of the order."""
    rounds: int | None = None
    """Makes `round-robin` or `gauntlet` a fixed schedule of this many rounds a pair."""
    sprt: Sprt | None = None


def default_margin(name: str) -> float:
    return 10.0 if name in _CERTIFYING else 0.0


def check(method: Method, k: int, goal: Goal) -> None:
    """Raise GoalError unless the method can pursue the goal on k items."""
    if method.name not in SORTERS:
        raise GoalError(f'sorter "{method.name}" is unknown: choose one of {", ".join(SORTERS)}')
    if k < 2:
        raise GoalError(f"a ranking needs at least two engines, and there are {k}: add more")
    _check_ranges(goal)
    _check_goal(method.name, k, goal)
    _check_settings(method)
    if method.name == "sprt":
        _check_sprt(method.sprt, k)


def _check_ranges(goal: Goal) -> None:
    if not 0 < goal.delta < 1:
        raise GoalError(f"delta must be above 0 and below 1, such as 0.05, not {goal.delta:g}")
    if not 0 <= goal.margin <= _MAX_MARGIN:
        raise GoalError(f"margin must be from 0 to {_MAX_MARGIN} Elo, not {goal.margin:g}")
    if not 0 < goal.agreement <= 1:
        raise GoalError(
            f"agreement is a share above 0 and at most 1, such as 0.8, not {goal.agreement:g}"
        )
    if goal.top is not None and goal.top < 1:
        raise GoalError(f"top must be at least 1, not {goal.top}: remove it to rank every engine")


def _check_goal(name: str, k: int, goal: Goal) -> None:
    partial_top = goal.places(k) < k
    if partial_top and goal.agreement < 1:
        raise GoalError("top and agreement are different goals: remove one of them")
    if name in _CERTIFYING:
        return
    instead = 'or use sorter "frontier"'
    if goal.margin:
        raise GoalError(f'sorter "{name}" knows no margin: set margin to 0, {instead}')
    if partial_top:
        raise GoalError(f'top does not apply to sorter "{name}": remove top, {instead}')
    if goal.agreement < 1 and name != "iqs":
        raise GoalError(
            f'agreement does not apply to sorter "{name}": remove agreement, {instead} or "iqs"'
        )


def _check_settings(method: Method) -> None:
    name = method.name
    if method.oracle not in ORACLES:
        raise GoalError(f'oracle "{method.oracle}" is unknown: choose {" or ".join(ORACLES)}')
    if method.oracle != "merge-sort" and name != "pac":
        raise GoalError(f'oracle does not apply to sorter "{name}": remove it, or use sorter "pac"')
    if method.rounds is None:
        if name == "gauntlet":
            raise GoalError('sorter "gauntlet" needs rounds: set it to the rounds for each pair')
    elif name not in ("round-robin", "gauntlet"):
        raise GoalError(
            f'rounds does not apply to sorter "{name}", which stops by itself: remove rounds, '
            'or use sorter "round-robin" or "gauntlet"'
        )
    elif method.rounds < 1:
        raise GoalError(f"rounds must be at least 1, not {method.rounds}")
    if method.sprt is not None and name != "sprt":
        raise GoalError(
            f'elo0, elo1, alpha and beta do not apply to sorter "{name}": remove them, '
            'or use sorter "sprt"'
        )


def _check_sprt(sprt: Sprt | None, k: int) -> None:
    if k != 2:
        raise GoalError(
            f'sorter "sprt" tests exactly two engines, and there are {k}: keep the candidate '
            'and its baseline, or use sorter "frontier"'
        )
    if sprt is None:
        raise GoalError('sorter "sprt" needs elo0 and elo1: set them, for example to 0 and 5')
    if sprt.model not in SPRT_MODELS:
        raise GoalError(f'model "{sprt.model}" is unknown: choose {" or ".join(SPRT_MODELS)}')
    most = _MAX_SPRT_ELO[sprt.model]
    for key, elo in (("elo0", sprt.elo0), ("elo1", sprt.elo1)):
        if not math.isfinite(elo) or abs(elo) > most:
            raise GoalError(f"{key} must be within ±{most} {sprt.model} Elo, not {elo:g}")
    if sprt.elo0 >= sprt.elo1:
        raise GoalError(f"elo0 ({sprt.elo0:g}) must be below elo1 ({sprt.elo1:g})")
    for key, rate in (("alpha", sprt.alpha), ("beta", sprt.beta)):
        if not 0 < rate < 0.5:
            raise GoalError(f"{key} must be above 0 and below 0.5, such as 0.05, not {rate:g}")
