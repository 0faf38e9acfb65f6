"""What a config says of a machine: how many engines it may hold, and on which devices."""

import re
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

    def from_slot(self, slot: int) -> "Hardware":
        """For slots that are numbered from 0 again, and come after so many others."""
        turn = slot % max(1, len(self.devices))
        return replace(self, devices=self.devices[turn:] + self.devices[:turn])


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
