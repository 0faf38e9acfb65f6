"""The config, the journal, the scheduler, executors and standings."""
