"""How many games this machine can play at once.

On a clock, an engine that has to wait for a CPU plays worse or loses on time. So there are then no
more games than there are cores for, by what each engine was seen to want while it thinks.
"""

import math
from collections.abc import Iterator

from tourney import system
from tourney.config.config import Config
from tourney.errors import InputError
from tourney.runner.field import Field
from tourney.text.phrases import count

_NEARLY_ONE = 0.75  # CPUs, from which an engine is taken to want whole ones


def cpus_per_game(field: Field) -> int:
    """By the engines' options, or by what they were seen to want if that is more."""
    threads = _in_one_game(field, [engine.check.threads for engine in field.engines])
    return math.ceil(max(threads, _load_of_a_game(field)))


def concurrency(config: Config, field: Field) -> int:
    """The config's, or a default that fits the machine, within `max_loaded`.

    `carried` may be lower.
    """
    slots = config.hardware.most_slots(config.concurrency or _default(config, field)[0])
    cpus, each = len(system.usable_cpus()), cpus_per_game(field)
    if config.affinity and slots * each > cpus:
        raise InputError(f"affinity: {slots} games need {slots * each} CPUs, and there are {cpus}")
    return slots


def carried(field: Field, asked: int) -> int:
    """How many of the games that were asked for can be played at once without harm."""
    cores, load = system.core_count(), _load_of_a_game(field)
    on_a_clock = any(engine.spec.limits.timed for engine in field.engines)
    return max(1, int(cores / load)) if on_a_clock and asked * load > cores else asked


def lowering(field: Field, asked: int) -> Iterator[str]:
    """A warning, if fewer games are `carried`."""
    slots, wanted = carried(field, asked), asked * _load_of_a_game(field)
    if slots < asked:
        yield (
            f"concurrency is lowered from {asked} to {slots}: the engines would want "
            f"{math.ceil(wanted):,} CPUs, and with {count(system.core_count(), 'core')} here "
            "they would wait while their clocks run"
        )


def warnings(config: Config, field: Field, asked: int) -> Iterator[str]:
    cores, wanted = system.core_count(), config.concurrency
    if not wanted:
        usual, (wanted, reason) = _one_game_a_core(field), _default(config, field)
        if reason:
            yield f"concurrency is lowered from {usual} to {wanted}: {reason}"
    if config.hardware.most_slots(wanted) < wanted:
        yield (
            f"concurrency is lowered from {wanted} to {config.hardware.most_slots(wanted)}: "
            f"max_loaded is {config.hardware.max_loaded}, and each game needs two engines"
        )
    yield from lowering(field, asked)
    slots = carried(field, asked)
    if slots * _load_of_a_game(field) > cores:
        yield (
            f"concurrency {slots} times {cpus_per_game(field)} threads a game exceeds the "
            f"{cores} cores here, so engines will think more slowly"
        )
    shortage = _memory_shortage(field, slots)
    if shortage:
        yield f"{shortage}; lower Hash or the concurrency"


def _default(config: Config, field: Field) -> tuple[int, str | None]:
    """And why it is less than one game a core, if it is."""
    slots, reason = _one_game_a_core(field), None
    devices = max(1, len(config.hardware.devices))
    on_gpu = any(engine.check.footprint.on_gpu for engine in field.engines)
    if on_gpu and not config.hardware.max_loaded and devices < slots:
        slots = devices
        reason = "engines use a GPU, whose free memory is not known. Set max_loaded to play more"
    shortage = _memory_shortage(field, slots)
    while slots > 1 and _memory_shortage(field, slots):
        slots, reason = slots - 1, shortage
    return slots, reason


def _one_game_a_core(field: Field) -> int:
    return max(1, system.core_count() // cpus_per_game(field))


def _in_one_game(field: Field, cpus: list[float]) -> float:
    """Engines take turns, unless one of them ponders."""
    thinking = 2 if any(engine.spec.ponder for engine in field.engines) else 1
    return sum(sorted(cpus)[-thinking:])


def _load_of_a_game(field: Field) -> float:
    """In CPUs. An engine that was not measured is like those of its program, or always busy."""
    per_thread: dict[str, float] = {}
    for engine in field.engines:
        if engine.check.cpus is not None:
            share, program = engine.check.cpus / engine.check.threads, engine.listed.command
            per_thread[program] = max(share, per_thread.get(program, 0))
    wanted = []
    for engine in field.engines:
        cpus = engine.check.cpus
        if cpus is None:
            share = per_thread.get(engine.listed.command, 1) if engine.spec.limits.timed else 1
            cpus = engine.check.threads * share
        wanted.append(round(cpus) if cpus >= _NEARLY_ONE else cpus)
    return _in_one_game(field, wanted)


def _memory_shortage(field: Field, slots: int) -> str | None:
    """Of the engines that play at once. Idle ones are kept only while there is room."""
    sizes = sorted(engine.check.footprint.memory for engine in field.engines)
    alive, free = sizes[-2:] * slots, system.memory().available
    if sum(alive) <= free:
        return None
    return (
        f"the engines may need {sum(alive) / 2**30:.1f} GB of memory at concurrency {slots}, "
        f"and {free / 2**30:.1f} GB is free"
    )
