"""What it costs to run a sorter: planning time, replay time, and games wasted by many slots."""

import heapq
import time
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from tourney.ranking.driver import SorterDriver
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.methods import Method
from tourney.runner.assignment import most_behind
from tourney.simulation.matrix import Matrix
from tourney.simulation.random_results import RandomResults

DRAW_RATE = 0.4
SLOTS = 64


@dataclass(frozen=True)
class Live:
    played: int
    """Games of the rounds begun, which includes those that the sorter never read."""
    read: int
    """Games that the sorter read, which is all that one slot would have played."""
    planning: float
    """Processor seconds in `advance`, called after every round."""
    pause: float
    """The longest of those calls."""
    replay: float
    """Processor seconds to resume from the finished streams."""


def live(matrix: Matrix, method: Method, goal: Goal, games: int, seed: int) -> Live:
    """Play rounds of uneven length, one in each slot, by the runner's rule, up to `games` games."""
    k, rng = len(matrix.mu), np.random.default_rng(seed)
    shuffled = rng.permutation(k)
    results_source = RandomResults(matrix.mu[shuffled][:, shuffled], DRAW_RATE, seed)
    streams: dict[Pair, bytearray] = defaultdict(bytearray)
    begun: Counter[Pair] = Counter()
    finished: set[tuple[Pair, int]] = set()
    running: list[tuple[float, Pair, int]] = []
    pauses: list[float] = []
    now, played = 0.0, 0

    def start_sorting() -> SorterDriver:
        return SorterDriver(method, k, goal, streams, names=matrix.names, seed=seed)

    sorter_driver = start_sorting()
    while played < games:
        before = time.process_time()
        requests = sorter_driver.advance()
        pauses.append(time.process_time() - before)
        if not requests:
            break
        while len(running) < SLOTS and (request := most_behind(requests, begun, SLOTS)):
            length = rng.lognormal(0, 0.5, 2).sum()
            heapq.heappush(running, (now + length, request.pair, begun[request.pair]))
            begun[request.pair] += 1
            played += 2
        now, pair, number = heapq.heappop(running)
        finished.add((pair, number))
        while (pair, end := len(streams[pair])) in finished:
            finished.remove((pair, end))
            streams[pair] += results_source.results(pair, end, end + 1)

    before = time.process_time()
    start_sorting().advance()
    replay = time.process_time() - before
    return Live(played, 2 * sum(sorter_driver.read.values()), sum(pauses), max(pauses), replay)
