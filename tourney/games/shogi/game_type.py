"""Shogi, as the registry knows it."""

from tourney.games.game_type import GameType
from tourney.games.rules import Opening
from tourney.games.shogi.opening_builder import read_entry
from tourney.games.shogi.referee import START, ShogiReferee

GAME_TYPE = GameType(
    name="shogi",
    start=START,
    first_side="b",
    plies_before=lambda sfen: int(sfen.split()[3]) - 1,
    new_referee=ShogiReferee,
    read_opening=read_entry,
    # It ends in a drop, which some engines cannot read.
    test_opening=Opening(
        "ln1gk2nl/1r1s1sg2/p1pppp1pp/1p4p2/9/P1P1P2PP/1P1P1PP2/L1G2S1R1/1NS1KG1NL w Bb 1",
        ("B*5d",),
        0,
    ),
    protocol="usi",
    own_keys=frozenset({"impasse", "byoyomi"}),
    typical_draw_rate=0.02,
)
