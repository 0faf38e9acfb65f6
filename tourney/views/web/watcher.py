"""One thread follows the log and makes views, so that no request waits for long.

It works only when a request asks, or seldom, so a server that nobody looks at costs nearly nothing.
"""

import logging
import math
import threading
import time
from pathlib import Path

from tourney.errors import TourneyError
from tourney.views.web.log_view import LogView
from tourney.views.web.log_view_builder import LogViewBuilder

_PATIENCE = 0.25  # seconds for which a page waits for a newer view
_FRESH = 1.0  # seconds for which a view needs no renewing
_IDLE = 30.0  # seconds between views that nobody asked for
_BUSY_SHARE, _IDLE_SHARE = 0.03, 0.003  # of a core, where views are slow to make


class LogWatcher:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._builder = LogViewBuilder(folder)
        self._changed = threading.Condition()
        self._result: LogView | TourneyError | None = None
        self._began = -math.inf  # when the reading for that result began
        self._asked = 0.0
        self._cost = 0.0  # seconds of CPU
        self._closed = False
        threading.Thread(target=self._run, daemon=True).start()

    def recent(self) -> LogView | None:
        """None until the log has been read. Raises the error that reading it met."""
        fresh = max(_FRESH, self._cost / _BUSY_SHARE) if self._result else 0.0
        return self._since(time.monotonic() - fresh, _PATIENCE if self._result else 8 * _PATIENCE)

    def current(self, patience: float | None = None) -> LogView | None:
        """With every record written so far, if that is ready in time. None if there is no log."""
        return self._since(time.monotonic(), patience)

    def share_read(self) -> float:
        return self._builder.share_read()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _since(self, moment: float, patience: float | None) -> LogView | None:
        with self._changed:
            if self._began < moment:
                self._asked = max(self._asked, moment)
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._began >= moment or self._closed, patience)
            if isinstance(self._result, TourneyError):
                raise self._result.with_traceback(None)
            return self._result

    def _run(self) -> None:
        while not self._closed:
            began, result = time.monotonic(), self._read()
            with self._changed:
                self._result, self._began, self._cost = result, began, self._builder.cost
                self._changed.notify_all()
                rest = max(_IDLE, self._cost / _IDLE_SHARE)
                self._changed.wait_for(lambda: self._asked > self._began or self._closed, rest)

    def _read(self) -> LogView | TourneyError | None:
        try:
            if self._builder.replaced():
                self._builder = LogViewBuilder(self.folder)
            return self._builder.view()
        except TourneyError as error:
            return error
        except Exception as error:  # requests would otherwise wait for ever
            logging.getLogger(__name__).exception("cannot read the log")
            return TourneyError(f"cannot read the log: {error!r}")
