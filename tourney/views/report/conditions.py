"""Facts about a run and its engines that its config does not state."""

from datetime import UTC, datetime

from tourney.log.logged_engine import LoggedEngine
from tourney.log.session import Session
from tourney.views.formatting import shorten

_WIDEST = 300


def of_run(session: Session) -> dict[str, str]:
    facts = {
        "openings": session.book or "random, from the seed",
        "book fingerprint": session.conditions.book,
        "games at once": session.concurrency or "a cluster",
        "machine": session.machine,
        "tourney": session.tourney,
        "last started": f"{datetime.fromtimestamp(session.time, UTC):%Y-%m-%d %H:%M} UTC",
    }
    return {key: shorten(str(value), _WIDEST) for key, value in facts.items() if value}


def of_engine(engine: LoggedEngine) -> dict[str, str]:
    facts = {"calls itself": engine.title, "fingerprint": engine.identity.binary}
    return {key: shorten(str(value), _WIDEST) for key, value in facts.items() if value}
