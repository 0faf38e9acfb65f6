"""The logs of a folder, each in one row.

A row comes from a whole replay, so it says what `status` says of that log. It is kept in the user's
cache until the log changes, so only new games take time.
"""

import contextlib
import hashlib
import os
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from tourney.builds.cache import user_cache_folder
from tourney.errors import DamagedLog, InputError, TourneyError
from tourney.log import journal
from tourney.log.phase import phase_of
from tourney.log.reader import JournalReader
from tourney.standings.kinds import LoggedStandings, Tested
from tourney.text.safe import printable
from tourney.text.writing import replacing
from tourney.tools.target import read_result
from tourney.views import wording
from tourney.views.json_output import Json, as_json
from tourney.views.wording import tested
from tourney.views.wording.common import Tone


class LogRow(BaseModel, frozen=True):
    stamp: str  # changes with the log, and with the tourney that reads it
    running: bool
    began: float  # its latest run, by the wall clock
    headline: str
    tone: Tone = "open"
    games: int | None = None
    details: str = ""
    error: str | None = None  # why it cannot be read
    status: Json  # as `status --json` has it

    @property
    def verdict(self) -> str:
        return (
            f"{self.headline} (running)"
            if self.running and self.games is not None
            else self.headline
        )


_ROWS = TypeAdapter(dict[str, LogRow])


class Listing:
    """Any thread may ask."""

    def __init__(self, folder: Path) -> None:
        digest = hashlib.sha256(os.fsencode(folder.absolute())).hexdigest()[:16]
        self._file = user_cache_folder() / "listings" / f"{digest}.json"
        self._version = version("tourney")
        self._rows: dict[str, LogRow] = {}
        self._has_news = False
        with contextlib.suppress(OSError, ValueError):
            self._rows = _ROWS.validate_json(self._file.read_bytes())

    def rows(self, logs: Mapping[str, Path]) -> dict[str, LogRow]:
        """Of all the folder's logs, so any others are forgotten."""
        rows = {name: self.row(log) for name, log in logs.items()}
        keys = set(map(_key, logs.values()))
        self._rows = {key: row for key, row in self._rows.copy().items() if key in keys}
        self.save()
        return newest_first(rows)

    def row(self, log: Path) -> LogRow:
        phase, key = phase_of(log), _key(log)
        stamp, known = f"{self._version} {phase}", self._rows.get(key)
        if known and known.stamp == stamp and not phase.running:
            return known
        row = _read(log, stamp, phase.running)
        if not (phase.running or row.error):  # a fault may be the machine's, and pass
            self._rows[key], self._has_news = row, True
        return row

    def save(self) -> None:
        """Without a cache that can be written, the next listing is only slower."""
        if not self._has_news:
            return
        self._has_news = False
        with contextlib.suppress(OSError, InputError, ValueError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self._file) as file:
                file.write(_ROWS.dump_json(dict(self._rows)))


def _key(log: Path) -> str:
    """The path as it was given, which is how its warnings have it."""
    return ascii(str(log))


def newest_first(rows: Mapping[str, LogRow]) -> dict[str, LogRow]:
    return dict(sorted(rows.items(), key=lambda item: (-item[1].began, item[0])))


def rows_as_json(rows: Mapping[str, LogRow]) -> Json:
    more = (
        {"log": name, "headline": row.headline, "error": row.error} for name, row in rows.items()
    )
    return {"logs": [own | row.status for own, row in zip(more, rows.values(), strict=True)]}


def _read(log: Path, stamp: str, running: bool) -> LogRow:
    changed = 0.0
    with contextlib.suppress(OSError):
        changed = (log / journal.NAME).stat().st_mtime
    blank = LogRow(
        stamp=stamp,
        running=running,
        began=changed,
        headline="Not begun",
        status={"state": "not_begun"},
    )
    try:
        if next(iter(JournalReader(log)), None) is None:
            return blank
        standings = read_result(log)
    except TourneyError as error:
        word = "Damaged" if isinstance(error, DamagedLog) else "Unreadable"
        fields: Json = {"headline": word, "tone": "bad", "error": str(error)}
        return blank.model_copy(update=fields | {"status": {"state": word.lower()}})
    words = wording.describe(standings)
    return LogRow(
        stamp=stamp,
        running=running,
        began=standings.session.time,
        headline=words.headline,
        tone=words.tone,
        games=standings.games,
        details=printable(_details(standings, words.goal or words.size)),
        status=as_json(standings),
    )


def _details(standings: LoggedStandings, otherwise: str) -> str:
    if not isinstance(standings, Tested):
        return otherwise
    elo, llr = tested.estimate(standings), standings.sprt.llr
    return f"{elo} Elo at {tested.limits(standings)}, LLR {llr:z.2f}"
