"""Takes each record to the journal at once, and to the log's state once it is on the disk."""

import threading

from tourney.errors import JournalChanged
from tourney.log.decoder import Record
from tourney.log.journal import encode
from tourney.log.state import LogState
from tourney.log.writer import JournalWriter


class Recorder:
    """Any thread may `write`. One thread at a time may `flush`, and only that one reads `log`."""

    def __init__(self, log: LogState, writer: JournalWriter) -> None:
        self.log, self.writer = log, writer
        self._lock = threading.Lock()  # so that the state takes records in the journal's order
        self._pending: list[Record] = []

    @property
    def has_pending(self) -> bool:
        return bool(self._pending)

    def write(self, record: Record, line: bytes | None = None) -> None:
        """`line` is the record, if that is already encoded."""
        with self._lock:
            try:
                self.writer.append(line or encode(record.as_json()))
            except JournalChanged:
                self._pending.append(record)  # it is in the writer's copy, and will be rescued
                raise
            self._pending.append(record)

    def flush(self) -> list[Record]:
        """Syncs the records written since the last call, adds them to `log`, and returns them."""
        with self._lock:
            records, self._pending = self._pending, []
        try:
            if records:
                self.writer.sync()
        finally:  # if the journal has gone, the closing standings still count these
            for record in records:
                self.log.add(record)
        return records
