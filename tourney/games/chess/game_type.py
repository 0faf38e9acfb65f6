"""Chess, as the registry knows it."""

import chess

from tourney.games.chess.opening_builder import read_entry
from tourney.games.chess.referee import ChessReferee
from tourney.games.game_type import GameType
from tourney.games.rules import Opening

GAME_TYPE = GameType(
    name="chess",
    start=chess.STARTING_FEN,
    first_side="w",
    new_referee=ChessReferee,
    read_opening=read_entry,
    test_opening=Opening(
        "r1bq1rk1/1pp1bpp1/p1np1n1p/4p3/P1B1P3/2NP1N1P/1PPB1PP1/R2Q1RK1 w - - 0 1", (), 0
    ),
    protocol="uci",
    own_keys=frozenset({"chess960", "variant", "adjudication.syzygy"}),
    typical_draw_rate=0.3,
)
