"""What a name on the command line stands for: a config's engine, a revision, or a program."""

import contextlib
import os
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tourney.builds.build import Build, build
from tourney.builds.repository import Repository
from tourney.config.schema import TomlTable
from tourney.engines import locate
from tourney.engines.check.detection import EngineInfo, detect_protocols
from tourney.engines.spec import Commit, Recipe
from tourney.errors import InputError, StartError
from tourney.events import Emit
from tourney.games.rules import GameName
from tourney.tools import discovery
from tourney.tools.discovery import Program
from tourney.tools.flag_config import FlagConfig

_NO_PLACEHOLDERS = str.maketrans("{}", "()")  # as in HEAD@{1}


@dataclass(frozen=True)
class NamedEngine:
    given: str
    keys: TomlTable  # of its `[[engine]]`, as far as they are known without starting it
    plays: dict[GameName, EngineInfo] | None = None  # None where a config says that
    commit: Commit | None = None  # if the name is a revision
    build: Build | None = None  # which keeps it in the cache

    @property
    def is_revision(self) -> bool:
        return "revisions" in self.keys

    def section(self, game: GameName) -> TomlTable:
        if self.plays is None:
            return self.keys
        if game not in self.plays:
            raise InputError(f"{self.given}: {discovery.why_not(self.plays, game)}")
        info = self.plays[game]
        if self.build:
            return self.keys | discovery.detected_keys(info)
        return discovery.engine_section(Program(self.given), info, Path(), game)


class EngineFinder:
    """Its methods raise InputError for a name that gives no engine."""

    def __init__(self, configs: FlagConfig, recipe: Recipe | None, emit: Emit) -> None:
        self._configs, self._recipe, self._emit = configs, recipe, emit

    async def find(self, given: str) -> NamedEngine:
        """It builds nothing, so it is quick."""
        listed = self._configs.listed_engine(given)
        if listed:
            return NamedEngine(given, listed)
        is_path = os.path.isfile(given) or bool(re.search(r"[/\\]", given))  # noqa: PTH113
        commit = self._commit(given, is_path)
        if commit:
            return self.revision(given, commit)
        if self._configs.flags.config:
            return NamedEngine(
                given, {"command": str(Path(given).absolute()) if is_path else given}
            )
        answer = await discovery.ask(Program(given), self._configs.max_loaded)
        if isinstance(answer, str):
            raise InputError(f"{given}: {answer}")
        return NamedEngine(given, {}, answer)

    async def built(self, engine: NamedEngine) -> NamedEngine:
        """The same, unless it is a revision."""
        if not engine.is_revision:
            return engine
        config, problems = self._configs.load([engine.keys])
        if problems:
            raise InputError(*problems)
        spec = config.engines[0]
        made = await build(spec, self._emit, device=config.hardware.device())
        if made.objection and not spec.force:
            raise InputError(f"{engine.given!r} {made.objection}")
        if self._configs.flags.config:
            return replace(engine, build=made)
        try:
            plays = await detect_protocols(made.spec, self._configs.max_loaded)
            return replace(engine, plays=plays, build=made)
        except StartError as error:
            raise InputError(f"{engine.given}: {error}") from error

    def has_diverged(self, one: NamedEngine, other: NamedEngine) -> bool:
        """Whether each has commits that the other lacks. A shallow clone cannot tell."""
        if not (one.commit and other.commit and self._repository) or self._repository.is_shallow():
            return False
        pairs = (one.commit, other.commit), (other.commit, one.commit)
        return not any(self._repository.is_ancestor(*pair) for pair in pairs)

    def _commit(self, given: str, is_path: bool) -> Commit | None:
        """A branch wins over a program on PATH, where many a short word is one."""
        if not self._repository:
            return None
        commit = self._repository.revision_or_file(given)
        if commit or (_is_program(given) and (is_path or not self._recipe)):
            return commit
        if given.startswith((".", "/", "\\")) or os.path.isfile(given):  # noqa: PTH113
            return None
        try:
            return self._repository.resolve(given)
        except InputError as error:
            raise InputError(f"{given!r:.210} is no program, and there is {error}") from error

    def revision(self, given: str, commit: Commit) -> NamedEngine:
        """By its hash, since the branch may move while others are being built."""
        keys = {"name": given.translate(_NO_PLACEHOLDERS), "revisions": [commit.hash]}
        recipe = self._recipe and {"build": self._recipe.build, "command": self._recipe.program}
        keys |= {"repository": self._configs.repository, **(recipe or {})}
        return NamedEngine(given, keys, commit=commit)

    @cached_property
    def _repository(self) -> Repository | None:
        with contextlib.nullcontext() if self._recipe else contextlib.suppress(InputError):
            return Repository.at(locate.resolve(self._configs.folder, self._configs.repository))
        return None


def _is_program(command: str) -> bool:
    with contextlib.suppress(StartError):
        return command == locate.BUILTIN or bool(locate.find(command, "."))
    return False
