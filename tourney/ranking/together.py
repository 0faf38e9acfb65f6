"""How many rounds a sorter can spare, so that pairs play several in a row and load less."""

import numpy as np

from tourney.ranking.certificate import Certificate
from tourney.ranking.games_needed import forecast
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.ranking.settings import Question

_SHARE = 0.04
"""Of the rounds that the goal is likely to take. About half of that goes unused."""
_GROWTH = 1.3
"""Of the rounds, between two forecasts."""


class SpareRounds:
    def __init__(self, question: Question) -> None:
        self._anchor, self._placing = question.anchor, question.placing
        self._spare = self._next_forecast = 0.0

    def of(self, certificate: Certificate) -> float:
        """In all. A field that is soon ranked can spare next to none."""
        rounds = certificate.rounds.total()
        if rounds >= max(certificate.k, self._next_forecast):
            self._next_forecast = _GROWTH * rounds
            # Chance widens the estimates, and even gaps are the cheapest, so this is too few.
            elo = certificate.strength() / LOGIT_PER_ELO
            even = np.linspace(elo.min(), elo.max(), len(elo))[elo.argsort().argsort()]
            more = forecast(
                certificate, anchor=self._anchor, placing=self._placing, elo=even.tolist()
            )
            self._spare = _SHARE * (rounds + more.games / 2)
        return self._spare
