"""The `tourney` command."""

import os
import sys


def main() -> None:
    try:
        _import_numpy_with_one_thread()
        from tourney.cli.app import invoke
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(invoke(sys.argv[1:]))


def _import_numpy_with_one_thread() -> None:
    """Its idle threads would spin on the engines' cores. Engines must not inherit the setting."""
    name = "OPENBLAS_NUM_THREADS"
    if name not in os.environ:
        os.environ[name] = "1"
        import numpy  # noqa: F401

        del os.environ[name]
