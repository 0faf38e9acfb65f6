"""The `tourney` command."""

import gc
import os
import sys


def main() -> None:
    gc.set_threshold(20_000)  # with Python's 700, collecting is a tenth of the start-up
    try:
        _import_numpy_with_one_thread()
        from tourney.cli.app import invoke
    except KeyboardInterrupt:
        sys.exit(130)
    status = invoke(sys.argv[1:])
    gc.freeze()  # spares a last collection of everything
    sys.exit(status)


def _import_numpy_with_one_thread() -> None:
    """Its idle threads would spin on the engines' cores. Engines must not inherit the setting."""
    name = "OPENBLAS_NUM_THREADS"
    if name not in os.environ:
        os.environ[name] = "1"
        import numpy  # noqa: F401

        del os.environ[name]
