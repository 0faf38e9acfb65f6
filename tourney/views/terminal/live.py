"""Shows a run as it goes.

`notify` and `show` are called on the loop that keeps the games' clocks, so they only hand over.
All writing is done by one thread, which alone waits on a slow or stopped terminal or pipe.
"""

import contextlib
import threading
from collections import deque
from typing import Self

from rich.console import Console
from rich.live import Live

from tourney.runner.progress import Progress
from tourney.views.terminal.frame import Screen, draw
from tourney.views.terminal.messages import print_message
from tourney.views.warnings import ChangedSetting, warnings

_PAUSE = 0.25  # seconds between frames, at least
_FIRST_LINE, _LONGEST_GAP = 2.0, 600.0


class Display:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._notices: deque[str] = deque()
        self._latest: deque[Progress] = deque(maxlen=1)
        self._news, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, name="display", daemon=True)
        self._live = Live(
            console=console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._next_line = _FIRST_LINE
        self._shown: type | None = None  # the kind of result

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Waits until every notice is written."""
        self._closing.set()
        self._news.set()
        self._thread.join()
        with contextlib.suppress(OSError):
            self._write_notices()

    def notify(self, text: str) -> None:
        self._notices.append(text)
        self._news.set()

    def wants_progress(self, elapsed: float) -> bool:
        """A pipe gets few lines, and standings that nobody reads are not worth working out."""
        return self._console.is_interactive or not self._shown or elapsed >= self._next_line

    def show(self, progress: Progress) -> None:
        """Replaces any progress that has not been drawn yet."""
        standings = progress.standings
        if type(standings) is not self._shown:  # the first, or a tuning's closing match
            self._shown, self._next_line = type(standings), _FIRST_LINE
            changes = (each for each in warnings(standings) if isinstance(each, ChangedSetting))
            self._notices.extend(f"warning: {each}" for each in changes)
        self._latest.append(progress)
        self._news.set()

    def _work(self) -> None:
        # A terminal that has hung up, or a full disk under nohup, must not disturb the games.
        with contextlib.suppress(OSError):
            try:
                self._serve()
            finally:
                self._live.stop()

    def _serve(self) -> None:
        closing = False
        while not closing:
            self._news.wait()
            self._news.clear()
            closing = self._closing.is_set()
            self._write_notices()
            if self._latest:
                self._draw(self._latest.pop())
                self._closing.wait(_PAUSE)

    def _write_notices(self) -> None:
        while self._notices:
            text = self._notices.popleft()
            print_message(self._console, text, "yellow" if text.startswith("warning") else None)

    def _draw(self, progress: Progress) -> None:
        console = self._console
        screen = Screen(console.width, console.height - 1, console.options.ascii_only)
        frame, line = draw(progress, screen)
        if console.is_interactive:
            self._live.update(frame)
            if not self._live.is_started:
                self._live.start()
                console.show_cursor()  # or a run that is suspended or killed would leave it hidden
            self._live.refresh()
        elif progress.elapsed >= self._next_line:
            self._next_line = progress.elapsed + min(progress.elapsed, _LONGEST_GAP)
            print_message(console, line)
