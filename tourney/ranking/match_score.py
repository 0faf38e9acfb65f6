"""The score of one engine against another over whole rounds, in the figures that testers quote."""

import math
from dataclasses import dataclass

from tourney.ranking.estimates import Bound, least_lead
from tourney.ranking.ratings import LOGIT_PER_ELO, Z95
from tourney.ranking.results import BLANK

# Half won and half lost. They keep a 100% score finite, and a few equal results from looking exact.
_PRIOR_ROUNDS = 0.25


@dataclass(frozen=True)
class MatchScore:
    """From the first engine's side."""

    pentanomial: tuple[int, ...]  # the rounds in which it took 0, ½, 1, 1½ and 2 points
    wins: int
    draws: int
    losses: int
    elo: float | None  # its lead in logistic Elo; None before the first round
    elo_error: float | None  # half of the 95% interval, or the distance to the bound
    bound: Bound | None = None  # if one engine won every game

    @property
    def rounds(self) -> int:
        return sum(self.pentanomial)

    @property
    def games(self) -> int:
        return 2 * self.rounds

    @property
    def leader(self) -> int | None:
        """0 or 1 if the interval shows that engine to be the stronger."""
        if self.elo is None or self.elo_error is None or abs(self.elo) <= self.elo_error:
            return None
        return int(self.elo < 0)


def match_score(results: bytes, splits: int) -> MatchScore:
    """`results` has each round's half-points, or a blank. In `splits`, each engine won a game."""
    results = results.replace(bytes([BLANK]), b"")
    counts = tuple(results.count(half_points) for half_points in range(5))
    wins = 2 * counts[4] + counts[3] + splits
    losses = 2 * counts[0] + counts[1] + splits
    draws = 2 * len(results) - wins - losses
    if not results:
        return MatchScore(counts, 0, 0, 0, None, None)
    weight = len(results) + _PRIOR_ROUNDS
    mean = (sum(results) / 4 + _PRIOR_ROUNDS / 2) / weight
    squares = sum(n * (half_points / 4 - mean) ** 2 for half_points, n in enumerate(counts))
    error = math.sqrt(squares + _PRIOR_ROUNDS / 4) / weight
    elo = math.log(mean / (1 - mean)) / LOGIT_PER_ELO
    if len(results) in (counts[0], counts[4]):
        lead = least_lead(2 * len(results))
        bound = Bound(at_least=lead) if counts[4] else Bound(at_most=-lead)
        return MatchScore(counts, wins, draws, losses, elo, abs(elo) - lead, bound)
    slope = 1 / (mean * (1 - mean) * LOGIT_PER_ELO)
    return MatchScore(counts, wins, draws, losses, elo, Z95 * slope * error)
