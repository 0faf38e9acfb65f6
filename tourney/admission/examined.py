"""Lets several logs admit an engine that is started and checked only once."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from tourney.admission import examiner
from tourney.admission.examination import Examination
from tourney.engines.check.engine_check import ChooseOptions
from tourney.engines.spec import EngineSpec
from tourney.engines.starter import EngineStarter
from tourney.errors import StartError
from tourney.events import Emit


class Examined:
    """Remembers the answers of `examiner`. It sees no file change, so it serves one moment."""

    def __init__(self) -> None:
        self._found: dict[str, Examination | StartError] = {}
        self._signs_again: dict[str, bool] = {}

    async def examine(
        self,
        specs: Sequence[EngineSpec],
        starter: EngineStarter,
        emit: Emit,
        in_full: Collection[str],
        choose_options: ChooseOptions | None,
    ) -> dict[str, Examination | StartError]:
        """An answer may be for options that were chosen in another field. It says which."""
        keys = {spec.name: _key(spec, starter, choose_options is None) for spec in specs}
        new = []
        for spec in specs:
            known = self._found.get(keys[spec.name])
            if known is None:
                new.append(spec)
            elif choose_options and isinstance(known, Examination):
                choose_options(spec, known.check.options)  # the others' options depend on its offer
        named = [spec.name for spec in new if spec.name in in_full]
        found = await examiner.examine(new, starter, emit, named, choose_options)
        self._found |= {keys[name]: answer for name, answer in found.items()}
        return {name: self._found[key] for name, key in keys.items()}

    async def signing_again(
        self, engines: Sequence[tuple[EngineSpec, Examination]], starter: EngineStarter, times: int
    ) -> set[str]:
        keys = {spec.name: _key(spec, starter, times) for spec, _ in engines}
        new = [(spec, found) for spec, found in engines if keys[spec.name] not in self._signs_again]
        names = await examiner.signing_again(new, starter, times)
        self._signs_again |= {keys[spec.name]: spec.name in names for spec, _ in new}
        return {name for name, key in keys.items() if self._signs_again[key]}


def _key(spec: EngineSpec, starter: EngineStarter, question: object) -> str:
    return repr((replace(spec, name=""), starter.conditions, question))
