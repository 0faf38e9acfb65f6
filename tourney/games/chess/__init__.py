"""Chess: the referee, opening moves, tablebases and PGN."""
