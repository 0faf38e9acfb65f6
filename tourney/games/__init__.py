"""The rules of each game, and the formats of its records."""
