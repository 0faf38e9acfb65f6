"""What every view says about a tuning."""

from decimal import Decimal

from tourney.ranking.goal import State
from tourney.standings.tuned import Tuned, TuningOutcome
from tourney.text.commands import same_command
from tourney.text.phrases import count
from tourney.text.safe import printable
from tourney.text.toml import assignment
from tourney.tuning.spsa import as_text
from tourney.views.wording.common import Tone, Wording, match_elo, match_result

_HEADLINES: dict[TuningOutcome, tuple[str, Tone]] = {
    "better": ("Better", "good"),
    "worse": ("Worse", "bad"),
    "unclear": ("Not shown to be better", "open"),
    "unchanged": ("Unchanged", "open"),
    "unchecked": ("Not checked", "open"),
}


def describe(tuned: Tuned) -> Wording:
    tuning, games = tuned.tuning, count(tuned.games, "game")
    if tuned.rounds_left:
        games = f"{tuned.games:,} of {count(2 * tuning.rounds, 'game')}"
    size = f"{count(len(tuning.options), 'option')} of {printable(tuning.engine)}, {games}"
    headline, tone = _HEADLINES[tuned.outcome]
    return Wording(headline, tone, _claim(tuned), size, f"Tuning {size}.")


def _claim(tuned: Tuned) -> str:
    match, planned = tuned.match, tuned.tuning.match_rounds
    command = same_command(tuned.session.fresh)
    rest = "" if tuned.state is State.RUNNING else f"; {command} continues it"
    if tuned.rounds_left:
        return f"the tuning is not finished, and these are the values so far{rest}"
    if tuned.unchanged:
        return "the tuning ended at the starting values"
    if not planned:
        return "tune.match_games is 0, so the tuned values have not played the starting ones"
    if not match or tuned.needs_match:
        played = 2 * match.rounds if match else 0
        return (
            f"the match against the starting values has had {played:,} of its "
            f"{count(2 * planned, 'game')}{rest}"
        )
    if not match.score.rounds:
        return "no round of the match against the starting values was evidence"
    if match.score.leader != match.leader:
        return (
            f"the tuned values scored {match_elo(match.score)} against the starting ones, but "
            "that rests on games that were not finished or were copies"
        )
    result = match_result(match.score, "the starting ones")
    return f"the tuned values are {result}. These games took no part in the tuning"


def options_line(tuned: Tuned) -> str:
    """To paste into an `[[engine]]`."""
    values = {name: Decimal(as_text(value)) for name, value in tuned.values.items()}
    return assignment("options", values)
