"""What every view says about games that are no evidence, and about an unreliable result."""

from collections import Counter
from collections.abc import Iterator

from tourney.games.rules import Excuse
from tourney.standings.flaws import Flaws
from tourney.standings.table import Standings
from tourney.text.phrases import count, listed
from tourney.text.safe import printable
from tourney.views import cells
from tourney.views.formatting import shorten

_MOST_CAUSES = 4
_LONGEST_CAUSE = 200
_EXCUSES: dict[str, str] = {
    Excuse.OUTAGE: "stopped working",
    Excuse.KILLED: "killed from outside",
    Excuse.STOPPED: "stopped from outside",
    Excuse.STARVED: "short of CPU time",
}


def why_unreliable(standings: Standings) -> str:
    """It names the engines and the causes."""
    assert standings.unreliable
    absent = (f"{printable(name)} cannot play" for name in standings.absent)
    causes = [*absent, *_causes(standings.unreliable.flaws)]
    return f"the result is unreliable, because {listed(causes, _MOST_CAUSES)}"


def consequences(standings: Standings) -> Iterator[str]:
    """Sentences for the end of the verdict."""
    unreliable = standings.unreliable
    if not unreliable:
        return
    if unreliable.out_of_reach:
        yield "Such games are no evidence, and there are too many for the goal to be reached"
    elif unreliable.flaws != Flaws():
        yield "The goal is met only if those games are taken as evidence"
    if unreliable.withdrawn:
        yield "The verdict that an earlier version of tourney gave on these games is withdrawn"


def remedies(standings: Standings) -> Iterator[str]:
    assert standings.unreliable
    flaws = standings.unreliable.flaws
    excuses = {excuse for each in flaws.attempts.values() for excuse in each}
    if standings.absent:
        yield "Mend each engine that cannot play, or take it out of the config."
    if excuses - {Excuse.OUTAGE}:
        yield "Play on a quiet machine, or at a lower concurrency."
    doubts_forfeits = standings.session and standings.session.ranking.forfeits == "doubt"
    if doubts_forfeits and (flaws.forfeits or Excuse.OUTAGE in excuses):
        yield (
            "Mend the engine that fails, or give it another limit. To rank reliability too, so "
            "that a forfeit is a loss like any other, add --forfeits count."
        )
    if flaws.copies:
        yield "Use a larger book, or turn openings.repeat off."
    if flaws.foregone:
        yield "Use a book of more level openings, or cut its lines with openings.plies."


def replays(flaws: Flaws) -> Iterator[str]:
    """A sentence for each engine whose games the machine cut short."""
    for name, attempts in flaws.attempts.items():
        excuses = Counter({_EXCUSES[e]: n for e, n in attempts.items() if e != Excuse.OUTAGE})
        if excuses:
            yield (
                f"{printable(name)} was kept from finishing {count(excuses.total(), 'game')} "
                f"({cells.causes(excuses)}). Such a game is played again, and is no evidence in "
                "its favour."
            )


def absences(standings: Standings) -> Iterator[str]:
    for name, cause in standings.absent.items():
        cause = shorten(printable(" ".join(cause.split())), _LONGEST_CAUSE).rstrip(".")
        yield f"{printable(name)} is listed, and is not ranked: {cause}."


def _causes(flaws: Flaws) -> Iterator[str]:
    failures = {name: Counter(causes) for name, causes in flaws.forfeits.items()}
    for name, attempts in flaws.attempts.items():
        excuses = {_EXCUSES[excuse]: number for excuse, number in attempts.items()}
        failures.setdefault(name, Counter()).update(excuses)
    for name, causes in sorted(failures.items(), key=lambda item: -item[1].total()):
        games = count(causes.total(), "game")
        yield f"{printable(name)} failed to finish {games} ({cells.causes(causes)})"
    if flaws.copies:
        yield f"{count(flaws.copies, 'game')} repeated an earlier one move for move"
    if flaws.foregone:
        yield f"the opening decided both games of {count(flaws.foregone, 'round')}"
