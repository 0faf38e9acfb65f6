"""The keys of a config file, with their types, ranges and defaults."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    model_validator,
)

from tourney.engines.limits import TimeControl
from tourney.games.rules import GameName, Impasse
from tourney.ranking.goal import Assumption, ForfeitRule
from tourney.ranking.methods import SORTERS
from tourney.text.phrases import did_you_mean

MAX_ENGINES = 1000
MAX_SLOTS = 4096
MAX_NAME = 200
MAX_TUNED = 1000
_YEAR = 366 * 86400
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_AMOUNT = re.compile(
    r"(\d{1,9}(?:\.\d{1,9})?) *(days?|d|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s) *",
    re.ASCII,
)


def parse_duration(value: object) -> float:
    """Seconds, from a number of them or from text such as "8h" or "1h 30m"."""
    text = str(value).strip().lower()
    if re.fullmatch(r"\d{1,9}(\.\d*)?", text, re.ASCII):
        text = f"{float(text):f}s"
    seconds = sum(float(n) * _UNITS[unit[0]] for n, unit in _AMOUNT.findall(text))
    if _AMOUNT.sub("", text) or not 0 < seconds <= _YEAR:
        raise ValueError(f'{value!r} is not a duration of up to a year, such as "8h" or "1h30m"')
    return seconds


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _sorter(name: str) -> str:
    name = name.replace("_", "-")
    if name not in SORTERS:
        hint = did_you_mean(name, SORTERS) or f"; the sorters are {', '.join(SORTERS)}"
        raise ValueError(f"no sorter {name!r}{hint}")
    return name


def _room_for_a_game(engines: int) -> int:
    if engines < 2:
        raise ValueError("should be at least 2, since a game needs two engines")
    return engines


def _variant(name: str) -> str | None:
    from tourney.games.chess.variants import find_variant  # shogi has no use for python-chess

    return find_variant(name[:200])


def _text(value: object) -> str:
    """A TOML value as an engine is given it."""
    if not isinstance(value, str | int | float):
        raise ValueError("should be text, a number, true or false")
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if "\0" in text:
        raise ValueError("may not hold a NUL character")
    return text


def _one_line(value: object) -> str:
    text = _text(value)
    if re.search(r"[\x00-\x1f\x7f\x85\u2028\u2029]", text):
        raise ValueError(
            f"{text!r} holds a line break or another control character. In a Windows path, write "
            "/ for each backslash, or put the path in 'single quotes'"
        )
    return text


def _name(text: str) -> str:
    if not 0 < len(text.strip()) <= MAX_NAME:
        raise ValueError(f"a name has from 1 to {MAX_NAME} characters")
    return text


def _variable(name: str) -> str:
    if not name or "=" in name:
        raise ValueError("is not the name of an environment variable")
    return name


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _sweep_values(value: object) -> object:
    if not isinstance(value, list) or not value:
        raise ValueError("should be a list of the values to try, such as [70, 100, 130]")
    return value


def _glob(pattern: object) -> str:
    if not isinstance(pattern, str) or not 0 < len(pattern.strip()) <= 1000:
        raise ValueError('should be one pattern of up to 1,000 characters, such as "nets/*.nnue"')
    return _one_line(pattern)


def _option_value(value: object) -> float:
    """An integer stays one, since it says that the option takes only whole numbers."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= 1e15:
        raise ValueError("should be a number within ±1e15")
    return value


