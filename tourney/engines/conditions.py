"""The rules, the adjudication and the timeouts."""

from dataclasses import dataclass

from tourney.games.registry import game_type
from tourney.games.rules import Rules


@dataclass(frozen=True)
class ScoreRule:
    score: int  # centipawns
    moves: int  # in a row, by each side
    after: int = 0  # not before this move of the game


@dataclass(frozen=True)
class Conditions:
    """What is the same for every game of a tournament."""

    rules: Rules
    max_plies: int = 400
    resign: ScoreRule | None = None
    draw: ScoreRule | None = None
    syzygy: tuple[str, ...] = ()
    startup_timeout: float = 120
    move_timeout: float = 300
    log_pvs: bool = True
    use_move_number: bool = False  # `max_plies` counts from move 1, not from the start position

    def ply_cap(self, start: str) -> int:
        """How many plies may follow `start`, the opening's moves among them."""
        before = game_type(self.rules).plies_before(start) if self.use_move_number else 0
        return self.max_plies - before
