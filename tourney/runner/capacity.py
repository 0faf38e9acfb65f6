"""How many games this machine can play at once."""

from collections.abc import Iterator, Mapping

import psutil

from tourney import system
from tourney.config.config import Config
from tourney.engines.check.engine_check import CheckResult
from tourney.errors import InputError
from tourney.play.host import max_idle


def cpus_per_game(config: Config, found: Mapping[str, CheckResult]) -> int:
    """Engines take turns, unless one of them ponders."""
    threads = sorted(checked.threads for checked in found.values())
    return sum(threads[-2:]) if any(spec.ponder for spec in config.engines) else threads[-1]


def concurrency(config: Config, found: Mapping[str, CheckResult]) -> int:
    cpus, each = len(system.usable_cpus()), cpus_per_game(config, found)
    slots = config.concurrency or max(1, system.core_count() // each)
    if config.affinity and slots * each > cpus:
        raise InputError(f"affinity: {slots} games need {slots * each} CPUs, and there are {cpus}")
    return slots


def warnings(config: Config, found: Mapping[str, CheckResult], slots: int) -> Iterator[str]:
    cpus, each = system.core_count(), cpus_per_game(config, found)
    if slots * each > cpus:
        yield (
            f"concurrency {slots} times {each} threads a game exceeds the {cpus} cores here, "
            "so engines will think more slowly"
        )
    # An engine may be alive once in each slot.
    sizes = sorted((checked.memory for checked in found.values()), reverse=True)
    alive = [size for size in sizes for _ in range(slots)][: 2 * slots + max_idle(slots)]
    if sum(alive) > (free := psutil.virtual_memory().available):
        yield (
            f"the engines may need {sum(alive) / 2**30:.1f} GB of memory at concurrency {slots}, "
            f"and {free / 2**30:.1f} GB is free; lower Hash or the concurrency"
        )
