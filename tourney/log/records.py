"""The journal's records, apart from sessions and games, which have files of their own.

These classes own the log's format. A default here is what a log means by leaving the key out, so it
must never change.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, model_serializer

from tourney.engines import secrets
from tourney.ranking.evidence.betting import BETS
from tourney.ranking.goal import Pair, pair_of
from tourney.ranking.played import Batch, Choice, Stake, Withdrawal

Amount = Annotated[float, Field(gt=0, le=1)]
Count = Annotated[int, Field(ge=0, lt=2**63)]
Facts = dict[str, Any]


class Fields(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


def set_only(facts: Facts) -> Facts:
    return {key: value for key, value in facts.items() if value is not None and value is not False}


class Fixed(Fields):
    """What may not change once games have been played.

    The log has it as a flat table of dotted keys. That leaves out what is unset, so that a later
    release can add keys without old logs seeming to differ.
    """

    def facts(self) -> Facts:
        raise NotImplementedError

    @model_serializer
    def _as_logged(self) -> Facts:
        return self.facts()

    def changes_to(self, later: Self) -> Iterator[str]:
        """Letter case plays no part in a key."""
        ours, theirs = self.facts(), later.facts()
        labels = {key.lower(): key for key in (*ours, *theirs)}
        old, new = ({key.lower(): value for key, value in each.items()} for each in (ours, theirs))
        for key, label in labels.items():
            if secrets.same(old.get(key), new.get(key)):
                continue
            before, now = (secrets.shown({label: each.get(key)})[label] for each in (old, new))
            if before == now or key.startswith("env."):
                yield f"{label} has changed"
            else:
                before, now = ("unset" if value is None else value for value in (before, now))
                yield f"{label} has changed from {before} to {now}"


class TypedRecord(Fields):
    TYPE: ClassVar[str]

    def as_json(self) -> dict[str, Any]:
        return {"type": self.TYPE, **self.model_dump(exclude_none=True)}


class WorkerJoined(TypedRecord):
    """Comes before a cluster worker's first game in a run."""

    TYPE = "worker"

    name: str
    speed: float | None = None  # nodes a second


class LoggedBatch(TypedRecord):
    """Rounds that were planned together. It is on the disk before any of them begins."""

    TYPE = "batch"

    engines: list[str]
    rounds: list[tuple[Count, Count, Count, Count]]  # two of those by place, first round, count
    known: Count
    stalled: list[Count] = []
    distances: list[tuple[Count, Count, Annotated[int, Field(ge=1, le=2)]]] | None = None
    stakes: list[tuple[Count, Count, Amount]] | None = None

    @classmethod
    def of(cls, batch: Batch, names: Sequence[str]) -> Self:
        engines = sorted({engine for pair in (*batch.rounds, *batch.stakes) for engine in pair})
        place = {engine: n for n, engine in enumerate(engines)}
        return cls(
            engines=[names[engine] for engine in engines],
            rounds=[(place[i], place[j], *span) for (i, j), span in batch.rounds.items()],
            known=batch.known,
            stalled=list(batch.stalled),
            distances=[(place[i], place[j], d) for (i, j), d in batch.distances.items()] or None,
            stakes=[(place[i], place[j], a) for (i, j), a in batch.stakes.items()] or None,
        )

    def choices(self, index: Mapping[str, int]) -> list[Choice]:
        def pair(i: int, j: int) -> Pair:
            return pair_of(index[self.engines[i]], index[self.engines[j]])

        rounds = {pair(i, j): (first, count) for i, j, first, count in self.rounds}
        distances = {pair(i, j): distance for i, j, distance in self.distances or ()}
        stakes = {pair(i, j): amount for i, j, amount in self.stakes or ()}
        return [Batch(rounds, self.known, tuple(self.stalled), distances, stakes)]


class LoggedStakes(TypedRecord):
    """Parts of δ for direct evidence: two engines, a bet, its first round, and the amount."""

    TYPE = "stakes"

    stakes: list[tuple[str, str, Annotated[int, Field(ge=0, lt=len(BETS))], Count, Amount]]

    def choices(self, index: Mapping[str, int]) -> list[Choice]:
        return [
            Stake(pair_of(index[one], index[other]), bet, start, amount)
            for one, other, bet, start, amount in self.stakes
        ]


class LoggedWithdrawal(TypedRecord):
    """The games contradicted the Elo model. Only direct evidence counts from here on."""

    TYPE = "withdrawal"

    def choices(self, index: Mapping[str, int]) -> list[Choice]:
        return [Withdrawal()]


LoggedChoice = LoggedBatch | LoggedStakes | LoggedWithdrawal


def logged_choices(choices: Sequence[Choice], names: Sequence[str]) -> list[LoggedChoice]:
    records: list[LoggedChoice] = []
    stakes = []
    for choice in choices:
        match choice:
            case Batch():
                records.append(LoggedBatch.of(choice, names))
            case Stake((i, j), bet, start, amount):
                stakes.append((names[i], names[j], bet, start, amount))
            case Withdrawal():
                records.append(LoggedWithdrawal())
    return [*records, LoggedStakes(stakes=stakes)] if stakes else records


_Line = tuple[Count, Annotated[str, Field(pattern="^[0-9a-f]{1,16}$")]]  # a place and a key


class Deal(TypedRecord):
    """Openings that no other round has, for planned rounds. It is on the disk before they begin."""

    TYPE = "deal"

    # Two engines, the number of their first opening here, and the openings.
    pairings: list[tuple[str, str, Count, Annotated[list[_Line], Field(min_length=1)]]]


class LoggedWarning(TypedRecord):
    """A warning that was printed during a run, and cannot be worked out from its games."""

    TYPE = "warning"

    kind: str
    text: str


class Absent(TypedRecord):
    """The engines that the user has listed and that cannot play. It replaces the one before.

    While there are any, the goal does not count as met.
    """

    TYPE = "absent"

    engines: dict[str, str]  # by name, the cause


class Void(TypedRecord):
    """Sets rounds aside. They no longer count, and are played again under the same numbers."""

    TYPE = "void"

    time: float
    engine: str
    ending: str | None = None
    since: float | None = None
    before: float | None = None
    rounds: list[tuple[str, str, list[Count]]]  # two engines, and numbers of their rounds

    @property
    def round_count(self) -> int:
        return sum(len(numbers) for *_, numbers in self.rounds)


class End(TypedRecord):
    """Closes a run, with the claims that it printed."""

    TYPE = "end"

    state: str
    games: int
    order: list[str]
    ranks: list[tuple[int, int]]  # in that order
    settled_pairs: int
    certified_margin: float | None = None
    decision: str | None = None  # an SPRT's, or a bisection's
    at_fault: list[str] | None = None  # the commits of which a bisection has convicted one
    # The rounds that a finished sorter read, as [engine, engine, rounds] by place in the config.
    # Its certificate stands on these, not on what happened to be played ahead of them.
    read: list[tuple[int, int, int]] | None = None


class PastEnd(End):
    """Closes a run that had other rules than today's. Its order is history, and no claim.

    It took every game as evidence, and after a cycle it may have inferred more than we do.
    """
