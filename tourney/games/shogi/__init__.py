"""Shogi: the referee, opening moves, KIF and CSA."""
