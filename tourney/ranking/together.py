"""How many rounds of a pair a sorter can spare in a row, so that fewer engines are loaded."""

from tourney.ranking.certificate import Certificate
from tourney.ranking.games_needed import forecast

_SHARE = 0.03
"""Of the rounds that the goal is likely to take at least. About half of that goes unused."""
_GROWTH = 1.3
"""Of the rounds, between two forecasts."""
_PAIRS_AN_ENGINE = 2
"""About so many are being played at a time."""


class SpareRounds:
    def __init__(self) -> None:
        self._most, self._next_forecast = 1.0, 0.0

    def together(self, certificate: Certificate, wanted: int) -> int:
        """Up to `wanted`. A field that is soon ranked can spare none."""
        rounds, k = certificate.rounds.total(), certificate.k
        if wanted > 1 and rounds >= max(k, self._next_forecast):
            self._next_forecast = _GROWTH * rounds
            least = rounds + forecast(certificate).low / 2
            self._most = _SHARE * least / min(_PAIRS_AN_ENGINE * k, k * (k - 1) / 2)
        return max(1, int(min(wanted, self._most)))
