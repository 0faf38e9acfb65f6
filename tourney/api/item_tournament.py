"""A tournament among any items, held in memory: which comparison is next, and what they prove."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

from tourney.api.results import Entry, Ranking
from tourney.config.ranking import ranking_settings
from tourney.config.schema import MAX_ENGINES, RankingSection
from tourney.config.validation import validate
from tourney.errors import InputError
from tourney.log.totals import GameTotals
from tourney.ranking.assumptions import start_sorter
from tourney.ranking.conclusion import Conclusion
from tourney.ranking.estimates import Bound
from tourney.ranking.goal import GOAL_MET, Pair
from tourney.ranking.methods import SORTERS
from tourney.ranking.played import Played, cut
from tourney.ranking.ratings import UNKNOWN_ERROR
from tourney.ranking.settings import Question, RatingSettings
from tourney.ranking.shares import first_shares
from tourney.runner.pairs import PairChooser
from tourney.standings.table import Row, tabulate
from tourney.views.wording.assumptions import misfit

T = TypeVar("T")
_SCORES = (0, 0.5, 1)


class Call(NamedTuple):
    pair: Pair
    number: int  # its place in the pair's stream
    swapped: bool


def _ranking_section(
    concurrency: int, seed: int, settings: dict[str, str | float]
) -> RankingSection:
    file, problems = validate({"ranking": dict(settings), "concurrency": concurrency, "seed": seed})
    if problems:
        raise InputError(*(problem.removeprefix("ranking.") for problem in problems.values()))
    ranking = file.ranking
    if ranking.max_time:
        raise InputError("max_time does not apply to rank(): use max_games")
    if ranking.model == "normalized":
        raise InputError('normalized Elo is for rounds of two games: rank() takes "logistic"')
    is_test = SORTERS[ranking.sorter].is_test
    return ranking.model_copy(update={"model": "logistic"}) if is_test else ranking


class ItemTournament(Generic[T]):
    def __init__(
        self, items: list[T], concurrency: int, seed: int, settings: dict[str, str | float]
    ) -> None:
        ranking = _ranking_section(concurrency, seed, settings)
        if len(items) > MAX_ENGINES:
            raise InputError(f"{len(items)} items, and the limit is {MAX_ENGINES}")
        self._items, self.concurrency = items, concurrency
        self._names = [str(index) for index in range(len(items))]
        self._budget = budget = math.inf if ranking.max_games is None else ranking.max_games
        self._streams: defaultdict[Pair, bytearray] = defaultdict(bytearray)
        self._begun: Counter[Pair] = Counter()
        self._early: dict[tuple[Pair, int], int] = {}  # results that wait for those before them
        self._chooser = PairChooser()
        self._totals = GameTotals()
        # The bare seed would give the very numbers that a caller with the same seed draws.
        self._coin = random.Random(f"which item comes first {seed}")
        asked = ranking_settings(ranking)
        goal = replace(asked.goal, shares=first_shares(asked.method, asked.goal, len(items)))
        self._question = Question(self._names, asked.method, goal, seed)
        played = Played(self._streams)
        self._sorter_driver = start_sorter(self._question, played, lambda read: budget - read)

    @property
    def finished(self) -> bool:
        return self._sorter_driver.order is not None

    def begin(self) -> Call | None:
        """The comparison to make next, if one is worth beginning now."""
        requests = [] if self.finished else self._sorter_driver.advance(self.concurrency)
        pair = self._chooser.choose(None, requests, self._begun.__getitem__, self.concurrency)
        if self._budget < 1 or not pair:
            return None
        self._budget -= 1
        self._begun[pair] += 1
        # A fair coin, so that a comparison that favours its first argument favours no item.
        return Call(pair, self._begun[pair] - 1, self._coin.random() < 0.5)

    def arguments(self, call: Call) -> list[T]:
        return [self._items[index] for index in call.pair[:: -1 if call.swapped else 1]]

    def record(self, call: Call, score: object) -> None:
        if score not in _SCORES:
            raise InputError(f"compare returned {score!r}, where 1, 0.5 or 0 was expected")
        halves = _SCORES.index(score)
        halves = 2 - halves if call.swapped else halves
        self._totals.add(
            self._names[call.pair[0]], self._names[call.pair[1]], halves / 2, "compared"
        )
        self._early[call.pair, call.number] = 2 * halves
        stream = self._streams[call.pair]
        while (call.pair, len(stream)) in self._early:
            stream.append(self._early.pop((call.pair, len(stream))))

    def ranking(self) -> Ranking[T]:
        question, driver = self._question, self._sorter_driver
        streams = cut(self._streams, driver.read, question.k) if self.finished else self._streams
        conclusion = Conclusion(question, streams, driver.choices, self.finished)
        summary, sprt, state = conclusion.summary, conclusion.sprt, conclusion.state
        rows = tabulate(self._totals, self._names, RatingSettings(), summary).rows
        games = 0 if state in GOAL_MET else conclusion.games_needed
        return Ranking(
            state.value,
            self._totals.games,
            tuple(map(self._entry, rows)),
            summary.settled_pairs,
            summary.total_pairs,
            sprt.decision if sprt else None,
            assume=conclusion.certificate.goal.assume,
            certified_margin=conclusion.certified_margin,
            # A forecast counts two games to a round, and here a round is one comparison.
            games_needed=None if games is None else math.ceil(games / 2),
            warnings=tuple(self._warnings(conclusion)),
        )

    def _entry(self, row: Row) -> Entry[T]:
        item, error = self._items[row.index], row.error if row.error < UNKNOWN_ERROR else None
        ranks, bound = (row.rank_best, row.rank_worst), row.bound or Bound()
        return Entry(item, *ranks, row.elo, row.games, 0, error, *row.results, *bound)

    def _warnings(self, conclusion: Conclusion) -> Iterator[dict[str, str]]:
        summary = conclusion.summary
        for cycle in summary.cycles:
            chain = " beats ".join(str(self._items[i]) for i in (*cycle, cycle[0]))
            yield {"kind": "cycle", "text": f"Cycle: {chain}. Each of these results is certified."}
        if conclusion.is_withdrawn:
            yield {"kind": "elo_misfit", "text": misfit(list(map(str, self._items)), summary.fit)}
