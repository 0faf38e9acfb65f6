"""Joins the events of several runs that share a pool, for one sink."""

import time
from dataclasses import dataclass, replace

from tourney.events import Message
from tourney.runner.progress import Event, Overview, Progress, Sink

# A run works out its progress about once a second. Asked this early, all have when it is wanted.
_AHEAD = 2.0  # seconds


class JointSink:
    def __init__(self, events: Sink, names: list[str]) -> None:
        self._events, self._began, self._ended = events, time.monotonic(), 0
        self._latest: dict[str, Progress | None] = dict.fromkeys(names)
        self._last_message: Message | None = None

    def part(self, name: str) -> Sink:
        """For the runs of this name, which follow each other."""
        return _Part(self, name)

    def emit(self, name: str, event: Event) -> None:
        if isinstance(event, Progress):
            self._latest[name] = event
            self._show()
        elif isinstance(event, Message) and event is not self._last_message:
            self._last_message = event  # the pool tells the same to each of its users
            self._events.emit(replace(event, text=f"{name}: {event.text}"))

    def wants_progress(self) -> bool:
        return self._events.wants_progress(time.monotonic() - self._began + _AHEAD)

    def end(self, name: str) -> None:
        del self._latest[name]
        self._ended += 1

    def _show(self) -> None:
        playing = {name: progress for name, progress in self._latest.items() if progress}
        self._events.emit(Overview(playing, self._ended, time.monotonic() - self._began))


@dataclass(frozen=True)
class _Part:
    joint: JointSink
    name: str

    def emit(self, event: Event, /) -> None:
        self.joint.emit(self.name, event)

    def wants_progress(self, elapsed: float, /) -> bool:
        return self.joint.wants_progress()
