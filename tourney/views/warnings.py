"""Reasons to distrust the standings. Every view shows the same ones."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from tourney.games.rules import Excuse, Reason
from tourney.ranking.goal import State
from tourney.standings.judged import Judged
from tourney.standings.kinds import Bisected, Placed, Ranked, Rated, Standings, Tested, Tuned
from tourney.standings.logged import Logged
from tourney.standings.table import Table
from tourney.text.commands import command_line, with_value
from tourney.text.phrases import count, listed
from tourney.text.safe import printable
from tourney.views import cells
from tourney.views.formatting import confidence, shorten
from tourney.views.wording.assumptions import ASSUMPTIONS, misfit
from tourney.views.wording.judged import excuses
from tourney.views.wording.placed import out_of_reach

if TYPE_CHECKING:
    from tourney.log.state import SessionTotals

_MOST_OF_A_KIND = 10
_LONGEST_CAUSE = 200
_UNEQUAL_SPEED = 1.5
_NEAR_LIMIT = 0.5  # steps of a tuned option


@dataclass(frozen=True)
class StandingsWarning:
    """Its type tells a view where to show it."""

    kind: str  # scripts rely on it, and the manual lists each one
    text: str
    command: str | None = None  # that the text ends by introducing

    def __str__(self) -> str:
        return f"{self.text} {self.command}" if self.command else self.text


class Finding(StandingsWarning):
    """Worked out from the games."""


class ChangedSetting(Finding):
    """A setting decided results of earlier runs, and has changed. A run says so as it begins."""


class PrintedWarning(StandingsWarning):
    """A run printed it when it arose, and logged it."""


class FileWarning(StandingsWarning):
    """`rate` printed it as it read a file."""


def warnings(standings: Standings) -> list[StandingsWarning]:
    """The gravest first."""
    match standings:
        case Ranked() | Tested():
            return list(_of_judged(standings))
        case Placed():
            return [*_unreachable(standings), *_of_judged(standings)]
        case Rated():
            of_files = (FileWarning("records", printable(text)) for text in standings.file_warnings)
            return [*_shaped_places(standings), *_unlinked_groups(standings), *of_files]
        case Bisected():
            return list(_of_bisected(standings))
        case Tuned():
            return list(_of_tuned(standings))


def _of_judged(judged: Judged) -> Iterator[StandingsWarning]:
    for name, cause in judged.absent.items():
        cause = shorten(" ".join(cause.split()), _LONGEST_CAUSE).rstrip(".")
        yield Finding("absent", f"{printable(name)} is not ranked: {cause}.")
    yield from _contradictions(judged)
    yield from _changed_settings(judged)
    yield from _decided_by_forfeits(judged)
    yield from _shaped_places(judged)
    yield from islice(_replayed_games(judged), _MOST_OF_A_KIND)
    yield from _blank_games(judged)
    yield from _weakened_guarantee(judged)
    if judged.state is not State.RUNNING:
        yield from _unlinked_groups(judged)
    yield from _unequal_workers(judged)
    yield from _printed(judged)


def _of_bisected(bisected: Bisected) -> Iterator[StandingsWarning]:
    yield from _changed_timeout(bisected)
    yield from _changed_concurrency(bisected)
    yield from _decided_by_forfeits(bisected)
    offenders = [f"{r.name} ({cells.causes(r.forfeits)})" for r in bisected.rows if r.forfeits]
    if offenders:
        yield Finding("forfeits", f"The estimates count the forfeits by {listed(offenders)}.")
    failed = [commit.name for commit in bisected.commits if commit.stepped_over]
    if failed:
        text = f"Stepped over, for not building or not passing the check: {listed(failed)}."
        yield Finding("stepped_over", text)
    yield from islice(_replayed_games(bisected), _MOST_OF_A_KIND)
    yield from _blank_games(bisected)
    yield from _book_ran_out(bisected)
    yield from _voided_rounds(bisected)
    yield from _unequal_workers(bisected)
    yield from _printed(bisected)


def _printed(logged: Logged) -> Iterator[PrintedWarning]:
    for each in logged.logged_warnings:
        yield PrintedWarning(each.kind, _as_sentence(each.text, logged.names))


def _unreachable(placed: Placed) -> Iterator[Finding]:
    """The verdict says so if that is why the run has ended."""
    if placed.out_of_reach and placed.state not in (State.UNREACHABLE, State.UNRELIABLE):
        yield Finding("unreachable", f"{out_of_reach(placed.out_of_reach)}.")


def _of_tuned(tuned: Tuned) -> Iterator[StandingsWarning]:
    yield from (PrintedWarning(each.kind, printable(each.text)) for each in tuned.logged_warnings)
    causes = tuned.forfeit_causes()
    if causes:
        games = count(causes.total(), "game")
        yield Finding(
            "forfeits", f"Forfeits decided {games} of the tuning: {cells.causes(causes)}."
        )
    at_limit = []
    for name, option in tuned.tuning.options.items():
        room = min(tuned.values[name] - option.min, option.max - tuned.values[name])
        if room < _NEAR_LIMIT * option.step:
            at_limit.append(printable(name))
    if at_limit and not tuned.rounds_left:
        text = f"{listed(at_limit)} ended near min or max; a better value may lie beyond."
        yield Finding("range", text)
    for found in _of_judged(tuned.match.standings) if tuned.match else ():
        if found.kind != "setup":  # the tuning has the same ones
            yield Finding(found.kind, f"In the match: {found}")


def _changed_timeout(judged: Logged) -> Iterator[ChangedSetting]:
    *earlier, now = judged.sessions
    limit = now.move_timeout or 0
    stricter = [session for session in earlier if (session.move_timeout or 0) < limit]
    old = sorted({session.move_timeout or 0 for session in stricter if session.forfeits})
    values = listed([f"{value:g}" if value else "a value that was not logged" for value in old])
    how = f"by a hang when timeouts.move was {values}; it is now {limit:g}"
    yield from _losses("timeout_changed", judged, stricter, Reason.HANG, how)


def _changed_settings(judged: Judged) -> Iterator[ChangedSetting]:
    yield from _changed_timeout(judged)
    dropped = {one.assume for one, later in pairwise(judged.sessions) if one.assume != later.assume}
    has_fallback = judged.session.shares.pooled < 1  # a share of δ for the direct evidence
    for name, assumption in ASSUMPTIONS.items():
        if name in dropped and assumption.when_dropped and not has_fallback:
            yield ChangedSetting("assumption_changed", assumption.when_dropped)
    yield from _changed_concurrency(judged)


def _changed_concurrency(judged: Logged) -> Iterator[ChangedSetting]:
    now = judged.sessions[-1].concurrency
    others = [
        session
        for session in judged.sessions
        if session.games and session.concurrency not in (None, now)
    ]
    if not (judged.timed and now and others):
        return
    games = count(sum(session.games for session in others), "game")
    old = listed([str(value) for value in sorted({session.concurrency or 0 for session in others})])
    yield ChangedSetting(
        "concurrency_changed",
        f"The concurrency is now {now}, and was {old} for {games}. "
        "Under a clock, more games at once can leave each engine less computing time, which "
        "harms some engines more than others. `tourney void` or --fresh has games played again.",
    )
    busier = [session for session in others if (session.concurrency or 0) > now]
    how = "on time at a higher concurrency"
    yield from _losses("concurrency_changed", judged, busier, Reason.TIME, how)


def _losses(
    kind: str, judged: Logged, sessions: Sequence[SessionTotals], cause: Reason, how: str
) -> Iterator[ChangedSetting]:
    """For each engine that forfeited for this cause in these earlier sessions."""
    opponents: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for session in sessions:
        for forfeit, number in session.forfeits.items():
            if forfeit.cause == cause and forfeit in judged.forfeits:
                opponents[forfeit.offender][forfeit.opponent] += number
    if not opponents:
        return
    # All of its rounds of that time: to void only those that it lost would favour the engine.
    following = judged.sessions[judged.sessions.index(sessions[-1]) + 1]
    period = "--since", _moment(sessions[0].time), "--before", _moment(following.time)
    worst_first = sorted(opponents.items(), key=lambda item: -item[1].total())
    for engine, games in worst_first[:_MOST_OF_A_KIND]:
        names = listed([printable(name) for name, _ in games.most_common()])
        words = judged.folder or Path("LOG"), *with_value("--engine", engine), *period
        text = (
            f"{printable(engine)} lost {count(games.total(), 'game')} to {names} {how}. Those "
            "games still count against it. To play all of its rounds of that time again:"
        )
        yield ChangedSetting(kind, text, printable(command_line("void", *words)))


def _moment(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds")


def _decided_by_forfeits(judged: Logged) -> Iterator[Finding]:
    above = defaultdict(list)
    for pair in judged.decided_by_forfeits():
        above[pair.lower.name].append(printable(pair.upper.name))
    for engine, names in islice(above.items(), _MOST_OF_A_KIND):
        yield Finding(
            "decided_by_forfeits",
            f"Forfeits by {printable(engine)} decided its result against {listed(names)}. If they "
            "were an accident, continue with --forfeits doubt, which takes them as no evidence.",
        )


def _shaped_places(table: Table) -> Iterator[Finding]:
    shaped = [printable(row.name) for row in table.rows if row.forfeits_matter]
    if shaped:
        places = "place" if len(shaped) == 1 else "places"
        yield Finding("forfeits", f"Forfeits affected the {places} of {listed(shaped)}.")


def _replayed_games(judged: Logged) -> Iterator[Finding]:
    for name, attempts in judged.flaws.attempts.items():
        causes = excuses({each: n for each, n in attempts.items() if each != Excuse.OUTAGE})
        if causes:
            yield Finding(
                "replayed_games",
                f"{printable(name)} was kept from finishing {count(causes.total(), 'game')} "
                f"({cells.causes(causes)}). Such a game is played again, and is no evidence in "
                "its favour.",
            )


def _blank_games(judged: Logged) -> Iterator[Finding]:
    flaws = judged.flaws
    if flaws.copies:
        yield Finding(
            "repeated_games",
            f"Of the {judged.games:,} games, {flaws.copies:,} repeated an earlier game move for "
            "move, because openings.repeat is on. A copy is no evidence in an engine's favour. Use "
            "a larger book, or turn repeat off.",
        )
    if flaws.foregone:
        yield Finding(
            "decided_openings",
            f"In {count(flaws.foregone, 'round')} each engine won the side that was "
            "winning from the start. Such rounds are no evidence.",
        )


def _weakened_guarantee(judged: Judged) -> Iterator[Finding]:
    if judged.has_grown and judged.error > judged.goal.delta:
        yield Finding(
            "engines_added",
            f"Engines were added after the first games, so the confidence is "
            f"{confidence(judged.error)} and not {confidence(judged.goal.delta)}.",
        )
    yield from _book_ran_out(judged)
    text = ASSUMPTIONS[judged.goal.assume].with_kept_colours
    if text and judged.session.conditions.keep_colours and judged.has_common_opponents:
        yield Finding("elo_with_kept_colours", text)
    yield from _voided_rounds(judged)


def _book_ran_out(judged: Logged) -> Iterator[Finding]:
    if judged.book_ran_out:
        yield Finding(
            "book_ran_out",
            f"The games used up the book's {count(judged.session.book_size or 0, 'line')}, "
            "and went on with lines extended by random moves. The verdict assumes that the engines "
            "compare in the same way on both kinds. A larger book avoids this.",
        )


def _voided_rounds(judged: Logged) -> Iterator[Finding]:
    rounds = judged.voided_rounds
    if rounds:
        engines = listed([*dict.fromkeys(printable(void.engine) for void in judged.voids)])
        yield Finding(
            "voided_rounds",
            f"`tourney void` set aside {count(rounds, 'round')} of {engines}. The guarantee holds "
            "if the reason was a fault that had nothing to do with how the games stood. The claims "
            "made after each void have their own chance of error, δ.",
        )


def _contradictions(judged: Judged) -> Iterator[Finding]:
    cycles, fit = judged.summary.cycles, judged.summary.fit
    for cycle in cycles[:_MOST_OF_A_KIND]:
        chain = " beats ".join(printable(judged.names[i]) for i in (*cycle, cycle[0]))
        text = f"Cycle: {chain}. Each of these results is certified."
        yield Finding("cycle", text)
    if len(cycles) > _MOST_OF_A_KIND:
        yield Finding("cycle", f"There are {len(cycles):,} such cycles in all.")
    if judged.is_withdrawn:
        yield Finding("elo_misfit", misfit([printable(name) for name in judged.names], fit))


def _unlinked_groups(table: Table) -> Iterator[Finding]:
    groups = [group for group in table.ratings.groups if len(group) > 1]
    if len(groups) > 1:
        best = (max(group, key=table.ratings.elo.__getitem__) for group in groups)
        leaders = listed([printable(table.names[index]) for index in best])
        yield Finding(
            "unlinked_groups",
            f"No games link the {len(groups)} groups of {leaders}, so Elo compares only within "
            "a group.",
        )


def _unequal_workers(judged: Logged) -> Iterator[Finding]:
    speeds = [worker.speed for worker in judged.workers.values() if worker.speed and worker.games]
    ratio = max(speeds) / min(speeds) if speeds else 1
    if judged.timed and ratio >= _UNEQUAL_SPEED:
        yield Finding(
            "unequal_workers",
            f"The fastest worker is {ratio:.1f} times as fast as the slowest, so engines searched "
            "more on it in the same time. Use a nodes or depth limit, or machines of one speed.",
        )


def _as_sentence(printed: str, names: Sequence[str]) -> str:
    """Of an engine's last lines, which are indented, it keeps those from standard error."""
    lines = (line for line in printed.splitlines() if line[:4] != "    " or line[4:5] == "!")
    text = "\n".join(lines).replace("\n    ! ", ", saying: ", 1).replace("\n    ! ", " ")
    text = printable(" ".join(text.split()))
    if not any(text.startswith((f"{name} ", f"{name},")) for name in names):
        text = text[:1].upper() + text[1:]
    return text + "." * (not text.endswith("."))
