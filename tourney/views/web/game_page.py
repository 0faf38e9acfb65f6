"""What a game's page shows of each ply, the graph of the scores, and the move that turned it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from tourney.games.record import GameRecord, MoveInfo
from tourney.games.rules import FORFEITS, Rules, Side
from tourney.log.live_games import LiveGame
from tourney.views.formatting import quantity, seconds
from tourney.views.notation import Frame, line_of, notation
from tourney.views.report.plots import Scale, Tick, polyline, ticks

ShownGame = GameRecord | LiveGame
_Y = Scale(1, 0, inset=2)  # the first side's expected points
_LEAST_GAIN = 0.05  # of the expected points, in a game that was won
_LEAST_RECOVERY = 0.2  # in a draw

# For each ply: who moved, and the first side's expected points by the mover's score, if any.
Estimates = Sequence[tuple[Side, float | None]]


@dataclass(frozen=True)
class Ply:
    frame: Frame
    x: float
    in_opening: bool
    search: dict[str, str]  # each figure as it is shown


@dataclass(frozen=True)
class GamePage:
    plies: list[Ply]  # the start, then each move
    opening_plies: int
    turning_point: int | None
    lines: list[str]  # each side's scores, as SVG points
    x_ticks: list[Tick]
    y_ticks: list[Tick]


def game_page(rules: Rules, game: ShownGame) -> GamePage:
    style = notation(rules)
    frames = list(style.frames(rules, game.start, game.moves, 0))
    opening = max(0, len(game.moves) - len(game.move_infos))
    infos: list[MoveInfo | None] = [*[None] * (opening + 1), *game.move_infos]
    x = Scale(0, max(1, len(frames) - 1))
    plies, estimates = [], []
    for n, (frame, info) in enumerate(zip(frames, infos, strict=False)):
        plies.append(
            Ply(frame, x.at(n), not info, _search(rules, frame.mover, info) if info else {})
        )
        estimates.append((frame.mover, _expected_points(rules, frame.mover, info)))
    lines = [
        polyline(
            (x.at(n), _Y.at(points))
            for n, (mover, points) in enumerate(estimates)
            if mover is side and points is not None
        )
        for side in Side
    ]
    turning = None
    if isinstance(game, GameRecord) and game.reason not in FORFEITS:
        turning = turning_point(estimates, game.winner)
    marks = [0, *style.score_marks, *(-score for score in style.score_marks)]
    y_ticks = [(_Y.at(_logistic(rules, n)), _signed(rules, n).removesuffix(".00")) for n in marks]
    return GamePage(plies, min(opening, len(plies) - 1), turning, lines, _x_ticks(plies), y_ticks)


def principal_variation(rules: Rules, game: ShownGame, ply: int) -> list[tuple[str, Frame]]:
    """The legal moves of the PV of the search that chose move `ply`, each with its name."""
    search = ply - 1 - (len(game.moves) - len(game.move_infos))
    if ply < 1 or not 0 <= search < len(game.move_infos):
        return []
    moves = (*game.moves[: ply - 1], *game.move_infos[search].pv)
    frames = list(notation(rules).frames(rules, game.start, moves, ply - 1))[1:]
    return list(zip(line_of(rules, frames), frames, strict=True))


def score_text(rules: Rules, mover: Side, info: MoveInfo) -> str:
    """For the first side, as GUIs show it."""
    if info.score is None:
        return ""
    score = -info.score if mover else info.score
    bound = "" if not info.bound else "≥" if (info.bound == "lower") != bool(mover) else "≤"
    if info.mate is not None:
        return f"{bound}{'+' if score > 0 else '−'}M{info.mate or ''}"
    return bound + _signed(rules, score)


def _signed(rules: Rules, score: int) -> str:
    text = notation(rules).score_format(score).replace("-", "−")
    return text if score else text.lstrip("+")


def _search(rules: Rules, mover: Side, info: MoveInfo) -> dict[str, str]:
    nodes, millis = info.nodes, info.millis
    figures = {
        "score": score_text(rules, mover, info),
        "depth": "" if info.depth is None else str(info.depth),
        "nodes": "" if nodes is None else quantity(nodes),
        "speed": f"{quantity(1000 * nodes / millis)}/s" if nodes and millis > 0 else "",
        "time": seconds(millis / 1000),
        "pv": " ".join(info.pv),
    }
    return {name: text for name, text in figures.items() if text}


def _logistic(rules: Rules, score: int) -> float:
    return (1 + math.tanh(score / notation(rules).score_scale)) / 2


def _expected_points(rules: Rules, mover: Side, info: MoveInfo | None) -> float | None:
    if not info or info.score is None:
        return None
    return _logistic(rules, -info.score if mover else info.score)


def _x_ticks(plies: list[Ply]) -> list[Tick]:
    """Round move numbers."""
    x_of = {ply.frame.number: ply.x for ply in reversed(plies[1:])}
    numbers = ticks(min(x_of), max(x_of), 6) if x_of else []
    return [(x_of[number], str(number)) for number in numbers if number in x_of]


def turning_point(estimates: Estimates, winner: Side | None) -> int | None:
    """The place in `estimates` of the move that cost its side most, for good.

    In a draw that is the move that gave up an advantage. Engines scale their scores differently,
    so a score is compared only with the same engine's.
    """
    if winner is None:
        recoveries = [_largest_gain(estimates, side, judge, 0.5) for side in Side for judge in Side]
        gain, ply = max(recoveries)
        return ply if gain >= _LEAST_RECOVERY else None
    for judge in (winner, winner.other):
        gain, ply = _largest_gain(estimates, winner, judge, 1.0)
        if gain >= _LEAST_GAIN:
            return ply
    return None


def _largest_gain(estimates: Estimates, side: Side, judge: Side, cap: float) -> tuple[float, int]:
    """The most that `side` gained and kept between two of `judge`'s scores, and on which move."""
    scored = [
        (ply, min(cap, 1 - points if side else points))
        for ply, (mover, points) in enumerate(estimates)
        if mover is judge and points is not None
    ]
    points = _without_dips([0.5, *(points for _, points in scored), cap])
    kept = list(accumulate(reversed(points), min))[::-1]
    plies = pairwise(ply for ply, _ in scored)
    gains = [
        (after - before, ply - 1 if judge is side else earlier)
        for (earlier, ply), before, after in zip(plies, points, kept[1:], strict=False)
    ]
    return max(gains, default=(0.0, 0))


def _without_dips(values: Sequence[float]) -> list[float]:
    """All but the first and the last. One below both of its neighbours is a stray score."""
    triples = zip(values, values[1:], values[2:], strict=False)
    return [max(value, min(before, after)) for before, value, after in triples]
