"""What a ranking and a test both say: the scope of a claim, its caveats, and why there is none."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from tourney.games.rules import Excuse
from tourney.ranking.goal import State
from tourney.standings.flaws import Flaws
from tourney.standings.judged import Judged
from tourney.text.phrases import count, listed
from tourney.text.safe import printable
from tourney.views import cells
from tourney.views.wording.assumptions import ASSUMPTIONS
from tourney.views.wording.common import Tone, Wording

_MOST_LISTED = 4  # causes, or pairs that forfeits decided
_EXCUSES: dict[str, str] = {
    Excuse.OUTAGE: "stopped working",
    Excuse.KILLED: "killed from outside",
    Excuse.STOPPED: "stopped from outside",
    Excuse.STARVED: "short of CPU time",
}


def wording(
    judged: Judged, headline: str, tone: Tone, statement: str, goal: str, legend: Iterable[str]
) -> Wording:
    rules, games = judged.session.rules, count(judged.games, "game")
    engines = count(len(judged.rows), f"{rules.variant or rules.game} engine")
    notes = list(legend)
    unlisted = judged.games - sum(row.games for row in judged.rows) // 2
    if unlisted:
        notes.append(f"Not in the table: {count(unlisted, 'game')} with engines that have left.")
    claim = ". ".join([statement, *_caveats(judged)])
    subject = f"{engines}, {games}. Goal: {goal}."
    return Wording(headline, tone, claim, games, subject, goal, " ".join(notes))


def _caveats(judged: Judged) -> Iterator[str]:
    """What a reader of the verdict alone must know."""
    pairs = [
        f"{printable(pair.upper.name)} over {printable(pair.lower.name)} "
        f"({pair.forfeits:,} of its {count(pair.losses, 'win')})"
        for pair in judged.decided_by_forfeits()
    ]
    if pairs:
        yield f"Forfeits decided {listed(pairs, _MOST_LISTED)}"
    if judged.unreliable:
        if judged.unreliable.out_of_reach:
            yield "Such games are no evidence"
            yield "At this rate there are too many for the goal to be reached"
        elif judged.unreliable.flaws != Flaws():
            yield "The goal is met only if those games are taken as evidence"
        if judged.unreliable.withdrawn:
            yield "The verdict that an earlier version of tourney gave on these games is withdrawn"
    yield from ASSUMPTIONS[judged.goal.assume].caveats(judged)
    if judged.voided_rounds:
        yield f"This leaves out {count(judged.voided_rounds, 'voided round')}"


def scope(judged: Judged) -> str:
    """What a claim assumes, and to which games it is limited."""
    session = judged.session
    engines = "these engines and those that have left" if judged.departed else "these engines"
    text = ASSUMPTIONS[judged.goal.assume].condition.format(engines=engines)
    if session.conditions.repeat:
        openings = count(session.book_size, "opening") if session.book_size else "openings"
        text += f", and only for the {openings} of {printable(session.book or 'the book')}"
    if session.conditions.keep_colours:
        side = "sente" if session.rules.game == "shogi" else "White"
        text += f", and only for games in which the engine earlier in the config has {side}"
    return text


def why_short(judged: Judged) -> str:
    if judged.unreliable:
        absent = (f"{printable(name)} cannot play" for name in judged.absent)
        causes = [*absent, *_causes(judged.unreliable.flaws)]
        return f"the result is unreliable, because {listed(causes, _MOST_LISTED)}"
    if judged.state is State.BUDGET:
        return f"the {'schedule' if judged.schedule_is_complete else 'budget'} ended first"
    if judged.state is State.CYCLE:
        return "the results form a cycle, which no order fits"
    if judged.stopped_by_fault:
        return "a fault stopped the run"
    return "the run is still going" if judged.state is State.RUNNING else "the run was interrupted"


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
