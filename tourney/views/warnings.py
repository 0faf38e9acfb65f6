"""Reasons to distrust the standings. Every view shows the same ones."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from tourney.games.rules import Reason
from tourney.ranking.goal import State
from tourney.standings.forfeits import decided_by_forfeits
from tourney.standings.table import Standings
from tourney.text.commands import command_line, with_value
from tourney.text.phrases import count, listed
from tourney.text.safe import printable
from tourney.views import flaw_wording
from tourney.views.formatting import confidence

if TYPE_CHECKING:
    from tourney.log.state import SessionTotals

ALREADY_PRINTED = ("setup", "run", "outage", "stopped", "records")  # when they arise
_MOST_OF_A_KIND = 10


@dataclass(frozen=True)
class StandingsWarning:
    kind: str  # scripts may rely on it
    text: str
    command: str | None = None  # that the text ends by introducing

    def __str__(self) -> str:
        return f"{self.text} {self.command}" if self.command else self.text


def warnings(standings: Standings) -> list[StandingsWarning]:
    """The gravest first."""
    return [
        *(StandingsWarning("absent", text) for text in flaw_wording.absences(standings)),
        *_cycles(standings),
        *_misfit(standings),
        *changed_settings(standings),
        *_forfeits(standings),
        *_flaws(standings),
        *_added_engines(standings),
        *_extended_book(standings),
        *_kept_colours(standings),
        *_voids(standings),
        *_unlinked_groups(standings),
        *_unequal_workers(standings),
        *(StandingsWarning(w.kind, _as_sentence(w.text)) for w in standings.logged_warnings),
        *(StandingsWarning("records", printable(text)) for text in standings.file_warnings),
    ]


def changed_settings(standings: Standings) -> Iterator[StandingsWarning]:
    """Results of earlier runs that a setting decided, where that setting has changed since."""
    if not standings.sessions:
        return
    *earlier, now = standings.sessions
    if limit := now.move_timeout:
        stricter = [session for session in earlier if (session.move_timeout or 0) < limit]
        for engine, text in _losses(standings, stricter, Reason.HANG):
            old = sorted({session.move_timeout or 0 for session in stricter if session.forfeits})
            values = listed(
                [f"{value:g}" if value else "a value that was not logged" for value in old]
            )
            yield StandingsWarning(
                "timeout_changed",
                f"{text} by a hang when timeouts.move was {values}; it is now {limit:g}. Those "
                "games still count against it. To play their rounds again:",
                _void_command(standings, engine, Reason.HANG, stricter),
            )
    if any(a.assume == "elo" != b.assume for a, b in pairwise(standings.sessions)):
        yield StandingsWarning(
            "assumption_changed",
            'These games were judged with assume = "elo", and later without it. Each way has its '
            "own chance of error, δ, so taking the better of the two answers can double it.",
        )
    if standings.timed and now.concurrency:
        yield from _changed_concurrency(standings, now.concurrency)


def _changed_concurrency(standings: Standings, now: int) -> Iterator[StandingsWarning]:
    others = [
        session
        for session in standings.sessions
        if session.games and session.concurrency not in (None, now)
    ]
    if not others:
        return
    games = count(sum(session.games for session in others), "game")
    old = listed([str(value) for value in sorted({session.concurrency or 0 for session in others})])
    yield StandingsWarning(
        "concurrency_changed",
        f"The concurrency is now {now}, and was {old} for {games}. "
        "Under a clock, more games at once can leave each engine less computing time, which "
        "harms some engines more than others. `tourney void` or --fresh has games played again.",
    )
    busier = [session for session in others if (session.concurrency or 0) > now]
    for engine, text in _losses(standings, busier, Reason.TIME):
        yield StandingsWarning(
            "concurrency_changed",
            f"{text} on time at a higher concurrency. Those games still count against it. To "
            "play their rounds again:",
            _void_command(standings, engine, Reason.TIME, busier),
        )


def _losses(
    standings: Standings, sessions: Sequence[SessionTotals], cause: Reason
) -> Iterator[tuple[str, str]]:
    """Each engine that forfeited for this cause in these sessions, and the start of a sentence."""
    opponents: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for session in sessions:
        for kind, number in session.forfeits.items():
            if kind.cause == cause and kind in standings.forfeits:
                opponents[kind.offender][kind.opponent] += number
    worst_first = sorted(opponents.items(), key=lambda item: -item[1].total())
    for engine, games in worst_first[:_MOST_OF_A_KIND]:
        names = listed([printable(name) for name, _ in games.most_common()])
        yield engine, f"{printable(engine)} lost {count(games.total(), 'game')} to {names}"


def _void_command(
    standings: Standings, engine: str, cause: Reason, sessions: Sequence[SessionTotals]
) -> str:
    """It leaves alone the same forfeits of later runs, which the setting did not decide."""
    words = [*with_value("--engine", engine), "--ending", cause.value]
    last = next(n for n, session in enumerate(standings.sessions) if session is sessions[-1])
    later = standings.sessions[last + 1 :]
    if any(kind.offender == engine and kind.cause == cause for r in later for kind in r.forfeits):
        moment = datetime.fromtimestamp(later[0].time, UTC)
        words += ["--before", moment.isoformat(timespec="milliseconds")]
    return printable(command_line("void", standings.folder or Path("LOG"), *words))


def _forfeits(standings: Standings) -> Iterator[StandingsWarning]:
    decided = decided_by_forfeits(standings)
    for engine in list(dict.fromkeys(pair.lower.name for pair in decided))[:_MOST_OF_A_KIND]:
        above = listed(
            [printable(pair.upper.name) for pair in decided if pair.lower.name == engine]
        )
        words = *with_value("--engine", engine), "--ending", "forfeit"
        yield StandingsWarning(
            "decided_by_forfeits",
            f"Forfeits by {printable(engine)} decided its result against {above}. If they were "
            "an accident, this voids their rounds, so that they are played again:",
            printable(command_line("void", standings.folder or Path("LOG"), *words)),
        )
    if shaped := [printable(row.name) for row in standings.rows if row.forfeits_matter]:
        places = "place" if len(shaped) == 1 else "places"
        text = f"Forfeits affected the {places} of {listed(shaped)}."
        yield StandingsWarning("forfeits", text)


def _flaws(standings: Standings) -> Iterator[StandingsWarning]:
    flaws = standings.flaws
    for text in islice(flaw_wording.replays(flaws), _MOST_OF_A_KIND):
        yield StandingsWarning("replayed_games", text)
    if flaws.copies:
        yield StandingsWarning(
            "repeated_games",
            f"Of the {standings.games:,} games, {flaws.copies:,} repeated an earlier game move for "
            "move, because openings.repeat is on. A copy is no evidence in an engine's favour. Use "
            "a larger book, or turn repeat off.",
        )
    if flaws.foregone:
        yield StandingsWarning(
            "decided_openings",
            f"In {count(flaws.foregone, 'round')} each engine won the side that both scored as "
            "winning from the start. Such rounds are no evidence.",
        )


def _added_engines(standings: Standings) -> Iterator[StandingsWarning]:
    proof, session = standings.proof, standings.session
    if proof and session and proof.error > session.settings.goal.delta:
        yield StandingsWarning(
            "engines_added",
            f"Engines were added after the first games, so the confidence is "
            f"{confidence(proof.error)} and not {confidence(session.settings.goal.delta)}.",
        )


def _extended_book(standings: Standings) -> Iterator[StandingsWarning]:
    if standings.session and standings.book_ran_out:
        yield StandingsWarning(
            "book_ran_out",
            f"Some pairings used up the book's {count(standings.session.book_size or 0, 'line')}, "
            "and went on with lines extended by random moves. The verdict assumes that the engines "
            "compare in the same way on both kinds. A larger book avoids this.",
        )


def _kept_colours(standings: Standings) -> Iterator[StandingsWarning]:
    session = standings.session
    if session and session.keeps_colours and standings.uses_common_opponents:
        yield StandingsWarning(
            "elo_with_kept_colours",
            "With swap = false, any advantage of one side breaks the Elo model, which the verdict "
            'assumes. Use assume = "no-cycles".',
        )


def _voids(standings: Standings) -> Iterator[StandingsWarning]:
    if rounds := standings.voided_rounds:
        engines = listed([*dict.fromkeys(printable(void.engine) for void in standings.voids)])
        yield StandingsWarning(
            "voided_rounds",
            f"`tourney void` set aside {count(rounds, 'round')} of {engines}. The guarantee holds "
            "if the reason was a fault that had nothing to do with how the games stood. The claims "
            "made after each void have their own chance of error, δ.",
        )


def _misfit(standings: Standings) -> Iterator[StandingsWarning]:
    if (fit := standings.proof and standings.proof.summary.fit) and fit.failed:
        one, other = (printable(standings.counted_names[i]) for i in fit.worst_pair)
        yield StandingsWarning(
            "elo_misfit",
            f"The games contradict the Elo model (χ² test, p = {fit.p_value:.1g}), which the "
            f"verdict assumes. {one} scores {fit.score:.1%} against {other}, where the ratings "
            f'predict {fit.expected:.1%}. With assume = "no-cycles" no claim rests on the model.',
        )


def _cycles(standings: Standings) -> Iterator[StandingsWarning]:
    cycles = standings.proof.summary.cycles if standings.proof else ()
    for cycle in cycles[:_MOST_OF_A_KIND]:
        chain = " beats ".join(printable(standings.names[i]) for i in (*cycle, cycle[0]))
        text = f"Cycle: {chain}. Each of these results is certified."
        yield StandingsWarning("cycle", text)
    if len(cycles) > _MOST_OF_A_KIND:
        yield StandingsWarning("cycle", f"There are {len(cycles):,} such cycles in all.")


def _unlinked_groups(standings: Standings) -> Iterator[StandingsWarning]:
    groups = [group for group in standings.ratings.groups if len(group) > 1]
    if len(groups) > 1 and standings.state is not State.RUNNING:
        best = (max(group, key=standings.ratings.elo.__getitem__) for group in groups)
        leaders = listed([printable(standings.names[index]) for index in best])
        yield StandingsWarning(
            "unlinked_groups",
            f"No games link the {len(groups)} groups of {leaders}, so Elo compares only within "
            "a group.",
        )


def _unequal_workers(standings: Standings) -> Iterator[StandingsWarning]:
    if ratio := standings.speed_ratio:
        yield StandingsWarning(
            "unequal_workers",
            f"The fastest worker is {ratio:.1f} times as fast as the slowest, so engines searched "
            "more on it in the same time. Use a nodes or depth limit, or machines of one speed.",
        )


def _as_sentence(notice: str) -> str:
    """Of an engine's last lines, which are indented, it keeps those from standard error."""
    lines = (line for line in notice.splitlines() if line[:4] != "    " or line[4:5] == "!")
    text = "\n".join(lines).replace("\n    ! ", ", saying: ", 1).replace("\n    ! ", " ")
    text = printable(" ".join(text.split()))
    return text[:1].upper() + text[1:] + "." * (not text.endswith("."))
