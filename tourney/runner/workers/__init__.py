"""Plays games in worker processes, so that the process that runs the tournament sees no ply."""
