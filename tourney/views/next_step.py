"""What to do after a run that ended short of its goal."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tourney.ranking.goal import State
from tourney.standings.table import Standings
from tourney.text.commands import command_line, same_command
from tourney.text.phrases import duration
from tourney.text.safe import printable
from tourney.views import flaw_wording

if TYPE_CHECKING:
    from tourney.log.session import Session

_SPARE_BUDGET = 2  # times the games that are likely to be needed


@dataclass(frozen=True)
class NextStep:
    text: str
    command: str | None  # that the text ends by introducing
    savings: tuple[tuple[str, str], ...]  # flags to add to it, and what would then be needed


def next_step(standings: Standings) -> NextStep | None:
    session = standings.session
    if session and standings.unreliable:
        return _after_unreliable(standings, session)
    if not session or standings.state not in (State.BUDGET, State.INTERRUPTED):
        return None
    if standings.games_needed is not None:
        text = f"The goal needs {_cost(standings, standings.games_needed)}."
    elif standings.easier_goals:
        text = "The goal may never be met: some engines seem too close to tell apart."
    else:
        text = (
            "" if standings.sprt else "It is too early to say how many more games the goal needs."
        )
    command = _continuing_command(standings, session)
    if not command and _schedule_is_complete(standings, session):
        return None
    budget = session.ranking.max_games
    larger = ", with a larger --max-games" * (budget is not None and standings.games >= budget)
    if not command:
        text += f" To continue, run {same_command(session.fresh)}{larger}."
    elif session.concurrency is None:
        text += " To continue, add your cluster's flags to this:"
    else:
        text += " To continue:"
    savings = tuple(
        (f"--{goal.setting} {_plain(goal.value)}", _cost(standings, goal.games))
        for goal in standings.easier_goals
    )
    return NextStep(text.strip(), command, savings)


def _after_unreliable(standings: Standings, session: Session) -> NextStep:
    assert standings.unreliable
    text = " ".join(flaw_wording.remedies(standings))
    if standings.unreliable.out_of_reach or standings.absent:
        return NextStep(text, None, ())
    command = _continuing_command(standings, session)
    more = "More games may also reach the goal"
    how = ":" if command else f": {same_command(session.fresh)} plays them, if the budget allows."
    return NextStep(f"{text} {more}{how}".strip(), command, ())


def _cost(standings: Standings, games: int) -> str:
    if not games:
        return "no more games"
    text = f"about {_two_figures(games):,} more game{'s' * (games > 1)}"
    rate = standings.games_an_hour
    return f"{text} ({duration(max(1, 3600 * games / rate))})" if rate else text


def _continuing_command(standings: Standings, session: Session) -> str | None:
    if not (standings.folder and session.config):
        return None
    flags: dict[str, object] = dict(session.flags)
    flags.pop("max_time", None)
    if "log" in flags:
        flags["log"] = standings.folder
    if _schedule_is_complete(standings, session):
        flags.pop("rounds", None)
        flags["sorter"] = "frontier"
    if (budget := session.ranking.max_games) is not None:
        more = _SPARE_BUDGET * (standings.games_needed or standings.games // 2 or 50)
        if standings.games + more > budget:
            flags["max_games"] = _two_figures(standings.games + more, up=True)
    words = [*_words(flags), *["--follow"] * session.follow]
    return printable(command_line("run", _config(standings.folder, session.config), *words))


def _config(folder: Path, from_log: str) -> Path:
    """Relative to the current folder if the log's path is, unless a link is in the way."""
    plain, real = Path(os.path.normpath(folder / from_log)), folder.resolve() / from_log
    return plain if plain.resolve() == real.resolve() else real


def _schedule_is_complete(standings: Standings, session: Session) -> bool:
    streams = standings.proof.streams if standings.proof else {}
    played = {pair: len(stream) for pair, stream in streams.items()}
    return session.settings.method.scheduled(len(standings.names), played) == 0


def _words(flags: Mapping[str, object]) -> list[object]:
    return [word for key, value in flags.items() for word in (f"--{key.replace('_', '-')}", value)]


def _plain(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:g}"


def _two_figures(number: int, up: bool = False) -> int:
    unit: int = 10 ** max(0, len(str(number)) - 2)
    return unit * (math.ceil(number / unit) if up else round(number / unit))
