"""Copies what a log says of its games and its runs, so that it stays as it is."""

import copy
from dataclasses import replace

from tourney.log.session import Session
from tourney.log.state import LogState
from tourney.ranking.goal import State
from tourney.standings.flaws import flaws_of
from tourney.standings.logged import Logged
from tourney.standings.table import Table
from tourney.standings.voided import voided_rounds


def logged(
    log: LogState,
    table: Table,
    session: Session,
    state: State,
    lines_used: int,
    schedule_is_complete: bool = False,
) -> Logged:
    """Its flaws and forfeits are those among the table's engines."""
    field = set(table.names)
    return Logged(
        **vars(table),
        state=state,
        session=session,
        lines_used=lines_used,
        schedule_is_complete=schedule_is_complete,
        flaws=flaws_of(log, [names for names in log.streams if field.issuperset(names)]),
        absent=dict(log.absent),
        voids=tuple(log.voids),
        voided=voided_rounds(log),
        sessions=tuple(replace(each, forfeits=+each.forfeits) for each in log.sessions),
        workers=copy.deepcopy(dict(log.workers)),
        searches={name: replace(each) for name, each in log.searches.items()},
        recent_forfeits=tuple(
            game for game in log.recent_forfeits if field >= {game.first, game.second}
        ),
        game_seconds=log.seconds / log.totals.games if log.totals.games else None,
        logged_warnings=tuple(log.warnings),
        history_games=log.history.games if log.history else 0,
    )
