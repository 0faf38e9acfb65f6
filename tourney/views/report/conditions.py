"""What someone needs to repeat a run, under the names that a config gives them."""

import json
from datetime import UTC, datetime

from tourney.log.records import LoggedEngine, Session
from tourney.text.phrases import duration
from tourney.views.formatting import shorten

_WIDEST = 300


def _value(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} = {_value(each)}" for key, each in value.items())
    if isinstance(value, float):
        return f"{value:.12g}"
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return shorten(text, _WIDEST)


def of_run(session: Session) -> dict[str, str]:
    facts = dict(session.conditions)
    fingerprint = facts.pop("openings.file", None)
    facts["openings.file"] = session.book or "none: seeded random openings"
    facts["book fingerprint"] = fingerprint
    if pieces := facts.get("adjudication.syzygy"):
        facts["adjudication.syzygy"] = f"up to {pieces} pieces"
    ranking = session.ranking.model_dump()
    if test := session.settings.method.sprt:
        ranking |= {"alpha": test.alpha, "beta": test.beta, "model": test.model, "delta": None}
        del ranking["margin"]
    else:
        ranking["margin"] = session.settings.goal.margin
    if ranking["agreement"] == 1:
        del ranking["agreement"]
    ranking["max_time"] = session.ranking.max_time and duration(session.ranking.max_time)
    facts |= {f"ranking.{key}": value for key, value in ranking.items()}
    ratings = session.ratings.model_dump(exclude_defaults=True)
    facts |= {f"ratings.{key}": value for key, value in ratings.items()}
    facts |= {
        "concurrency": session.concurrency or "a cluster",
        "machine": session.machine,
        "tourney": session.tourney,
        "last started": f"{datetime.fromtimestamp(session.time, UTC):%Y-%m-%d %H:%M} UTC",
    }
    return {key: _value(value) for key, value in facts.items() if value is not None}


def of_engine(engine: LoggedEngine) -> dict[str, str]:
    """An environment variable is only named: even a digest lets a short secret be guessed."""
    facts: dict[str, object] = {"calls itself": engine.title, "command": engine.command}
    for key, value in engine.identity.items():
        if key != "binary":
            facts[key] = "set, and not shown" if key.startswith("env.") else value
    facts["fingerprint"] = engine.identity.get("binary", "")
    return {key: _value(value) for key, value in facts.items() if value != ""}
