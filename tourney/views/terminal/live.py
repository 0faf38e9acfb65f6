"""Shows a run as it goes.

`emit` is called on the loop that begins the games, so it only hands over.
All writing is done by one thread, which alone waits on a slow or stopped terminal or pipe.
"""

import contextlib
import threading
from collections import deque
from typing import Self

from rich.console import Console
from rich.live import Live

from tourney.events import Message, RunWarning
from tourney.runner.progress import Began, Event, Overview, Progress
from tourney.views.terminal.candidates import draw_overview
from tourney.views.terminal.frame import Screen, draw
from tourney.views.terminal.standings import print_message
from tourney.views.warnings import ChangedSetting, warnings

_PAUSE = 0.25  # seconds between frames, at least
_FIRST_LINE, _LONGEST_GAP = 2.0, 600.0


class Display:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._messages: deque[Message] = deque()
        self._latest: deque[Progress | Overview] = deque(maxlen=1)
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
        self._has_shown = False  # any progress of the latest run

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Waits until every message is written."""
        self._closing.set()
        self._news.set()
        self._thread.join()
        with contextlib.suppress(OSError):
            self._write_messages()

    def emit(self, event: Event) -> None:
        """Progress replaces any that has not been drawn yet."""
        match event:
            case Began():
                self._has_shown, self._next_line = False, _FIRST_LINE
            case Progress():
                for warning in () if self._has_shown else warnings(event.standings):
                    if isinstance(warning, ChangedSetting):
                        self._messages.append(RunWarning(str(warning)))
                self._has_shown = True
                self._latest.append(event)
            case Overview():
                self._has_shown = True
                self._latest.append(event)
            case _:
                self._messages.append(event)
        self._news.set()

    def wants_progress(self, elapsed: float) -> bool:
        """A pipe gets few lines."""
        return self._console.is_interactive or not self._has_shown or elapsed >= self._next_line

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
            self._write_messages()
            if self._latest:
                self._draw(self._latest.pop())
                self._closing.wait(_PAUSE)

    def _write_messages(self) -> None:
        while self._messages:
            message = self._messages.popleft()
            style = "yellow" if isinstance(message, RunWarning) else None
            print_message(self._console, str(message), style)

    def _draw(self, progress: Progress | Overview) -> None:
        console = self._console
        screen = Screen(console.width, console.height - 1, console.options.ascii_only)
        if isinstance(progress, Overview):
            frame, line = draw_overview(progress, screen)
        else:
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
