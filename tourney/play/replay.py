"""Replays a finished game through the referee, with no engines."""

from tourney.engines.conditions import Conditions
from tourney.games.record import GameRecord
from tourney.games.registry import new_referee
from tourney.games.rules import FORFEITS, Ending, Reason, Referee
from tourney.play.adjudication import Adjudicator


def rule_problem(game: GameRecord, conditions: Conditions, tablebases: bool) -> str | None:
    """How the game breaks the rules, if it does. With `tablebases`, their results are trusted."""
    try:
        referee = new_referee(game.rules, game.start)
    except ValueError:
        return "its start is not a position"
    max_plies, judge = conditions.ply_cap(game.start), Adjudicator(conditions)
    book, verdict = len(game.moves) - len(game.move_infos), None
    for ply, move in enumerate(game.moves):
        side = referee.turn
        if ply >= book and (referee.ending() or verdict or ply >= max_plies):
            return f"it was over before move {ply + 1}, {move}"
        if referee.play(move) != move:
            return f"move {ply + 1}, {move}, is illegal"
        if ply >= book:
            verdict = judge.see(side, game.move_infos[ply - book], ply + 1)
    stated = Ending(game.score, game.reason)
    due = referee.ending()
    if not due and game.reason is Reason.TABLEBASE and tablebases:
        return None
    capped = Ending.draw(Reason.MAX_PLIES) if len(game.moves) >= max_plies else None
    due = due or verdict or capped or _called(referee, game.reason)
    if due != stated:
        found = f"{due.score:g} by {due.reason}" if due else "a game that is not over"
        return f"it is logged as {stated.score:g} by {stated.reason}, but its moves give {found}"
    offender = (game.first, game.second)[referee.turn] if game.reason in FORFEITS else None
    return None if game.offender == offender else "its forfeit is charged to the wrong engine"


def _called(referee: Referee, reason: Reason) -> Ending | None:
    """The ending if the side to move did what `reason` says."""
    if reason is Reason.TIME:
        return referee.flag()
    if reason is Reason.RESIGNATION:
        return referee.claim("resign")
    if reason in (Reason.DECLARATION, Reason.FALSE_DECLARATION):
        return referee.claim("win")
    return Ending.loss(referee.turn, reason) if reason in FORFEITS else None
