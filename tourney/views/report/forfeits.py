"""Forfeits in detail, with what is needed to reproduce them."""

from collections.abc import Sequence
from dataclasses import dataclass

from tourney.log.game_records import LoggedGame
from tourney.log.session import Session
from tourney.standings.logged import Logged
from tourney.standings.table import Row, Table
from tourney.views import cells
from tourney.views.formatting import shorten
from tourney.views.report import reproduce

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
    command: str  # that starts the engine
    setting: dict[str, str]  # what else it was started with, that `lines` do not have
    lines: list[str]  # that bring it to where it happened
    conversation: list[str]
    stderr: list[str]


def offenders(standings: Table) -> list[Row]:
    """The worst first."""
    return sorted((row for row in standings.rows if row.forfeits), key=cells.forfeits, reverse=True)


def recent(standings: Logged) -> list[ForfeitDetail]:
    """Of the games that count, the latest first. No one fault crowds out the others."""
    latest = standings.recent_forfeits[::-1]
    faults = [(game.offender, game.reason) for game in latest]
    chosen = [game for n, game in enumerate(latest) if faults[:n].count(faults[n]) < _MOST_ALIKE]
    return [describe(game, standings.session) for game in chosen[:_MOST_FORFEITS]]


def describe(game: LoggedGame, session: Session) -> ForfeitDetail:
    forfeit = game.forfeit
    assert forfeit
    rules, engine = session.rules, session.engines[forfeit.engine]
    options = reproduce.options_of(engine, game)
    setting = {"in the folder": engine.config_keys.get("cwd", "of the config")}
    if engine.identity.env:
        setting["with the variables"] = ", ".join(engine.identity.env)
    if engine.identity.protocol == "xboard":  # how it takes options depends on its features
        setting |= options
        lines = reproduce.xboard_lines(rules, game)
    else:
        lines = reproduce.protocol_lines(rules, options, game)
    return ForfeitDetail(
        game=game.id,
        engine=forfeit.engine,
        opponent=game.second if forfeit.engine == game.first else game.first,
        round=game.round + 1,
        cause=cells.ending(game.reason),
        worker=game.worker,
        detail=shorten(forfeit.detail, 2 * _WIDEST_LINE),
        command=reproduce.start_command(engine),
        setting=setting,
        lines=lines,
        conversation=_last_lines(forfeit.conversation),
        stderr=_last_lines(forfeit.stderr),
    )


def _last_lines(lines: Sequence[str]) -> list[str]:
    """What was sent to the engine stays whole, so that it can be sent again."""
    texts = (line.expandtabs(4) for line in lines[-_MOST_LINES:])
    return [text if text.startswith("> ") else shorten(text, _WIDEST_LINE) for text in texts]
