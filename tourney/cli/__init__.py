"""The `tourney` command."""

import gc
import sys


def main() -> None:
    gc.set_threshold(20_000)  # with Python's 700, collecting is a tenth of the start-up
    try:
        from tourney import system

        system.one_blas_thread()
        from tourney.cli.app import invoke
    except KeyboardInterrupt:
        sys.exit(130)
    status = invoke(sys.argv[1:])
    gc.freeze()  # spares a last collection of everything
    sys.exit(status)
