"""What a config says of a machine: how many engines it may hold, and on which devices."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tourney.engines.spec import EngineSpec

_DEVICE = re.compile(r"\{device\}", re.IGNORECASE)


@dataclass(frozen=True)
class Hardware:
    max_loaded: int | None = None  # engine processes alive at once
    devices: tuple[str, ...] = ()  # dealt to the slots in turn

    def device(self, slot: int = 0) -> str | None:
        return self.devices[slot % len(self.devices)] if self.devices else None

    def most_slots(self, asked: int) -> int:
        """Each needs two engines."""
        return min(asked, self.max_loaded // 2) if self.max_loaded else asked

    def most_loaded(self, own: range, slots: int) -> int | None:
        """The part of `max_loaded` that some of so many slots have."""
        most = self.max_loaded
        return most and most * own.stop // slots - most * own.start // slots

    def devices_beside(self, taken: Sequence[str], slots: int) -> tuple[str, ...]:
        """One for each of so many more slots, where others on the machine have those `taken`."""
        free = list(self.devices) * (len(taken) + slots)
        for device in taken:
            free.remove(device)
        return tuple(free[:slots])


def uses_device(spec: EngineSpec) -> bool:
    return any(map(_DEVICE.search, (*spec.args, *spec.env.values(), *spec.options.values())))


def on_device(spec: EngineSpec, device: str | None) -> EngineSpec:
    if device is None:
        return spec

    def fill(text: str) -> str:
        return _DEVICE.sub(lambda _: device, text)

    return replace(
        spec,
        args=tuple(map(fill, spec.args)),
        env={name: fill(value) for name, value in spec.env.items()},
        options={name: fill(value) for name, value in spec.options.items()},
    )
