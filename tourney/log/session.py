"""The record that opens each run. No config code takes part in its format.

A default here is what a log means by leaving the key out, so it must never change.
"""

from dataclasses import asdict, replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from tourney.engines.conditions import Conditions, ScoreRule
from tourney.games.rules import GameName, Impasse, Rules
from tourney.log.journal import VERSION
from tourney.log.logged_engine import LoggedEngine
from tourney.log.records import Count, Facts, Fields, Fixed, TypedRecord, set_only
from tourney.ranking.goal import Assumption, ForfeitRule, Goal, Shares
from tourney.ranking.methods import Method
from tourney.ranking.settings import RankingSettings, RatingSettings
from tourney.ranking.sprt import Sprt

# These ranges are what the statistics can compute with. A config's ranges may be narrower.
_Chance = Annotated[float, Field(gt=0, lt=1)]
_Elo = Annotated[float, Field(ge=-1000, le=1000)]


class LoggedRanking(Fields, extra="forbid"):
    """The sorter, the goal and the budget of a run."""

    sorter: str = "frontier"
    delta: _Chance = 0.05
    margin: Annotated[_Elo, Field(ge=0)]
    agreement: Annotated[float, Field(gt=0, le=1)] = 1.0
    top: Annotated[Count, Field(ge=1)] | None = None
    assume: Assumption = "no-cycles"
    forfeits: ForfeitRule = "doubt"
    precision: Annotated[_Elo, Field(gt=0)] | None = None
    place: list[str] | None = None
    max_games: Count | None = None
    max_time: Annotated[float, Field(gt=0)] | None = None
    oracle: str | None = None
    rounds: Count | None = None
    elo0: _Elo | None = None
    elo1: _Elo | None = None
    alpha: _Chance | None = None
    beta: _Chance | None = None
    model: Literal["normalized", "logistic"] | None = None

    @classmethod
    def of(cls, settings: RankingSettings, max_games: int | None, max_time: float | None) -> Self:
        """States every setting that decides a claim, so that no default is needed to read it."""
        method, goal = settings.method, settings.goal
        return cls(
            sorter=method.name,
            delta=goal.delta,
            margin=goal.margin,
            agreement=goal.agreement,
            top=goal.top,
            assume=goal.assume,
            forfeits=settings.forfeits,
            precision=goal.precision,
            place=list(settings.place) or None,
            max_games=max_games,
            max_time=max_time,
            oracle=method.oracle if method.name == "pac" else None,
            rounds=method.rounds,
            **(vars(method.sprt) if method.sprt else {}),
        )

    def settings(self) -> RankingSettings:
        test = None
        if self.elo0 is not None and self.elo1 is not None:
            rates = self.alpha or 0.05, self.beta or 0.05
            test = Sprt(self.elo0, self.elo1, *rates, self.model or "normalized")
        return RankingSettings(
            Method(self.sorter, self.oracle or "merge-sort", self.rounds, test),
            Goal(
                self.delta,
                self.margin,
                self.agreement,
                self.top,
                assume=self.assume,
                precision=self.precision,
            ),
            self.forfeits,
            tuple(self.place or ()),
        )


class LoggedRatings(Fields):
    anchor: str | None = None
    anchor_elo: float = 0
    advantage: bool = False
    fixed: dict[str, Annotated[float, Field(ge=-10_000, le=10_000)]] | None = None
    history: list[str] | None = None  # as the config has it
    history_digest: str | None = None  # of the record that has its games

    def settings(self) -> RatingSettings:
        return RatingSettings(self.anchor, self.anchor_elo, self.advantage, self.fixed or {})


_KEYS = {
    "book": "openings.file",
    "plies": "openings.plies",
    "repeat": "openings.repeat",
    "keep_colours": "openings.keep_colours",
    "max_plies": "adjudication.max_plies",
    "use_move_number": "adjudication.use_move_number",
    "resign": "adjudication.resign",
    "draw": "adjudication.draw",
    "tablebase_pieces": "adjudication.syzygy",
}


class LoggedConditions(Fixed):
    """All that decides the games besides the engines."""

    model_config = ConfigDict(alias_generator=lambda f: _KEYS.get(f, f), populate_by_name=True)

    game: GameName
    chess960: bool = False
    impasse: Impasse | None = None  # in shogi
    variant: str | None = None
    seed: int
    book: str | None = None  # its fingerprint
    plies: int | None = None
    repeat: bool = False
    keep_colours: bool = False  # the engine listed earlier has the first side in all their games
    max_plies: int
    use_move_number: bool = False
    resign: ScoreRule | None = None
    draw: ScoreRule | None = None
    tablebase_pieces: int | None = None

    def facts(self) -> Facts:
        facts = {_KEYS.get(name, name): value for name, value in self}
        rules = {key: asdict(value) for key, value in facts.items() if isinstance(value, ScoreRule)}
        return set_only(facts | rules)


