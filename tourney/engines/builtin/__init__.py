"""A small engine that plays chess over UCI and shogi over USI, for trying tourney out."""
