"""Ranks chess and shogi engines."""
