"""Writes a log's games for other programs."""
