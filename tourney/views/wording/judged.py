"""What a ranking and a test both say: the scope of a claim, its caveats, and why there is none."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tourney.games.rules import Excuse
from tourney.ranking.goal import State
from tourney.standings.flaws import Flaws, Unreliable
from tourney.standings.judged import Judged
from tourney.standings.logged import Logged
from tourney.standings.voided import VoidedRounds
from tourney.text.phrases import count, listed
from tourney.text.safe import printable
from tourney.views import cells
from tourney.views.wording.assumptions import ASSUMPTIONS
from tourney.views.wording.common import Tone, Wording

_MOST_LISTED = 4  # causes, or pairs that forfeits decided
_MOST_PAIRINGS = 10
_EXCUSES: dict[str, str] = {
    Excuse.OUTAGE: "stopped working",
    Excuse.KILLED: "killed from outside",
    Excuse.STOPPED: "stopped from outside",
    Excuse.STARVED: "short of CPU time",
}


def wording(
    judged: Judged,
    headline: str,
    tone: Tone,
    claim: str,
    terms: Iterable[str],
    goal: str,
    legend: Iterable[str],
) -> Wording:
    """Each of `terms` is a sentence without its full stop."""
    rules, games = judged.session.rules, count(judged.games, "game")
    engines = count(len(judged.session.engines), f"{rules.variant or rules.game} engine")
    notes = list(legend)
    unlisted = judged.games - sum(map(sum, judged.scores.values()))
    if unlisted and not judged.history_games:
        notes.append(f"Not in the table: {count(unlisted, 'game')} with engines that have left.")
    subject = f"{engines}, {games}. Goal: {goal}."
    limits = caveats(judged, ASSUMPTIONS[judged.goal.assume].caveats(judged))
    sentences = " ".join(f"{sentence}." for sentence in (*terms, *limits))
    return Wording(headline, tone, claim, games, subject, goal, " ".join(notes), terms=sentences)


def caveats(judged: Logged, of_assumption: Iterable[str] = ()) -> Iterator[str]:
    """What a reader of the verdict alone must know."""
    session = judged.session
    if session.conditions.repeat:
        openings = count(session.book_size, "opening") if session.book_size else "openings"
        yield f"This holds only for the {openings} of {printable(session.book or 'the book')}"
    if session.conditions.keep_colours:
        side = "sente" if session.rules.game == "shogi" else "White"
        yield f"This holds only for games in which the engine earlier in the config has {side}"
    pairs = [
        f"{printable(pair.upper.name)} over {printable(pair.lower.name)} "
        f"({pair.forfeits:,} of its {count(pair.losses, 'win')})"
        for pair in judged.decided_by_forfeits()
    ]
    if pairs:
        yield f"Forfeits decided {listed(pairs, _MOST_LISTED)}"
    yield from of_assumption
    if judged.history_games:
        games = count(judged.history_games, "game")
        yield f"The estimates also use {games} of history, from which nothing is certified"
    if judged.voided_rounds:
        yield f"This leaves out {count(judged.voided_rounds, 'voided round')}"
        yield _replays(judged.voided)
    if judged.unreliable and judged.unreliable.withdrawn:
        yield "The verdict that an earlier version of tourney gave on these games is withdrawn"


def _replays(voided: Sequence[VoidedRounds]) -> str:
    missing = sum(len(each.missing) for each in voided)
    waiting = sum(len(each.waiting) for each in voided)
    if not missing:
        return "Each has been played again"
    text = f"{missing:,} {'has' if missing == 1 else 'have'} not been played again"
    if waiting:
        text += f", which keeps {count(waiting, 'later round')} waiting"
    return text


def voided_lines(judged: Logged) -> Iterator[str]:
    """Which voided rounds are still to be played again, and which wait on them."""
    open_pairings = [each for each in judged.voided if each.missing]
    for each in open_pairings[:_MOST_PAIRINGS]:
        one, other = map(printable, each.pairing)
        waiting = f"; waiting: {cells.rounds(each.waiting)}" if each.waiting else ""
        yield f"{one} v {other}, voided: {cells.rounds(each.missing)}{waiting}"
    if len(open_pairings) > _MOST_PAIRINGS:
        yield f"and {count(len(open_pairings) - _MOST_PAIRINGS, 'more pair')}"


def why_short(judged: Logged) -> Iterator[str]:
    """Sentences on why the run has not ended at its goal. A cycle is in the first line."""
    if judged.unreliable:
        yield from _why_unreliable(judged, judged.unreliable)
    elif judged.state is State.BUDGET:
        yield "The schedule is complete" if judged.schedule_is_complete else "The budget ran out"
    elif judged.is_waiting:
        yield "The run is waiting for new engines"
    elif judged.reached:
        yield "The run goes on, to narrow the margin"
    elif judged.state is State.RUNNING:
        yield "The run is still going"
    elif judged.state is State.INTERRUPTED and judged.sessions[-1].followed_by_void:
        yield "Rounds were voided after the last run"
    elif judged.state is State.INTERRUPTED:
        yield "A fault stopped the run" if judged.stopped_by_fault else "The run was interrupted"


def _why_unreliable(judged: Logged, unreliable: Unreliable) -> Iterator[str]:
    absent = (f"{printable(name)} cannot play" for name in judged.absent)
    yield f"That is because {listed([*absent, *_causes(unreliable.flaws)], _MOST_LISTED)}"
    if unreliable.out_of_reach:
        yield "Such games are no evidence"
        yield "At this rate there are too many for the goal to be reached"
    elif unreliable.flaws != Flaws():
        yield "The goal is met only if those games are taken as evidence"


def excuses(attempts: Mapping[str, int]) -> Counter[str]:
    return Counter({_EXCUSES[excuse]: number for excuse, number in attempts.items()})


def _causes(flaws: Flaws) -> Iterator[str]:
    failures = {name: Counter(causes) for name, causes in flaws.forfeits.items()}
    for name, attempts in flaws.attempts.items():
        failures.setdefault(name, Counter()).update(excuses(attempts))
    for name, causes in sorted(failures.items(), key=lambda item: -item[1].total()):
        games = count(causes.total(), "game")
        yield f"{printable(name)} failed to finish {games} ({cells.causes(causes)})"
    if flaws.copies:
        yield f"{count(flaws.copies, 'game')} repeated an earlier one move for move"
    if flaws.foregone:
        yield f"the opening decided both games of {count(flaws.foregone, 'round')}"
