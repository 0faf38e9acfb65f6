"""The Python API. Import it from `tourney`."""
