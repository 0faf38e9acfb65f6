"""The score of a match between two engines, in words and as JSON."""

from typing import Any

from tourney.ranking.match_score import MatchScore
from tourney.text.phrases import count


def elo(score: MatchScore) -> str:
    assert score.elo is not None
    return f"{score.elo:+z.1f} ±{score.elo_error:.1f} Elo"


def results(score: MatchScore) -> str:
    losses = f"{score.losses:,} {'loss' if score.losses == 1 else 'losses'}"
    return (
        f"{count(score.wins, 'win')}, {count(score.draws, 'draw')} and {losses} in "
        f"{count(score.games, 'game')}, pentanomial {list(score.pentanomial)}"
    )


def as_json(score: MatchScore) -> dict[str, Any]:
    return {
        "elo": score.elo and round(score.elo, 2) + 0.0,
        "elo_error": score.elo_error and round(score.elo_error, 2),
        "games": score.games,
        "wins": score.wins,
        "draws": score.draws,
        "losses": score.losses,
        "pentanomial": list(score.pentanomial),
    }
