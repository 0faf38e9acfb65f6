"""Looking at processes, and starting Python ones."""

import contextlib
import os
import sys
from pathlib import Path

import psutil

_BOOTSTRAP = (
    "import os, runpy, sys; sys.path[:] = sys.argv.pop(1).split(os.pathsep); "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__')"
)


def python_command(module: str, *args: str) -> list[str]:
    """Runs one of our modules, found as this process finds it, and never the caller's script."""
    path = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)  # noqa: PTH100
    return [sys.executable, "-P", "-c", _BOOTSTRAP, path, module, *args]


def family(pid: int) -> list[psutil.Process]:
    """A process and its descendants; none if it has gone."""
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def has_written(process: psutil.Process) -> bool:
    """False on macOS, which does not say."""
    try:
        return hasattr(process, "io_counters") and process.io_counters().write_count > 0
    except (psutil.Error, OSError):
        return False


def files_being_written() -> set[Path]:
    """Those that any process has open for writing. Only Linux says which they are."""
    files: set[Path] = set()
    for process in psutil.process_iter() if psutil.LINUX else ():
        with contextlib.suppress(psutil.Error, OSError, KeyError):
            files.update(Path(file.path) for file in process.open_files() if file.mode != "r")
    return files
