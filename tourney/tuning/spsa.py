"""Simultaneous perturbation stochastic approximation (SPSA), on fishtest's schedule.

In round k of N, every option is moved up or down by c, at random, for one side, and the opposite
way for the other side. The values then move toward the side that won, by (wins - losses) * a / c:

    c = step * (N / k) ** 0.101
    a = rate * step ** 2 * ((A + N) / (A + k)) ** 0.602,  where A = N / 10

So `step` and `rate` are what fishtest and OpenBench call c_end and r_end. A round's move depends
only on its number and its result. So rounds may be played at once, and replayed from a log.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import TYPE_CHECKING

from tourney.openings.seeded_random import SeededRandom

if TYPE_CHECKING:  # the views import this, and `rate` starts faster without pydantic
    from tourney.log.session import LoggedTunedOption, LoggedTuning

Values = dict[str, float]  # by option

_ALPHA, _GAMMA = 0.602, 0.101
_STABILITY = 0.1  # A, as a share of the rounds
_FINE = 1 << 30


def default_rate(rounds: int, options: int) -> float:
    """Fishtest's 0.002 suits tens of thousands of rounds. Fewer rounds need larger moves.

    Each option adds noise to all the others, so more options need smaller moves.
    """
    return float(f"{min(0.25, 5 / (rounds**3 * options) ** 0.25):.2g}")


def rounds_for(rate: float, options: int) -> float:
    """Those for which this is the default rate."""
    return math.pow(5 / rate, 4 / 3) / math.pow(options, 1 / 3)


def starting_values(tuning: LoggedTuning) -> Values:
    return {name: option.start for name, option in tuning.options.items()}


def rounded(tuning: LoggedTuning, values: Mapping[str, float]) -> Values:
    """The values as they are given to the engine once tuning is over."""
    return {
        name: round(values[name]) if option.whole else _trimmed(values[name], option)
        for name, option in tuning.options.items()
    }


class Spsa:
    def __init__(self, tuning: LoggedTuning, seed: int) -> None:
        self._tuning, self._seed = tuning, seed

    def sides(self, values: Mapping[str, float], number: int) -> tuple[Values, Values]:
        """What the plus side and the minus side play with in a round, counted from 0."""
        reach, dice = self._reach(number), SeededRandom("rounding", self._seed, number)
        plus, minus = {}, {}
        for name, option, sign in self._directions(number):
            shift, chance = sign * reach * option.step, dice.below(_FINE) / _FINE
            plus[name] = _playable(values[name] + shift, option, chance)
            minus[name] = _playable(values[name] - shift, option, chance)
        return plus, minus

    def moved(self, values: Mapping[str, float], number: int, lead: float) -> Values:
        """The values after a round in which the plus side had `lead` more wins than losses."""
        tuning = self._tuning
        stability = _STABILITY * tuning.rounds
        decay = ((stability + tuning.rounds) / (stability + self._k(number))) ** _ALPHA
        moved = {}
        for name, option, sign in self._directions(number):
            steps = lead * (option.rate or tuning.rate) * decay / self._reach(number)
            moved[name] = _clipped(values[name] + sign * steps * option.step, option)
        return moved

    def _k(self, number: int) -> int:
        return min(number + 1, self._tuning.rounds)

    def _reach(self, number: int) -> float:
        """c, in steps."""
        return math.pow(self._tuning.rounds / self._k(number), _GAMMA)

    def _directions(self, number: int) -> Iterator[tuple[str, LoggedTunedOption, int]]:
        """Each option, with 1 if the plus side has it raised, or else -1."""
        dice = SeededRandom("signs", self._seed, number)
        for name, option in self._tuning.options.items():
            yield name, option, 2 * dice.below(2) - 1


def _clipped(value: float, option: LoggedTunedOption) -> float:
    return min(max(value, option.min), option.max)


def _playable(value: float, option: LoggedTunedOption, chance: float) -> float:
    """A whole number is rounded up with a probability equal to its fraction, which has no bias."""
    value = _clipped(value, option)
    return math.floor(value + chance) if option.whole else _trimmed(value, option)


def _trimmed(value: float, option: LoggedTunedOption) -> float:
    """Without the digits that are worth less than a hundredth of a step."""
    return _clipped(round(value, 2 - math.floor(math.log10(option.step))), option)


def as_text(value: float) -> str:
    """As an engine is sent it: with no exponent, and a whole number with no point."""
    return f"{Decimal(repr(value + 0)).normalize():f}"
