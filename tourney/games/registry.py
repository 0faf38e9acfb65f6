"""Chooses the referee. Each game's library is imported only when that game is played."""

from tourney.games.rules import Referee, Rules

_STARTS = {
    "chess": "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "shogi": "lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 1",
}


def start_position(rules: Rules) -> str:
    return _STARTS[rules.game]


def new_referee(rules: Rules, start: str) -> Referee:
    """Raises ValueError, saying what is wrong, if `start` is not a legal position."""
    if rules.game == "chess":
        from tourney.games.chess.referee import ChessReferee

        return ChessReferee(rules, start)
    from tourney.games.shogi.referee import ShogiReferee

    return ShogiReferee(rules, start)
