"""Everyone plays everyone: for a number of rounds, or until the certificate meets the goal."""

from itertools import combinations

from tourney.ranking.certificate import Certificate
from tourney.ranking.goal import Pair
from tourney.ranking.sorters.streams import StreamReader

_GROWTH = 32
"""Between looks at the certificate, each pair's rounds grow by one part in this many."""


async def round_robin(reader: StreamReader, certificate: Certificate) -> list[int]:
    pairs = list(combinations(range(certificate.k), 2))
    while not (summary := certificate.summary()).met and summary.open.any():
        # The pairs that are behind catch up first, as after a newcomer has joined.
        rounds = min(reader.read.get(pair, 0) for pair in pairs)
        await fixed_schedule(reader, certificate, pairs, rounds + 1 + rounds // _GROWTH)
    return list(summary.order)


async def fixed_schedule(
    reader: StreamReader, certificate: Certificate, pairs: list[Pair], rounds: int
) -> None:
    await reader.batch(dict.fromkeys(pairs, rounds), certificate.add)
