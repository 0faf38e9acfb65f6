"""What to do after a run that ended short of its goal."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tourney.ranking.goal import State
from tourney.ranking.sorters.placing import Cause
from tourney.standings.flaws import Unreliable
from tourney.standings.kinds import Bisected, Placed, Ranked, Rated, Standings, Tested, Tuned
from tourney.standings.logged import Logged
from tourney.text.commands import command_line, same_command, with_value
from tourney.text.phrases import duration, listed
from tourney.text.safe import printable

_SPARE_BUDGET = 2  # times the games that are likely to be needed


@dataclass(frozen=True)
class NextStep:
    text: str
    command: str | None = None  # that the text ends by introducing
    savings: Sequence[tuple[str, str]] = ()  # flags to add to it, and what would then be needed


def next_step(standings: Standings) -> NextStep | None:
    match standings:
        case Ranked():
            return _for_ranking(standings)
        case Placed():
            return _for_placing(standings)
        case Tested():
            return _to_continue(standings)
        case Bisected():
            return _for_bisection(standings)
        case Rated() | Tuned():
            return None


def _for_ranking(ranked: Ranked) -> NextStep | None:
    if ranked.state is State.CYCLE:
        return NextStep(
            "More games cannot undo a cycle. To rank the others, take one of its engines out of "
            "the config."
        )
    if ranked.suspect_pairs:  # the forecast is only for the goal's pairs, which are settled
        return _to_continue(replace(ranked, games_needed=None), "More games will settle the check.")
    savings = [
        (f"--{goal.setting} {_plain(goal.value)}", _cost(ranked, goal.games))
        for goal in ranked.easier_goals
    ]
    outlook = "It is too early to say how many more games the goal needs."
    if savings:
        outlook = "The goal may never be met: some engines seem too close to tell apart."
    return _to_continue(ranked, outlook, savings)


def _for_placing(placed: Placed) -> NextStep | None:
    if not placed.out_of_reach or placed.unreliable or placed.state is State.RUNNING:
        return _to_continue(placed)
    budget = "With --max-games or --max-time, a run comes as near as it can."
    match placed.out_of_reach.cause:
        case Cause.ABSENT:
            return NextStep("Add it to the config, or name another engine in place.")
        case Cause.UNLINKED:
            return NextStep(
                "Add an engine of the list to the config, by the name that it has there."
            )
        case Cause.VAGUE_LIST:
            easier = f"--precision {placed.out_of_reach.within_reach}"
            return NextStep(f"Install more of the list's engines, or ask for {easier}. {budget}")
        case Cause.TOO_FAR:
            return NextStep(f"Add engines nearer to its level to the config. {budget}")


def _for_bisection(bisected: Bisected) -> NextStep | None:
    found, good, bad = bisected.conviction, bisected.commits[0], bisected.commits[-1]
    if bisected.unreliable:
        return NextStep(
            "Games that are not finished, or that the opening decides, convict nobody. If the "
            "failures are the regression that you are after, add --forfeits count. Otherwise give "
            "another limit or book, or mend the machine and start again with --fresh."
        )
    if not found:
        return _to_continue(bisected)
    steps, last = [], found.commits[-1]
    if found.commits[1:]:
        inside = command_line("bisect", found.parent.name, last.name)
        steps.append(f"To tell them apart, run `{inside}` with a --build that works for them.")
    if found.rest and found.rest.seems_real:
        sides = [(one, other) for one, other in ((good, found.parent), (last, bad)) if one != other]
        commands = [f"`{command_line('bisect', one.name, other.name)}`" for one, other in sides]
        steps.append(f"To look for the rest, run {listed(commands)} with the same flags.")
    return NextStep(" ".join(steps)) if steps else None


def _to_continue(
    judged: Logged, outlook: str = "", savings: Sequence[tuple[str, str]] = ()
) -> NextStep | None:
    """`outlook` is said if there is no forecast."""
    session, command = judged.session, _continuing_command(judged)
    again = same_command(session.fresh)
    if judged.unreliable:
        outlook = " ".join(_remedies(judged, judged.unreliable))
    elif judged.state not in (State.BUDGET, State.INTERRUPTED):
        return None
    if judged.games_needed is not None:
        outlook = f"The goal needs {_cost(judged, judged.games_needed)}."
    if command:
        how = ":" if session.concurrency else ", add your cluster's flags to this:"
    elif judged.schedule_is_complete:
        return NextStep(outlook) if judged.unreliable else None
    elif judged.games >= (session.ranking.max_games or math.inf):
        how = f", run {again}, with a larger --max-games."
    else:
        how = f", run {again}."
    return NextStep(f"{outlook} To continue{how}".strip(), command, savings)


def _remedies(judged: Logged, unreliable: Unreliable) -> Iterator[str]:
    flaws = unreliable.flaws
    if judged.absent:
        yield "Mend each engine that cannot play, or take it out of the config."
    if flaws.machine_faults:
        yield "Play on a quiet machine, or at a lower concurrency."
    if judged.session.ranking.forfeits == "doubt" and flaws.own_faults:
        yield (
            "Mend the engine that fails, or give it another limit. To rank reliability too, so "
            "that a forfeit is a loss like any other, add --forfeits count."
        )
    if flaws.copies:
        yield "Use a larger book, or turn openings.repeat off."
    if flaws.foregone:
        yield "Use a book of more level openings, or cut its lines with openings.plies."
    if not (unreliable.out_of_reach or judged.absent):
        yield "More games may also reach the goal."


def _cost(judged: Logged, games: int) -> str:
    if not games:
        return "no more games"
    text = f"about {_two_figures(games):,} more game{'s' * (games > 1)}"
    rate = judged.games_an_hour
    return f"{text} ({duration(max(1, 3600 * games / rate))})" if rate else text


def _continuing_command(judged: Logged) -> str | None:
    session, budget = judged.session, judged.session.ranking.max_games
    if not (judged.folder and session.config):
        return None
    flags: dict[str, object] = dict(session.flags)
    flags.pop("max_time", None)
    if "log" in flags:
        flags["log"] = judged.folder
    if judged.schedule_is_complete:
        flags.pop("rounds", None)
        flags["sorter"] = "frontier"
    if budget is not None:
        more = _SPARE_BUDGET * (judged.games_needed or judged.games // 2 or 50)
        if judged.games + more > budget:
            flags["max_games"] = _two_figures(judged.games + more, up=True)
    words: list[object] = []
    for key, value in flags.items():
        if isinstance(value, list):
            words += (word for name in value for word in with_value(f"--{key}", name))
        else:
            words += [f"--{key.replace('_', '-')}", value]
    if session.follow:
        words.append("--follow")
    if session.keep_going:
        words.append("--keep-going")
    return printable(command_line("run", _config(judged.folder, session.config), *words))


def _config(folder: Path, from_log: str) -> Path:
    """Relative to the current folder if the log's path is, unless a link is in the way."""
    plain, real = Path(os.path.normpath(folder / from_log)), folder.resolve() / from_log
    return plain if plain.resolve() == real.resolve() else real


def _plain(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:g}"


def _two_figures(number: int, up: bool = False) -> int:
    unit: int = 10 ** max(0, len(str(number)) - 2)
    return unit * (math.ceil(number / unit) if up else round(number / unit))
