"""Everything that differs between Linux, macOS and Windows.

`posix` and `windows` define the same names, and this package exports those of the system in use.
"""

import signal
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

from tourney.system import control_groups, cpus, direct_reading, links, processes

if sys.platform == "win32":
    from tourney.system import windows as _native
else:
    from tourney.system import posix as _native

T = TypeVar("T")

GAMES_FOLDERS = ("/usr/games", "/usr/local/games")  # Debian's engines are not on root's PATH
STOP_SIGNALS = tuple(
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
)
CAN_PIN = cpus.CAN_PIN
core_count = cpus.core_count
cpus_by_preference = cpus.cpus_by_preference
one_blas_thread = cpus.one_blas_thread
pin = cpus.pin
usable_cpus = cpus.usable_cpus
memory = control_groups.memory
Wait = direct_reading.Wait
waiting_directly = direct_reading.waiting_directly
link_or_copy = links.link_or_copy
CAN_COUNT_RUNNABLE = processes.CAN_COUNT_RUNNABLE
cpu_seconds = processes.cpu_seconds
process_tree = processes.process_tree
files_being_written = processes.files_being_written
has_written = processes.has_written
python_command = processes.python_command
runnable_threads = processes.runnable_threads
uses_gpu = processes.uses_gpu

MAX_POOL_PROCESSES = _native.MAX_POOL_PROCESSES
OWN_GROUP = _native.OWN_GROUP
ProcessGroups = _native.ProcessGroups
allow_many_files = _native.allow_many_files
catch_console_close = _native.catch_console_close
inherited_pipe = _native.inherited_pipe
interrupts_blocked = _native.interrupts_blocked
is_locked = _native.is_locked
is_program = _native.is_program
lock_folder = _native.lock_folder
lower_priority = _native.lower_priority
new_event_loop = _native.new_event_loop
open_for_appending = _native.open_for_appending
open_pipe = _native.open_pipe
prepare_streams = _native.prepare_streams
program_names = _native.program_names
shell_command = _native.shell_command
shell_word = _native.shell_word
timer_step = _native.timer_step


def run(main: Coroutine[Any, Any, T], /) -> T:
    """Like `asyncio.run`, on an event loop that can read an engine's pipes."""
    import asyncio  # only commands that play pay for this slow import

    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        return runner.run(main)
