"""Where a worker process starts. Memory can run out while the rest of it is being imported."""

from tourney.runner.workers.memory import watch_uncaught_errors

if __name__ == "__main__":
    watch_uncaught_errors()

    from tourney.runner.workers.worker import main

    main()
