"""Notices a run that records no game for much longer than a game takes."""

from tourney.events import Emit, Notice, RunWarning
from tourney.text.phrases import duration

_GAME_LENGTHS = 5  # of the longest recent game
_SHORTEST_STALL = 20.0
_BEFORE_ANY_GAME = 600.0
_FADING = 0.99  # a game, so that one very long game is forgotten


class StallWatch:
    def __init__(self, emit: Emit, game_seconds: float | None, now: float):
        """`game_seconds` is how long the log's games have taken, if it has any."""
        self._emit = emit
        self._longest = game_seconds
        self._since, self._warnings = now, 0

    def game_finished(self, seconds: float, now: float) -> None:
        self._longest = max(seconds, _FADING * (self._longest or 0))
        if self._warnings:
            self._emit(Notice("games are being recorded again"))
        self.restart(now)

    def restart(self, now: float) -> None:
        """No game was expected until now."""
        self._since, self._warnings = now, 0

    def check(self, now: float, playing: int, slots: int) -> None:
        """Warns, and again each time that the wait has doubled."""
        limit = _BEFORE_ANY_GAME
        if self._longest is not None:
            limit = max(_SHORTEST_STALL, _GAME_LENGTHS * self._longest)
        if now - self._since < limit * 2**self._warnings:
            return
        self._warnings += 1
        text = f"no game has been recorded for {duration(now - self._since)}"
        if self._longest is not None:
            text += f", although a game has taken {duration(max(1, self._longest))} at most"
        self._emit(RunWarning(f"{text} (slots: {slots:,}, games in progress: {playing:,})"))
