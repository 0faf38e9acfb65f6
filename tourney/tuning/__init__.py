"""Tunes an engine's numeric options by playing it against itself."""
