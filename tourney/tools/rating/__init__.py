"""The parts of `rate`: finding the games, counting them, and leaving out copies."""
