"""Run a sorter over streams of results. They do no I/O and never block."""
