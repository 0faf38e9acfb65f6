"""Forfeits in detail, with what is needed to reproduce them."""

from collections.abc import Sequence
from dataclasses import dataclass

from tourney.games.registry import start_position
from tourney.games.rules import Rules
from tourney.log.game_records import LoggedGame
from tourney.standings.judged import Judged
from tourney.standings.table import Row, Table
from tourney.views import cells
from tourney.views.formatting import shorten
from tourney.views.notation import notation

_MOST_FORFEITS, _MOST_ALIKE = 20, 3
_MOST_LINES, _WIDEST_LINE = 20, 160


@dataclass(frozen=True)
class ForfeitDetail:
    game: str
    engine: str
    opponent: str
    round: int  # in its pairing, from 1
    cause: str
    worker: str | None
    detail: str
    position: str  # the command that sets up the position in which it happened
    conversation: list[str]
    stderr: list[str]


def offenders(standings: Table) -> list[Row]:
    """The worst first."""
    return sorted((row for row in standings.rows if row.forfeits), key=cells.forfeits, reverse=True)


def recent(standings: Judged) -> list[ForfeitDetail]:
    """Of the games that count, the latest first. No one fault crowds out the others."""
    latest, rules = standings.recent_forfeits[::-1], standings.session.rules
    faults = [(game.offender, game.reason) for game in latest]
    chosen = [game for n, game in enumerate(latest) if faults[:n].count(faults[n]) < _MOST_ALIKE]
    return [describe(game, rules) for game in chosen[:_MOST_FORFEITS]]


def describe(game: LoggedGame, rules: Rules) -> ForfeitDetail:
    forfeit = game.forfeit
    assert forfeit
    return ForfeitDetail(
        game=game.id,
        engine=forfeit.engine,
        opponent=game.second if forfeit.engine == game.first else game.first,
        round=game.round + 1,
        cause=cells.ending(game.reason),
        worker=game.worker,
        detail=shorten(forfeit.detail, 2 * _WIDEST_LINE),
        position=position_command(rules, game.start, game.moves.split()),
        conversation=_last_lines(forfeit.conversation),
        stderr=_last_lines(forfeit.stderr),
    )


def position_command(rules: Rules, start: str, moves: Sequence[str] = ()) -> str:
    """As UCI and USI have it."""
    usual = start == start_position(rules)
    setup = "startpos" if usual else f"{notation(rules).position_format.lower()} {start}"
    return " ".join(["position", setup, *(["moves", *moves] if moves else [])])


def _last_lines(lines: Sequence[str]) -> list[str]:
    """What was sent to the engine stays whole, so that it can be sent again."""
    texts = (line.expandtabs(4) for line in lines[-_MOST_LINES:])
    return [text if text.startswith("> ") else shorten(text, _WIDEST_LINE) for text in texts]
