"""Chooses the fair options of new engines while they are checked, so that few start twice.

What is fair depends on the defaults of the whole field, which only handshakes tell. So each engine
is given what is fair among those seen so far, and starts again only if that turns out wrong.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from tourney.admission import fairness
from tourney.admission.fairness import Amounts, FairOptions
from tourney.config.families import merged_options
from tourney.engines.hardware import on_device
from tourney.engines.limits import Limits
from tourney.engines.options import Option
from tourney.engines.spec import EngineSpec
from tourney.engines.starter import EngineStarter


class _Guess(NamedTuple):
    offered: Sequence[Option]
    options: Mapping[str, str]


class FairChoice:
    def __init__(
        self, new: Iterable[EngineSpec], played: Sequence[Amounts], starter: EngineStarter
    ) -> None:
        self._played, self._game = played, starter.conditions.rules.game
        self._device = starter.device
        self._new = set(map(self._key, new))
        self._defaults: list[Amounts] = []  # the distinct ones
        self._guesses: dict[str, _Guess] = {}

    def see(self, spec: EngineSpec, offered: Sequence[Option]) -> None:
        defaults = fairness.default_amounts(spec, offered)
        if defaults not in self._defaults:
            self._defaults.append(defaults)

    def fair(self, spec: EngineSpec, offered: Sequence[Option]) -> FairOptions:
        """Among the engines seen so far."""
        common = fairness.common_amounts(self._played, self._defaults)
        return fairness.fair_options(spec, offered, common, self._game)

    def guess(self, spec: EngineSpec, offered: Sequence[Option]) -> EngineSpec:
        key = self._key(spec)
        if key not in self._new:
            return spec
        self.see(spec, offered)
        fair = self.fair(spec, offered)
        self._guesses[key] = _Guess(offered, fair.options)
        return with_fair(spec, fair)

    def was_wrong(self, spec: EngineSpec) -> bool:
        guess = self._guesses.get(self._key(spec))
        return bool(guess and guess.options != self.fair(spec, guess.offered).options)

    def offer(self, spec: EngineSpec) -> Sequence[Option]:
        """Of an engine for which there was a guess."""
        return self._guesses[self._key(spec)].offered

    def _key(self, spec: EngineSpec) -> str:
        """The same for engines that may be checked in one process, with one guess."""
        spec = on_device(spec, self._device)
        return repr(replace(spec, name="", limits=Limits(), force=False, elsewhere=()))


def with_fair(spec: EngineSpec, fair: FairOptions | None) -> EngineSpec:
    return replace(spec, options=merged_options(fair.options, spec.options)) if fair else spec
