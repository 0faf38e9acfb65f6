"""Shogi, as the registry knows it."""

from tourney.games.registry import GameType, TrialPositions, positions_after
from tourney.games.rules import Opening
from tourney.games.shogi.opening_builder import read_entry
from tourney.games.shogi.referee import START, ShogiReferee

_OPENING = "7g7f 8c8d 2g2f 3c3d 6i7h 4a3b 2f2e 8d8e"
_MIDDLE_GAME = "ln1gk2nl/1r1s1sg2/p1pppp1pp/1p4p2/9/P1P1P2PP/1P1P1PP2/L1G2S1R1/1NS1KG1NL w Bb 1"
# Fairy-Stockfish 11.1 scores each position that is taken from this game within a pawn of level.
_LEVEL_GAME = """
    B*5d 4i5h 5d7f 4g4f 4b3c 1f1e 3b2b B*5e 9c9d 7i8h 5a4b 5e7g 7f5d 4h4g 6c6d 5i6i 6a7a 2f2e
    7c7d 5f5e 5d7f 6g6f 5c5d 7g8f 6b6c 8h7g 7f8e 5e5d P*5g 5h5i 7a6a 4g5f 8b5b P*7f 5b5d 5f4g
    3c4d 3g3f 6a5b 5i4i 4b3c 4i4h 3d3e 7h6g 7d7e 7g6h 5g5h+ 4g5h 9d9e 2e2d 3e3f 2d2c+ 2b2c 9f9e
    P*2g 2h2g 7e7f 8f7e 5d5e P*5c P*2f 2g2f 4d3e P*3d 3c3b 2f2g 5b4b 6f6e P*2f 2g2h 5e5d 6e6d
    6c6d 7e6f P*5e P*6b 6d6e 6f8h P*9f P*2b 2c2b 6b6a+ 5d5c P*6f 6e5f 4h3h
"""

GAME_TYPE = GameType(
    name="shogi",
    start=START,
    first_side="b",
    plies_before=lambda sfen: int(sfen.split()[3]) - 1,
    new_referee=ShogiReferee,
    read_opening=read_entry,
    # It ends in a drop, which some engines cannot read.
    test_opening=Opening(_MIDDLE_GAME, ("B*5d",), 0),
    trial_positions=TrialPositions(
        positions_after(START, _OPENING, range(9)),
        positions_after(_MIDDLE_GAME, _LEVEL_GAME, (10, 21, 36, 49, 60, 67, 70, 85)),
    ),
    protocol="usi",
    own_keys=frozenset({"impasse", "byoyomi"}),
    typical_draw_rate=0.02,
)
