"""Where a worker process starts. Memory can run out while the rest of it is being imported."""

import sys

from tourney.runner.workers.memory import watch_uncaught_errors

if __name__ == "__main__":
    watch_uncaught_errors()
    # rsshogi works without numpy, whose import is slow and starts threads.
    sys.modules["numpy"] = None  # type: ignore[assignment]

    from tourney.runner.workers.worker import main

    main()
