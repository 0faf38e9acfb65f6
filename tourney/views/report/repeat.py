"""A config that repeats a run, rebuilt from its log, and the facts that no config states."""

from pydantic import BaseModel

from tourney.config.schema import SECTIONS, ConfigFile, EngineSection, TomlTable
from tourney.log.logged_engine import LoggedEngine
from tourney.log.records import Facts
from tourney.log.session import Session
from tourney.text.safe import printable
from tourney.text.toml import as_typed, assignment
from tourney.views.formatting import moment, shorten

_WIDEST = 300


def config_lines(session: Session) -> list[str]:
    table = _nested(_run_keys(session), ConfigFile)
    engines = [_engine_section(name, engine) for name, engine in session.engines.items()]
    if all(engine.get("limits") == engines[0].get("limits") for engine in engines):
        for keys in engines:
            table["limits"] = keys.pop("limits", {})
    lines = _assignments(
        {key: value for key, value in table.items() if not isinstance(value, dict)}
    )
    pieces = session.conditions.tablebase_pieces
    for name, section in table.items():
        if isinstance(section, dict) and section:
            lines += ["", f"[{name}]", *_assignments(section)]
        if name == "adjudication" and pieces and "syzygy" not in section:
            lines.append(f"# syzygy named the folders of tables for up to {pieces} pieces")
    for keys, engine in zip(engines, session.engines.values(), strict=True):
        lines += ["", "[[engine]]", *_assignments(keys)]
        lines += [f"# env.{printable(name)} is set, and not shown" for name in engine.identity.env]
    return lines


def _run_keys(session: Session) -> Facts:
    keys = session.config_keys | {"concurrency": session.concurrency}
    ranking = session.ranking.model_dump(exclude_defaults=True)
    if test := session.settings.method.sprt:
        ranking = {key: value for key, value in ranking.items() if key not in ("delta", "margin")}
        ranking |= vars(test)
    else:
        goal = session.settings.goal
        ranking |= {"delta": goal.delta, "margin": goal.margin, "assume": goal.assume}
    keys |= {f"ranking.{key}": value for key, value in ranking.items()}
    ratings = session.ratings.model_dump(exclude_defaults=True)
    return keys | {f"ratings.{key}": value for key, value in ratings.items()}


def _engine_section(name: str, engine: LoggedEngine) -> TomlTable:
    keys: Facts = {"name": name}
    if engine.build:
        keys |= {"repository": engine.build.repository, "revisions": [engine.build.commit]}
        keys |= {"build": engine.build.shown_command}
    table = _nested(keys | {"command": engine.command} | engine.config_keys, EngineSection)
    table.pop("env", None)
    if "options" in table:
        table["options"] = {name: as_typed(value) for name, value in table["options"].items()}
    return table


def _nested(keys: Facts, schema: type[BaseModel]) -> TomlTable:
    """Dotted keys as tables, without those that a log has and a config has not."""
    table: TomlTable = {}
    for key, value in keys.items():
        outer, dot, inner = key.partition(".")
        known = outer not in SECTIONS or not dot or inner in SECTIONS[outer].model_fields
        if value is None or outer not in schema.model_fields or not known:
            continue
        if dot:
            table.setdefault(outer, {})[inner] = value
        else:
            table[outer] = value
    return table


def _assignments(table: TomlTable) -> list[str]:
    return [_escaped(assignment(key, _without_point(value))) for key, value in table.items()]


def _without_point(value: object) -> object:
    """Whole numbers as people write them."""
    if isinstance(value, dict):
        return {key: _without_point(item) for key, item in value.items()}
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)
    return value


def _escaped(toml: str) -> str:
    """The page would show these characters in escapes that TOML cannot read."""
    return "".join(c if c.isprintable() else f"\\U{ord(c):08X}" for c in toml)


def run_facts(session: Session) -> dict[str, str]:
    facts = {
        "openings": session.book or "random, from the seed",
        "book fingerprint": session.conditions.book,
        "games at once": session.concurrency or "a cluster",
        "machine": session.machine,
        "tourney": session.tourney,
        "last started": moment(session.time),
    }
    return {key: shorten(str(value), _WIDEST) for key, value in facts.items() if value}


def engine_facts(engine: LoggedEngine) -> dict[str, str]:
    facts = {"calls itself": engine.title, "fingerprint": engine.identity.binary}
    return {key: shorten(str(value), _WIDEST) for key, value in facts.items() if value}


def setting_facts(engine: LoggedEngine) -> dict[str, str]:
    """Its limits and options, for a run that no config repeats."""
    keys = engine.config_keys.items()
    return {k: shorten(str(v), _WIDEST) for k, v in keys if k.startswith(("limits.", "options."))}
