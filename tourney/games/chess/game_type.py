"""Chess, as the registry knows it."""

from dataclasses import replace

import chess

from tourney.games.chess.opening_builder import read_entry
from tourney.games.chess.referee import ChessReferee
from tourney.games.chess.variant_referee import VariantReferee
from tourney.games.chess.variants import board_class
from tourney.games.game_type import GameType
from tourney.games.rules import Opening, Rules


def _plies_before(fen: str) -> int:
    fields = fen.split()
    return 2 * (int(fields[-1]) - 1 if len(fields) > 5 else 0) + (fields[1] == "b")


GAME_TYPE = GameType(
    name="chess",
    start=chess.STARTING_FEN,
    first_side="w",
    plies_before=_plies_before,
    new_referee=ChessReferee,
    read_opening=read_entry,
    test_opening=Opening(
        "r1bq1rk1/1pp1bpp1/p1np1n1p/4p3/P1B1P3/2NP1N1P/1PPB1PP1/R2Q1RK1 w - - 0 1", (), 0
    ),
    protocol="uci",
    own_keys=frozenset({"chess960", "variant", "adjudication.syzygy"}),
    typical_draw_rate=0.3,
)


def variant_type(rules: Rules) -> GameType:
    start = board_class(rules)().fen()
    return replace(
        GAME_TYPE,
        start=start,
        new_referee=VariantReferee,
        test_opening=Opening(start, (), 0),
        typical_draw_rate=0.05,
    )