_Lower = BeforeValidator(_lower)
_Number = BeforeValidator(_not_a_switch)
Text = Annotated[str, PlainValidator(_text)]
OneLine = Annotated[str, PlainValidator(_one_line)]
Count = Annotated[int, Field(ge=1, le=10**15), _Number]
Seconds = Annotated[float, Field(ge=0.001, le=_YEAR), _Number]
Chance = Annotated[float, Field(gt=0, lt=1), _Number]
Elo = Annotated[float, Field(ge=-1000, le=1000), _Number]
Rate = Annotated[float, Field(gt=0, le=1), _Number]
Rating = Annotated[float, Field(ge=-10_000, le=10_000), _Number]
OptionValue = Annotated[float, PlainValidator(_option_value)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class RankingSection(Section):
    sorter: Annotated[str, _Lower, AfterValidator(_sorter)] = "frontier"
    delta: Chance = 0.05
    margin: Annotated[Elo, Field(ge=0)] | None = None
    agreement: Annotated[float, Field(gt=0, le=1), _Number] = 1.0
    top: Count | None = None
    assume: Annotated[Assumption, _Lower] = "no-cycles"
    forfeits: Annotated[ForfeitRule, _Lower] = "doubt"
    precision: Annotated[Elo, Field(gt=0)] | None = None
    place: Annotated[list[Text], BeforeValidator(_listed)] = []
    max_games: Annotated[int, Field(ge=0, le=10**15), _Number] | None = None
    max_time: Annotated[float, BeforeValidator(parse_duration)] | None = None
    oracle: Annotated[Literal["merge-sort", "fpru"], _Lower] | None = None
    rounds: Count | None = None
    elo0: Elo | None = None
    elo1: Elo | None = None
    alpha: Chance | None = None
    beta: Chance | None = None
    model: Annotated[Literal["normalized", "logistic"], _Lower] | None = None


class RatingsSection(Section):
    anchor: str | None = None
    anchor_elo: Rating = 0
    advantage: bool = False
    history: Annotated[list[Annotated[str, PlainValidator(_glob)]], BeforeValidator(_listed)] = []
    fixed: dict[str, Rating] = {}


class LimitsSection(Section):
    tc: Annotated[TimeControl, PlainValidator(lambda v: TimeControl.parse(_text(v)))] | None = None
    byoyomi: Seconds | None = None
    movetime: Seconds | None = None
    nodes: Count | None = None
    depth: Annotated[Count, Field(le=1000)] | None = None
    time_margin: Annotated[float, Field(ge=0, le=3600), _Number] | None = None


class OpeningsSection(Section):
    file: OneLine | None = None
    plies: Annotated[int, Field(ge=0, le=200), _Number] | None = None
    repeat: bool = False
    swap: bool = True


class ScoreSection(Section):
    score: Annotated[int, Field(ge=0, le=100_000), _Number]
    moves: Count = 3
    after: Annotated[int, Field(ge=0, le=10_000), _Number] = 0


class AdjudicationSection(Section):
    max_plies: Annotated[Count, Field(le=20_000)] = 400
    use_move_number: bool = False
    resign: ScoreSection | None = None
    draw: ScoreSection | None = None
    syzygy: Annotated[list[OneLine], BeforeValidator(_listed)] = []


class TimeoutsSection(Section):
    startup: Seconds = 120
    move: Seconds = 300
    recovery: Annotated[float, Field(ge=0, le=_YEAR), _Number] = 600


class ElsewhereSection(Section):
    command: OneLine
    cwd: OneLine | None = None
    fingerprint: Annotated[str, _Lower, Field(pattern="^[0-9a-f]{64}$")] | None = None


class EngineSection(Section):
    name: Annotated[Text, AfterValidator(_name)] | None = None
    command: OneLine | None = None
    args: list[Text] = []
    cwd: OneLine = "."
    env: dict[Annotated[OneLine, AfterValidator(_variable)], Text] = {}
    options: dict[OneLine, OneLine] = {}
    limits: LimitsSection | None = None
    protocol: Annotated[Literal["uci", "usi", "xboard"], _Lower] | None = None
    ponder: bool = False
    restart: bool = False
    force: bool = False
    snapshot: bool = False
    elsewhere: list[ElsewhereSection] = []
    sweep: dict[OneLine, Annotated[list[OneLine], BeforeValidator(_sweep_values)]] = {}
    files: Annotated[str, PlainValidator(_glob)] | None = None
    repository: OneLine | None = None
    revisions: Annotated[list[OneLine], BeforeValidator(_listed)] = []
    build: Text | None = None


class TunedOptionSection(Section):
    start: OptionValue | None = None
    min: OptionValue
    max: OptionValue
    step: OptionValue
    rate: Rate | None = None
    type: Annotated[Literal["int", "float"], _Lower] | None = None

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.min >= self.max:
            raise ValueError(f"min ({self.min}) should be below max ({self.max})")
        if self.start is not None and not self.min <= self.start <= self.max:
            raise ValueError(f"start ({self.start}) should be from {self.min} to {self.max}")
        if not 0 < self.step <= self.max - self.min:
            raise ValueError(f"step ({self.step}) should be above 0 and at most max - min")
        if self.type == "int" and (self.min % 1 or self.max % 1):
            raise ValueError(f"min ({self.min}) and max ({self.max}) of an int should be whole")
        return self


class TuneSection(Section):
    games: Annotated[Count, Field(ge=2, le=10**8)] | None = None
    match_games: Annotated[int, Field(ge=0, le=10**8), _Number] | None = None
    rate: Rate | None = None
    options: Annotated[dict[OneLine, TunedOptionSection], Field(max_length=MAX_TUNED)] = {}


class ConfigFile(Section):
    game: Annotated[GameName, _Lower] = "chess"
    chess960: bool | None = None
    variant: Annotated[Annotated[OneLine, AfterValidator(_variant)] | None, _Lower] = None
    impasse: Annotated[Impasse, _Lower] | None = None
    concurrency: Annotated[Count, Field(le=MAX_SLOTS)] | None = None
    max_loaded: Annotated[Count, AfterValidator(_room_for_a_game)] | None = None
    devices: Annotated[list[OneLine], Field(max_length=MAX_SLOTS)] = []
    affinity: bool = False
    seed: Annotated[int, Field(ge=0, lt=2**63), _Number] = 1
    log: OneLine | None = None
    log_pvs: bool = True
    ranking: RankingSection = RankingSection()
    ratings: RatingsSection = RatingsSection()
    limits: LimitsSection = LimitsSection()
    openings: OpeningsSection = OpeningsSection()
    adjudication: AdjudicationSection = AdjudicationSection()
    timeouts: TimeoutsSection = TimeoutsSection()
    engine: list[EngineSection] = []
    each: EngineSection = EngineSection()
    tune: TuneSection | None = None


SECTIONS: dict[str, type[Section]] = {
    "": ConfigFile,
    "ranking": RankingSection,
    "ratings": RatingsSection,
    "limits": LimitsSection,
    "openings": OpeningsSection,
    "adjudication": AdjudicationSection,
    "resign": ScoreSection,
    "draw": ScoreSection,
    "timeouts": TimeoutsSection,
    "engine": EngineSection,
    "each": EngineSection,
    "elsewhere": ElsewhereSection,
    "tune": TuneSection,
}
TomlTable = dict[str, Any]
