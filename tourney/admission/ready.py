"""What the admission of an engine comes to."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from tourney.builds.build import Build
from tourney.config.families import merged_options
from tourney.engines.check.engine_check import CheckResult
from tourney.engines.identity.guard import KnownEngine
from tourney.engines.spec import EngineSpec
from tourney.log.logged_engine import LoggedEngine


@dataclass(frozen=True)
class ReadyEngine:
    listed: EngineSpec  # as the config has it
    known: KnownEngine
    check: CheckResult
    logged: LoggedEngine
    warnings: tuple[str, ...] = ()  # each begins with a verb
    build: Build | None = None  # of an engine from a commit

    @property
    def spec(self) -> EngineSpec:
        return self.known.spec

    @property
    def name(self) -> str:
        return self.spec.name


@dataclass(frozen=True)
class Broken:
    """It does not start."""

    cause: str


@dataclass(frozen=True)
class Unfit:
    """Its check objects. `force` would let it play."""

    objections: tuple[str, ...]  # each begins with a verb

    @property
    def cause(self) -> str:
        return "; ".join(f"it {objection}" for objection in self.objections)


@dataclass(frozen=True)
class Changed:
    """Another engine has played under its name."""

    changes: tuple[str, ...]

    @property
    def cause(self) -> str:
        return "; ".join(self.changes)


@dataclass(frozen=True)
class Incomplete:
    """A file that it played with, and that its settings name, has gone."""

    cause: str


@dataclass(frozen=True)
class Unbuilt:
    """Its commit does not build."""

    cause: str  # a whole message, which names it


Refusal = Broken | Unbuilt | Unfit | Changed | Incomplete


def with_options(engine: ReadyEngine, name: str, values: Mapping[str, str]) -> ReadyEngine:
    """An admitted engine under another name, with other numbers for some of its options."""
    spec = replace(engine.spec, name=name, options=merged_options(engine.spec.options, values))
    identity = engine.logged.identity
    identity = identity.model_copy(update={"options": merged_options(identity.options, values)})
    logged = engine.logged.model_copy(update={"identity": identity, "signature": None})
    known = replace(engine.known, spec=spec, signature=None)
    return replace(engine, listed=replace(engine.listed, name=name), known=known, logged=logged)
