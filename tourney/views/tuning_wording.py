"""What every view says about a tuning."""

from collections.abc import Iterator
from typing import Any, Literal

import tomli_w

from tourney.text.commands import same_command
from tourney.text.phrases import count, listed
from tourney.text.safe import printable
from tourney.tuning.spsa import as_text
from tourney.tuning.status import TuningStatus
from tourney.views import cells, match_wording
from tourney.views.warnings import warnings as standings_warnings

Outcome = Literal["better", "worse", "unclear", "unchanged", "unchecked"]

_HEADLINES: dict[Outcome, str] = {
    "better": "Better",
    "worse": "Worse",
    "unclear": "Not shown to be better",
    "unchanged": "Unchanged",
    "unchecked": "Not checked",
}
_NEAR_LIMIT = 0.5  # steps


def outcome(status: TuningStatus) -> Outcome:
    """Only a match that was played to its end counts: one that is stopped when ahead is biased."""
    if status.tuned and status.unchanged:
        return "unchanged"
    if not status.match or not status.complete or not status.tuning.match_rounds:
        return "unchecked"
    leader = status.match.leader
    return "unclear" if leader is None else "worse" if leader else "better"


def headline(status: TuningStatus) -> str:
    return _HEADLINES[outcome(status)]


def tone(status: TuningStatus) -> str:
    return {"better": "good", "worse": "bad"}.get(outcome(status), "open")


def summary(status: TuningStatus) -> str:
    tuning = status.tuning
    games = count(status.games, "game")
    if not status.tuned:
        games = f"{status.games:,} of {count(2 * tuning.rounds, 'game')}"
    return f"{count(len(tuning.options), 'option')} of {printable(tuning.engine)}, {games}"


def claim(status: TuningStatus) -> str:
    """What follows the headline."""
    tuning, found = status.tuning, outcome(status)
    rest = "" if status.running else f"; {same_command(status.session.fresh)} continues it"
    if not status.tuned:
        return f"the tuning is not finished, and these are the values so far{rest}"
    if found == "unchanged":
        return "the tuning ended at the starting values"
    if not tuning.match_rounds:
        return "tune.match_games is 0, so the tuned values have not played the starting ones"
    if found == "unchecked" or not status.match:
        played = 2 * status.match.rounds if status.match else 0
        return (
            f"the match against the starting values has had {played:,} of its "
            f"{count(2 * tuning.match_rounds, 'game')}{rest}"
        )
    score = status.match.score
    if not score.rounds:
        return "no round of the match against the starting values was evidence"
    if score.leader != status.match.leader:
        return (
            f"the tuned values scored {match_wording.elo(score)} against the starting ones, but "
            "that rests on games that were not finished or were copies"
        )
    return (
        f"the tuned values are {match_wording.elo(score)} against the starting ones (95% "
        f"interval), with {match_wording.results(score)}. These games took no part in the tuning"
    )


def options_line(status: TuningStatus) -> str:
    """To paste into an `[[engine]]`."""
    keys = (tomli_w.dumps({name: 0}).removesuffix("0\n") for name in status.values)
    pairs = (key + as_text(value) for key, value in zip(keys, status.values.values(), strict=True))
    return f"options = {{ {', '.join(pairs)} }}"


def warnings(status: TuningStatus) -> Iterator[tuple[str, str]]:
    """Each with its kind."""
    for warning in status.warnings:
        yield warning.kind, printable(warning.text)
    if forfeits := sum(status.forfeits.values()):
        causes = cells.causes(status.forfeits)
        yield "forfeits", f"Forfeits decided {count(forfeits, 'game')} of the tuning: {causes}."
    at_limit = [
        printable(name)
        for name, option in status.tuning.options.items()
        if min(status.values[name] - option.min, option.max - status.values[name])
        < _NEAR_LIMIT * option.step
    ]
    if at_limit and status.tuned:
        yield "range", f"{listed(at_limit)} ended near min or max; a better value may lie beyond."
    if status.match:
        for found in standings_warnings(status.match.standings):
            if found.kind != "setup":  # the tuning has the same ones
                yield found.kind, f"In the match: {found}"


def as_json(status: TuningStatus) -> dict[str, Any]:
    starts = {
        name: round(option.start) if option.whole else option.start
        for name, option in status.tuning.options.items()
    }
    return {
        "state": "done" if status.complete else "running" if status.running else "unfinished",
        "games": status.games,
        "options": status.values,
        "start": starts,
        "verdict": outcome(status),
        "match": match_wording.as_json(status.match.score) if status.match else None,
        "warnings": [{"kind": kind, "text": text} for kind, text in warnings(status)],
    }
