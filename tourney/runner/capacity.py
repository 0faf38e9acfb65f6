"""How many games this machine can play at once.

On a clock, an engine that has to wait for a CPU plays worse or loses on time. So there are then no
more games than there are cores for, by what each engine was seen to want while it thinks.
"""

import math
from collections.abc import Iterator, Mapping

import psutil

from tourney import system
from tourney.config.config import Config
from tourney.engines.check.engine_check import CheckResult
from tourney.errors import InputError
from tourney.play.host import max_idle
from tourney.text.phrases import count

_NEARLY_ONE = 0.75  # CPUs, from which an engine is taken to want whole ones

Checks = Mapping[str, CheckResult]  # by name


def cpus_per_game(config: Config, found: Checks) -> int:
    """By the engines' options, or by what they were seen to want if that is more."""
    wanted = _cpus_wanted(config, found)
    each = [max(checked.threads, wanted[name]) for name, checked in found.items()]
    return max(1, math.ceil(_in_one_game(config, each)))


def concurrency(config: Config, found: Checks) -> int:
    cpus, each = len(system.usable_cpus()), cpus_per_game(config, found)
    slots = config.concurrency or _default(config, found)
    if config.affinity and slots * each > cpus:
        raise InputError(f"affinity: {slots} games need {slots * each} CPUs, and there are {cpus}")
    if overload(config, found, slots):
        return max(1, int(system.core_count() / _load_of_a_game(config, found)))
    return slots


def overload(config: Config, found: Checks, slots: int) -> str | None:
    """Why this machine cannot play so many games at once on a clock, if it cannot."""
    cores, load = system.core_count(), _load_of_a_game(config, found)
    on_a_clock = any(spec.limits.timed for spec in config.engines)
    if slots == 1 or not on_a_clock or slots * load <= cores:
        return None
    return (
        f"{slots} games at once would want {slots * load:.3g} CPUs, and with "
        f"{count(cores, 'core')} here the engines would wait for them while their clocks run"
    )


def warnings(config: Config, found: Checks, slots: int) -> Iterator[str]:
    cores, each = system.core_count(), cpus_per_game(config, found)
    asked = config.concurrency or _one_game_a_core(config, found)
    if slots < asked:
        reason = overload(config, found, asked) or _memory_shortage(found, asked)
        if reason:
            yield f"concurrency is lowered from {asked} to {slots}: {reason}"
    if slots * _load_of_a_game(config, found) > cores:
        yield (
            f"concurrency {slots} times {each} threads a game exceeds the {cores} cores here, "
            "so engines will think more slowly"
        )
    shortage = _memory_shortage(found, slots)
    if shortage:
        yield f"{shortage}; lower Hash or the concurrency"


def _one_game_a_core(config: Config, found: Checks) -> int:
    return max(1, system.core_count() // cpus_per_game(config, found))


def _default(config: Config, found: Checks) -> int:
    slots = _one_game_a_core(config, found)
    while slots > 1 and _memory_shortage(found, slots):
        slots -= 1
    return slots


def _load_of_a_game(config: Config, found: Checks) -> float:
    return _in_one_game(config, list(_cpus_wanted(config, found).values()))


def _in_one_game(config: Config, cpus: list[float]) -> float:
    """Engines take turns, unless one of them ponders."""
    thinking = 2 if any(spec.ponder for spec in config.engines) else 1
    return sum(sorted(cpus)[-thinking:])


def _cpus_wanted(config: Config, found: Checks) -> dict[str, float]:
    """An engine that was not measured is like the others of its program, or else always busy."""
    programs = {spec.name: (spec.command, spec.args) for spec in config.engines}
    per_thread: dict[object, float] = {}
    for name, checked in found.items():
        if checked.cpus is not None and name in programs:
            known = per_thread.get(programs[name], 0.0)
            per_thread[programs[name]] = max(known, checked.cpus / checked.threads)
    wanted: dict[str, float] = {}
    for name, checked in found.items():
        cpus = checked.cpus
        if cpus is None:
            cpus = checked.threads * per_thread.get(programs.get(name), 1.0)
        wanted[name] = round(cpus) if cpus >= _NEARLY_ONE else cpus
    return wanted


def _memory_shortage(found: Checks, slots: int) -> str | None:
    # An engine may be alive once in each slot.
    sizes = sorted((checked.memory for checked in found.values()), reverse=True)
    alive = [size for size in sizes for _ in range(slots)][: 2 * slots + max_idle(slots)]
    free = psutil.virtual_memory().available
    if sum(alive) <= free:
        return None
    return (
        f"the engines may need {sum(alive) / 2**30:.1f} GB of memory at concurrency {slots}, "
        f"and {free / 2**30:.1f} GB is free"
    )