class LoggedTunedOption(Fields):
    start: float
    min: float
    max: float
    step: Annotated[float, Field(gt=0)]
    whole: bool  # whether the engine takes only whole numbers
    rate: Annotated[float, Field(gt=0)] | None = None  # in place of the tuning's


class LoggedTuning(Fields):
    """What `tourney tune` was asked to do. The session's engines are this one, twice."""

    engine: str
    options: Annotated[dict[str, LoggedTunedOption], Field(min_length=1)]
    rounds: Annotated[Count, Field(ge=1)]
    rate: Annotated[float, Field(gt=0)]
    match_rounds: Count = 0  # of the closing match against the starting values


class LoggedBisection(Fields):
    """The names that `tourney bisect` was given. A `commits` record has what they stood for."""

    good: str
    bad: str


class Session(TypedRecord):
    """Opens each run: who plays, under what conditions, to find out what."""

    TYPE = "session"

    time: float
    tourney: str  # its version
    title: str
    machine: str
    concurrency: int | None = None  # None on a cluster
    book: str | None = None  # its file name
    book_size: int | None = None
    editable_only: bool | None = None  # lines that XBoard's `edit` cannot give are left out
    move_timeout: Annotated[float, Field(gt=0)] | None = None
    config: str | None = None  # its file, from the log folder
    flags: dict[str, str | int | float | list[str]] = Field(
        default_factory=dict
    )  # given over the file's
    fresh: bool = False
    follow: bool = False
    keep_going: bool = False  # past the goal, to narrow the margin
    same_run: bool = False  # as the previous session, with another field
    conditions: LoggedConditions
    # Added to the seed, in a log that began with a history. That may hold an earlier log's games,
    # which the same seed would play again.
    seed_offset: Count | None = None
    engines: Annotated[dict[str, LoggedEngine], Field(min_length=2)]  # in the config's order
    ranking: LoggedRanking
    shares: Shares = Shares()
    ratings: LoggedRatings
    tuning: LoggedTuning | None = None
    bisection: LoggedBisection | None = None
    as_written: Facts | None = None  # config keys that `conditions` shortens or leaves out
    bounds_adjudicated: bool = Field(default=True, exclude=True)  # or only exact scores did

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        if self.ratings.anchor is not None and self.ratings.anchor not in self.engines:
            raise ValueError("the anchor is not one of the engines")
        shares = self.shares
        parts = shares.pairs, shares.stakes, shares.leader
        are_parts = shares.pairs > 0 and min(parts) >= 0 and sum(parts) <= 1 + 1e-9
        if not (are_parts and 0 < shares.pooled <= 1):
            raise ValueError("the shares of delta do not add up")
        if self.settings.method.sprt and len(self.engines) != 2:
            raise ValueError("an SPRT has two engines")
        return self

    def as_json(self) -> dict[str, Any]:
        return {"type": self.TYPE, "format": VERSION} | super().as_json()

    @cached_property
    def rules(self) -> Rules:
        logged = self.conditions
        return Rules(logged.game, logged.chess960, logged.impasse or "27-point", logged.variant)

    @cached_property
    def game_conditions(self) -> Conditions:
        logged = self.conditions
        limits = logged.max_plies, logged.resign, logged.draw
        return Conditions(self.rules, *limits, use_move_number=logged.use_move_number)

    @cached_property
    def settings(self) -> RankingSettings:
        settings = self.ranking.settings()
        return replace(settings, goal=replace(settings.goal, shares=self.shares))

    @property
    def config_keys(self) -> Facts:
        """The conditions as the config had them."""
        keys = self.conditions.facts() | {_KEYS["book"]: self.book, _KEYS["tablebase_pieces"]: None}
        swap = {"openings.swap": False} if self.conditions.keep_colours else {}
        return keys | (self.as_written or {}) | swap

    def opening_number(self, round_number: int, leg: int) -> int:
        """Among its pairing's. Where colours are kept, each game has an opening of its own."""
        return 2 * round_number + leg if self.conditions.keep_colours else round_number

    def with_goal(self, **settings: object) -> "Session":
        """The same run, asked another question."""
        fields = self.model_dump()
        return Session.model_validate(fields | {"ranking": fields["ranking"] | settings})

    def continues(self, earlier: "Session") -> bool:
        """Whether the sorter can repeat its steps through the earlier run and go on from there.

        Under a time budget its plans follow the wall clock, so they cannot be repeated. Nor can
        the moments at which `keep_going` narrowed the margin.
        """
        return (
            self.tourney == earlier.tourney
            and list(self.engines) == list(earlier.engines)
            and self.settings == earlier.settings
            and self.ratings.fixed == earlier.ratings.fixed
            and self.ratings.history_digest == earlier.ratings.history_digest
            and self.ranking.max_games == earlier.ranking.max_games
            and not self.ranking.max_time
            and not earlier.ranking.max_time
            and not (self.keep_going or earlier.keep_going)
        )
