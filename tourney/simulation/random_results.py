"""Made-up results with given expected scores."""

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.goal import Pair


def round_odds(mu: float, draw_rate: float | None) -> Floats:
    """The chance of each of the five results.

    With no draw rate a round is one decisive comparison, as in the papers. Otherwise it is two
    independent games, each drawn with probability rate · 2·min(μ, 1 - μ).
    """
    if draw_rate is None:
        return np.array([1 - mu, 0, 0, 0, mu])
    draw = draw_rate * 2 * min(mu, 1 - mu)
    game = np.array([1 - mu - draw / 2, draw, mu - draw / 2])
    return np.convolve(game, game)


class RandomResults:
    """An endless stream for each pair, the same whatever order they are asked for in."""

    def __init__(self, mu: Floats, draw_rate: float | None, seed: int) -> None:
        self._mu, self._draw_rate, self._seed = mu, draw_rate, seed
        self._streams: dict[Pair, tuple[bytearray, np.random.Generator, Floats]] = {}

    def results(self, pair: Pair, start: int, end: int) -> bytes:
        if pair not in self._streams:
            cuts = round_odds(float(self._mu[pair]), self._draw_rate).cumsum()[:-1]
            self._streams[pair] = bytearray(), np.random.default_rng([self._seed, *pair]), cuts
        stream, rng, cuts = self._streams[pair]
        if end > len(stream):
            chance = rng.random(end - len(stream) + 64)
            stream += (chance >= cuts[:, None]).sum(axis=0, dtype=np.uint8).tobytes()
        return bytes(stream[start:end])
