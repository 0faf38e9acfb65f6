"""Takes each record to the journal at once, and to the log's state once it is on the disk."""

import asyncio
import contextlib

from tourney.errors import JournalChanged, RunError
from tourney.events import RunWarning
from tourney.log.decoder import Record
from tourney.log.journal import encode
from tourney.log.records import Absent, End, LoggedWarning, LoggedWithdrawal
from tourney.log.saved_report import withdraw_report
from tourney.log.session import Session
from tourney.log.state import LogState
from tourney.log.writer import JournalWriter

_MOST_WARNINGS = 100  # in one run
_CHANGE_THE_VERDICT = (Session, Absent, LoggedWithdrawal, End)


class Recorder:
    """For the event loop alone. `log` changes only in `flush`, so a thread may read it between."""

    def __init__(self, log: LogState, writer: JournalWriter) -> None:
        self.log, self.writer = log, writer
        self._pending: list[Record] = []
        self._warnings: set[str] = set()

    @property
    def has_pending(self) -> bool:
        return bool(self._pending)

    def write(self, record: Record, line: bytes | None = None) -> None:
        """`line` is the record, if that is already encoded."""
        if isinstance(record, _CHANGE_THE_VERDICT):
            withdraw_report(self.writer.path.parent)
        try:
            self.writer.append(line or encode(record.as_json()))
        except JournalChanged:
            self._pending.append(record)  # it is in the writer's copy, and will be rescued
            raise
        self._pending.append(record)

    def write_warning(self, warning: RunWarning) -> None:
        if warning.text not in self._warnings and len(self._warnings) < _MOST_WARNINGS:
            self._warnings.add(warning.text)
            with contextlib.suppress(RunError):  # the next game meets the same fault
                self.write(LoggedWarning(kind=warning.kind, text=warning.text))

    async def flush(self) -> list[Record]:
        """Syncs the records written since the last call, adds them to `log`, and returns them.

        One call must end before the next begins, and none may be cancelled.
        """
        records, self._pending = self._pending, []
        try:
            if records:
                await asyncio.to_thread(self.writer.sync)
        finally:  # if the journal has gone, the closing standings still count these
            for record in records:
                self.log.add(record)
        return records
