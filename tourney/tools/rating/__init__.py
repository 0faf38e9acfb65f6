"""The parts of `rate`: finding the games, counting them, and renaming players."""
