"""The games in progress, and the pairs being played."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tourney.games.rules import Rules, Side
from tourney.log.live_games import LiveGame
from tourney.standings.logged import Logged
from tourney.text.phrases import duration
from tourney.views.notation import Frame, notation
from tourney.views.web.game_index import GameIndex
from tourney.views.web.game_page import score_text

_RECENT_GAMES = 40
_IDLE_SECONDS = 10


@dataclass(frozen=True)
class LiveBoard:
    game: LiveGame
    frame: Frame
    scores: dict[Side, str]  # each engine's latest


def live_board(rules: Rules, game: LiveGame) -> LiveBoard | None:
    """None if the game is not one of these rules, as just after `run --fresh`."""
    try:
        *_, frame = notation(rules).frames(rules, game.start, game.moves, len(game.moves))
    except ValueError:
        return None
    latest = zip((frame.mover, frame.mover.other), reversed(game.move_infos), strict=False)
    return LiveBoard(game, frame, {side: score_text(rules, side, info) for side, info in latest})


def pace(standings: Logged, boards: int, now: float) -> str:
    """How fast the run goes and how far the goal still is, or that it stands still."""
    if standings.is_waiting:
        return "The goal is met. The run is waiting for new engines."
    idle = now - standings.last_change
    if not boards and idle > _IDLE_SECONDS + 3 * (standings.game_seconds or 0):
        return f"No game has ended for {duration(idle)}."
    rate, needed = standings.games_an_hour, standings.games_needed
    if not rate:
        return ""
    text = f"{rate:,.0f} games an hour."
    if needed:
        text += f" At that rate the goal is roughly {duration(3600 * needed / rate)} away."
    return text


def pairs_in_play(games: Sequence[LiveGame], index: GameIndex) -> list[tuple[str, str, int]]:
    """Each pair and its games in progress.

    Games on other machines are not published, so with none it counts the latest games.
    """
    names = list(index.engines)
    recent = zip(index["first"][-_RECENT_GAMES:], index["second"][-_RECENT_GAMES:], strict=True)
    pairs = [(game.first, game.second) for game in games]
    pairs = pairs or [(names[first], names[second]) for first, second in recent]
    counts = Counter((min(pair), max(pair)) for pair in pairs)
    return [(one, other, games) for (one, other), games in sorted(counts.items())]
