"""The certificate: every claim that the results so far prove, whoever chose the pairings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from tourney.ranking.arrays import Floats
from tourney.ranking.evidence.counts import strengths
from tourney.ranking.evidence.protocol import Evidence
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.played import Batch, Choice, Streams
from tourney.ranking.summary import Summary, summarise, summarise_tightly


class Certificate:
    """With probability at least 1 - δ, nothing that this ever claims is false.

    It ranks the engines below `k`. Those from `k` up to `goal.field` have left the tournament.
    """

    def __init__(self, k: int, goal: Goal, evidence: Evidence) -> None:
        self.k, self.goal, self.evidence = k, goal, evidence
        self.threshold = goal.threshold(k)
        self._field = max(k, goal.field or 0)
        self.rounds: Counter[Pair] = Counter()
        """How many of each pair's rounds have been added."""
        self.choices: list[Choice] = []
        self._strength: Floats | None = None
        self._working: Summary | None = None

    def update(self, streams: Streams, choices: Sequence[Choice] = ()) -> set[Pair]:
        """Take in what the streams and the list of all choices have gained since the last call.

        A batch must be given no later than its first round. Returns the pairs that have grown.
        """
        for choice in choices[len(self.choices) :]:
            self.evidence.add_choice(choice)
            self.choices.append(choice)
            if not isinstance(choice, Batch) or choice.stalled:
                self._working = None
        rounds = self.rounds
        grown = {pair for pair, stream in streams.items() if len(stream) > rounds.get(pair, 0)}
        for pair in grown:
            self.add(pair, bytes(streams[pair][rounds[pair] :]))
        return grown

    def add(self, pair: Pair, results: bytes) -> None:
        """Append the next results of the pair's stream."""
        self._begin_change(pair)
        self.rounds[pair] += len(results)
        self.evidence.add(pair, bytes(results))

    def add_until_claim(self, pair: Pair, results: bytes) -> int | None:
        """Append results up to the first that certifies something new; say how many that took."""
        self._begin_change(pair)
        used = self.evidence.add_until_claim(pair, results)
        self.rounds[pair] += len(results) if used is None else used
        return used

    @property
    def table(self) -> Floats:
        """The five counts of every pair, from either side: `table[i, j, 4]` is i's double wins."""
        return self.evidence.counts.table[: self.k, : self.k]

    def credited(self) -> Floats:
        """As `table`, for the credits on which the claims for i against j stand."""
        return self.evidence.counts.credited()[: self.k, : self.k]

    def bounds(self) -> Floats:
        """The least margin that the evidence on i and j shows i to be within of j."""
        return self.evidence.bounds()[: self.k, : self.k]

    def rough_bounds(self) -> Floats:
        """As `bounds`, or quicker: it need tell only which are 0, and which within the goal's."""
        return self.evidence.rough_bounds()[: self.k, : self.k]

    def counts(self) -> dict[Pair, tuple[int, ...]]:
        """The five counts of each pair that has a round that is not blank."""
        pairs = [pair for pair, rounds in self.rounds.items() if rounds and pair[1] < self.k]
        table = self.table
        counts = {pair: tuple(map(int, table[pair].tolist())) for pair in pairs}
        return {pair: five for pair, five in counts.items() if any(five)}

    def progress(self) -> Floats:
        """How near the evidence is to showing that i may stand above j, from 0 to 1."""
        evidence = self.evidence.log_evidence(self.goal.margin)[: self.k, : self.k]
        settled = self.rough_bounds() <= self.goal.margin
        progress: Floats = (evidence / self.threshold).clip(settled, 1)
        return progress

    def strength(self) -> Floats:
        """Estimated ratings, in logits."""
        if self._strength is None:
            self._strength = strengths(self.table)
        return self._strength

    def summary(self) -> Summary:
        claims = self.evidence.infer(self.bounds(), self.goal.margin)
        placed = self.evidence.counts.table[: self.k].sum(axis=(1, 2)) > 0
        summary = summarise_tightly(claims, self.goal, self.strength(), placed)
        fit = self.evidence.fit()
        return replace(summary, fit=fit, disproved=summary.disproved or bool(fit and fit.failed))

    def working_summary(self) -> Summary:
        """From the rough bounds, in the order that settles the most pairs."""
        if self._working is None:
            claims = self.evidence.infer(self.rough_bounds(), self.goal.margin)
            self._working = summarise(claims, self.goal, self.strength())
        return self._working

    def has_ended(self) -> bool:
        """Whether the goal is met, or no game could bring it nearer. Quicker than `summary`."""
        summary = self.working_summary()
        return summary.met or not summary.open.any()

    def _begin_change(self, pair: Pair) -> None:
        self._strength = self._working = None
        if not 0 <= pair[0] < pair[1] < self._field:
            raise ValueError(
                f"{pair} is not a pair of {self._field} engines, the lower index first"
            )
