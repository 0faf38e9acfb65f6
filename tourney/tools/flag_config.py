"""The config of a command that takes its engines and its conditions from the command line."""

import contextlib
import copy
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tourney.config.config import Config
from tourney.config.families import merged_options
from tourney.config.loading import ConfigSource
from tourney.config.ranking import checked_overrides
from tourney.config.schema import RankingSection, TomlTable
from tourney.config.toml_file import read_table
from tourney.config.validation import validate
from tourney.errors import InputError
from tourney.games.rules import GameName

_USUAL_LIMITS: dict[str, TomlTable] = {
    "chess": {"tc": "10+0.1"},
    "shogi": {"byoyomi": 1.0, "time_margin": 1.0},
}
_ALWAYS_KEPT = ("max_games", "max_time", "forfeits")  # of a file's `[ranking]`


@dataclass(frozen=True)
class GameFlags:
    """How the games are played. Each flag replaces what the `config` file says of the same."""

    config: Path | None = None
    limits: Mapping[str, object] = field(default_factory=dict)  # those that were given
    book: Path | None = None
    options: Mapping[str, str] = field(default_factory=dict)  # for every engine


class FlagConfig:
    """Makes configs that differ in their engines."""

    def __init__(
        self,
        flags: GameFlags,
        overrides: Mapping[str, object],
        ranking: TomlTable,
        ranking_keys: Sequence[str] = (),
    ) -> None:
        """Raises InputError for a flag that is wrong whatever the engines are.

        `ranking` has the command's defaults for `[ranking]`. Of the file's own, only the budget,
        `forfeits` and the `ranking_keys` apply. `overrides` are as in `ConfigSource.load`.
        """
        faults = validate({"limits": dict(flags.limits)})[1]
        if faults:
            raise InputError(*(fault.replace("limits.", "--", 1) for fault in faults.values()))
        self.flags, self._overrides = flags, checked_overrides(overrides)
        self._table = table = read_table(flags.config) if flags.config else {}
        if "byoyomi" in flags.limits:
            table.setdefault("game", "shogi")
        own = table.get("ranking", {})
        if isinstance(own, dict):
            dropped = RankingSection.model_fields.keys() - {*_ALWAYS_KEPT, *ranking_keys}
            table["ranking"] = ranking | {k: v for k, v in own.items() if k not in dropped}
        for key in ("ratings", "tune", "log"):
            table.pop(key, None)
        if flags.book and isinstance(table.setdefault("openings", {}), dict):
            table["openings"]["file"] = str(flags.book.absolute() if flags.config else flags.book)

    @property
    def max_loaded(self) -> int | None:
        """If a flag says."""
        return validate({"max_loaded": self._overrides.get("max_loaded")})[0].max_loaded

    @property
    def game(self) -> GameName | None:
        """If the file or a flag says."""
        if "game" not in self._table:
            return None
        return validate({"game": self._table["game"]})[0].game

    @property
    def folder(self) -> Path:
        """Where the paths of an `[[engine]]` start."""
        return self.flags.config.parent if self.flags.config else Path()

    @property
    def repository(self) -> str:
        """The file's `each.repository`, or else the current folder."""
        each = self._table.get("each")
        if isinstance(each, dict) and isinstance(each.get("repository"), str):
            return str(each["repository"])
        with contextlib.suppress(ValueError):  # on Windows, they may be on different drives
            return os.path.relpath(Path.cwd(), self.folder.resolve())
        return str(Path.cwd())

    def listed_engine(self, name: str) -> TomlTable | None:
        """The file's `[[engine]]` of this name."""
        sections = self._table.get("engine")
        sections = sections if isinstance(sections, list) else []
        return next((s for s in sections if isinstance(s, dict) and s.get("name") == name), None)

    def load(
        self,
        engines: Sequence[TomlTable],
        game: GameName | None = None,
        limits: Mapping[str, object] | None = None,
    ) -> tuple[Config, list[str]]:
        """As much as is sound, and all mistakes. `limits` stand in for those of the flags."""
        table = copy.deepcopy(self._table | {"engine": list(engines)})
        if game:
            table.setdefault("game", game)
        _set_limits(table, dict(limits or self.flags.limits))
        for engine in table["engine"] if self.flags.options else ():
            if isinstance(engine.setdefault("options", {}), dict):
                engine["options"] = merged_options(engine["options"], self.flags.options)
        source = ConfigSource(self.flags.config or Path("flags"), table)
        config, problems = source.load(self._overrides, growing=len(engines) < 2)
        if self.flags.config:
            return config, problems
        plain = (problem.removeprefix(f"{source.path}: ") for problem in problems)
        return config, [problem.removeprefix("ranking: ") for problem in plain]


def _set_limits(table: TomlTable, flags: TomlTable) -> None:
    """Limits given as flags replace all those of the config, apart from `time_margin`."""
    sections = [table, table.get("each"), *table["engine"]]
    limited = [s for s in sections if isinstance(s, dict) and isinstance(s.get("limits"), dict)]
    usual = _USUAL_LIMITS.get(str(table.get("game")).lower(), _USUAL_LIMITS["chess"])
    if not flags and not limited:
        table.setdefault("limits", dict(usual))
    elif flags:
        if not any(section is table for section in limited):
            table["limits"] = usual
            limited.append(table)
        for section in limited:
            margin = section["limits"].get("time_margin")
            section["limits"] = {**flags, "time_margin": margin}
