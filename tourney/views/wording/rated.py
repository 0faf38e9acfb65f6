"""What every view says about games from elsewhere."""

from tourney.games.time_controls import UNSTATED, with_games
from tourney.standings.rated import Rated
from tourney.text.phrases import count
from tourney.text.safe import printable
from tourney.views.wording.common import Wording, estimated_gap, legend

_TERMS = "How these games were paired and stopped is unknown, so there is no certificate."


def describe(rated: Rated) -> Wording:
    games = count(rated.games, "game")
    subject = f"{count(len(rated.rows), 'player')}, {games}."
    notes = list(legend(rated, estimated_gap(rated)))
    if rated.time_controls.keys() - {UNSTATED}:
        notes.append(f"Time control: {with_games(rated.time_controls)}.")
    if rated.left_out:
        why = ", ".join(f"{number:,} {why}" for why, number in rated.left_out.items())
        notes.append(f"Left out: {count(rated.games_left_out, 'game')} ({why}).")
        subject += f" {count(rated.games_left_out, 'more game')} left out."
    unlisted = len(rated.names) - len(rated.rows)
    if unlisted:
        notes.append(f"Rated but not listed, for too few games: {count(unlisted, 'player')}.")
    claim = "no place is guaranteed"
    if not rated.group_numbers():
        claim = f"{printable(rated.rows[0].name)} seems first, but {claim}"
    text = " ".join(notes)
    return Wording("Estimates only", "open", claim, games, subject, legend=text, terms=_TERMS)
