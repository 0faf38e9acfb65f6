"""Tries what the XBoard protocol lets an engine leave unsaid.

That is the side from which it scores, and whether it knows `nps` and Chess960.
"""

from tourney.engines.check.limit_check import WATCH, shortened
from tourney.engines.check.trial import TrialRunner
from tourney.engines.limits import Limits
from tourney.games.registry import game_type
from tourney.games.rules import Opening, Rules, Side

_CLEAR_GAP = 100  # centipawns, between being a rook up and a rook down
_FEW_NODES, _MANY_NODES = 500, 50_000
# Castling gives check, so only an engine that has understood it has a legal reply.
_CASTLING_960 = Opening("5k2/p3p1p1/8/8/8/8/P7/1K5R w H - 0 1", ("b1h1",), 0)


async def nps_objection(runner: TrialRunner) -> str | None:
    """An engine that ignores `nps` searches for the same time at any number of nodes."""
    few = await runner.search(Limits(nodes=_FEW_NODES), WATCH)
    if few.finished and few.nodes:
        many = await runner.search(Limits(nodes=_MANY_NODES), WATCH)
        if not many.finished or (many.nodes or 0) >= 3 * few.nodes:
            return None
    return (
        f"cannot keep the limit {runner.spec.limits}: it has no `nps` feature, "
        "and its searches show no sign of obeying that command"
    )


async def chess960_objection(runner: TrialRunner, limits: Limits) -> str | None:
    if (await runner.search(limits, WATCH, position=_CASTLING_960)).move:
        return None
    return "cannot play fischerandom: it lists no `variants`, and gives no move after castling"


async def scores_for_white(runner: TrialRunner, quick: Limits) -> bool:
    """Whether its scores are from White's side, also when it plays Black."""
    if runner.spec.protocol != "xboard" or all(trial.score is None for trial in runner.trials):
        return False
    found = await _agrees_across_colours(runner, quick)
    own = shortened(runner.spec.limits)
    if found is None and str(own) != str(quick):  # some engines say nothing of a short search
        found = await _agrees_across_colours(runner, own)
    return bool(found)


async def _agrees_across_colours(runner: TrialRunner, limits: Limits) -> bool | None:
    """Whether its score follows the material, whichever side it plays. None without a score.

    A sound engine shows itself in the first two searches.
    """
    pairs: list[list[int]] = []
    for poorer in (Side.SECOND, Side.FIRST):
        scores = []
        for mover in Side:
            position = _a_rook_down(runner.starter.conditions.rules, poorer, mover)
            trial = await runner.search(limits, WATCH, position=position)
            if trial.score is None:
                return None if trial.move else False
            scores.append(trial.score)
        if scores[0] * scores[1] < 0 and not pairs:
            return False
        pairs.append(scores)
    # What the two rooks are worth to each side. That leaves out the worth of having the move.
    ahead, behind = pairs
    as_white, as_black = ahead[0] - behind[0], ahead[1] - behind[1]
    return abs(as_white) >= _CLEAR_GAP and 1 / 2 < as_black / as_white < 2


def _a_rook_down(rules: Rules, poorer: Side, mover: Side) -> Opening:
    import chess  # shogi has no use for it

    from tourney.games.chess.variants import new_board

    board = new_board(rules, game_type(rules).test_opening.start)
    for square in list(board.pieces(chess.ROOK, poorer is Side.FIRST))[:1]:
        board.remove_piece_at(square)
    board.turn = mover is Side.FIRST
    return Opening(board.fen(), (), 0)
