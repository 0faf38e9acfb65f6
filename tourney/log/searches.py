"""A game's searches in its journal record, and each engine's totals of them.

`notes` has `score/depth/millis/nodes` for each move after the opening. What is unknown is blank,
and `/nodes` is then left out. `>` before a score marks a lower bound, and `<` an upper bound.
`pvs` has the same moves' PVs between commas, with `=` for the move that was played.
`searched` has each side's totals, so that reading a long log need not parse `notes`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

from tourney.games.record import Bound, MoveInfo
from tourney.play.job import Outcome

_MARKS: dict[Bound, str] = {"lower": ">", "upper": "<"}
_BOUNDS = {mark: bound for bound, mark in _MARKS.items()}


def notes_of(outcome: Outcome) -> str:
    return " ".join(map(_note, outcome.move_infos))


def pvs_of(outcome: Outcome) -> str | None:
    infos = outcome.move_infos
    if not any(info.pv for info in infos):
        return None
    played = outcome.moves[len(outcome.moves) - len(infos) :]
    return ",".join(map(_pv_text, infos, played))


def totals_of(outcome: Outcome) -> tuple[int, ...] | None:
    if not outcome.thinking:
        return None
    infos, lead, seconds = outcome.move_infos, outcome.thinking.began_by, outcome.thinking.seconds
    first = _side_totals(infos[lead::2], seconds[0])
    second = _side_totals(infos[1 - lead :: 2], seconds[1])
    return (*first, *second)


def move_infos(notes: str, pvs: str | None, moves: Sequence[str]) -> tuple[MoveInfo, ...]:
    each = notes.split()
    # A record with more notes than moves keeps them all, for `verify` to find.
    played = [*[""] * (len(each) - len(moves)), *moves[max(0, len(moves) - len(each)) :]]
    return tuple(map(_move_info, each, repeat("") if pvs is None else pvs.split(","), played))


def first_scores(notes: str) -> list[int | None]:
    """Of the first two searches."""
    return [_move_info(note, "", "").score for note in notes.split(None, 2)[:2]]


def _note(info: MoveInfo) -> str:
    score = "" if info.score is None else info.score
    mark = _MARKS[info.bound] if info.bound and info.score is not None else ""
    depth = "" if info.depth is None else info.depth
    if info.nodes is None:
        return f"{mark}{score}/{depth}/{info.millis}"
    return f"{mark}{score}/{depth}/{info.millis}/{info.nodes}"


def _pv_text(info: MoveInfo, move: str) -> str:
    text = " ".join(info.pv)
    return f"={text[len(move) :]}" if text and info.pv[0] == move else text


def _move_info(note: str, pv: str, move: str) -> MoveInfo:
    score, depth, millis, *nodes = note.split("/")
    bound = _BOUNDS.get(score[:1])
    return MoveInfo(
        int(score[1:] if bound else score) if score else None,
        int(depth) if depth else None,
        int(millis),
        int(nodes[0]) if nodes else None,
        tuple(pv.replace("=", move).split()),
        bound,
    )


def _side_totals(infos: Sequence[MoveInfo], seconds: float) -> list[int]:
    depths = [info.depth for info in infos if info.depth is not None]
    nodes = sum([info.nodes for info in infos if info.nodes])
    return [len(infos), round(seconds * 1e6), len(depths), sum(depths), nodes]


@dataclass(slots=True)
class EngineSearches:
    """One engine's totals. A mean is None where the log has nothing to take it from."""

    moves: int = 0
    micros: int = 0
    moves_with_depth: int = 0
    depth: int = 0
    nodes: int = 0
    micros_with_nodes: int = 0  # of the games in which it reported nodes

    @property
    def mean_depth(self) -> float | None:
        return self.depth / self.moves_with_depth if self.moves_with_depth else None

    @property
    def nps(self) -> float | None:
        return self.nodes / self.micros_with_nodes * 1e6 if self.micros_with_nodes else None

    @property
    def seconds_per_move(self) -> float | None:
        return self.micros / self.moves / 1e6 if self.moves else None

    def add(self, totals: Sequence[int], sign: int) -> None:
        moves, micros, moves_with_depth, depth, nodes = totals
        self.moves += sign * moves
        self.micros += sign * micros
        self.moves_with_depth += sign * moves_with_depth
        self.depth += sign * depth
        if nodes:
            self.nodes += sign * nodes
            self.micros_with_nodes += sign * micros
