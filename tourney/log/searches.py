"""A game's searches in its journal record, and each engine's totals of them.

`notes` has `score/depth/millis/nodes` for each move after the opening. What is unknown is blank,
and `/nodes` is then left out. `>` before a score marks a lower bound, and `<` an upper bound.
`pvs` has the same moves' PVs between commas, with `=` for the move that was played.
`searched` has each side's totals, so that reading a long log need not parse `notes`.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

from tourney.games.record import Bound, MoveInfo
from tourney.games.registry import game_type
from tourney.games.rules import Rules
from tourney.log.journal import Record
from tourney.play.job import Outcome

_MARKS: dict[Bound | None, str] = {None: "", "lower": ">", "upper": "<"}
_BOUNDS = {mark: bound for bound, mark in _MARKS.items()}
# Centipawns, well above what unbalanced books give. Logged claims are checked against these.
_WINNING = {"chess": 300, "shogi": 1000}


def write_searches(outcome: Outcome) -> Record:
    infos = outcome.move_infos
    fields: Record = {"notes": " ".join(map(_note, infos))}
    if any(info.pv for info in infos):
        played = outcome.moves[len(outcome.moves) - len(infos) :]
        fields["pvs"] = ",".join(map(_pv_text, infos, played))
    if outcome.thinking:
        lead, seconds = outcome.thinking.began_by, outcome.thinking.seconds
        fields["searched"] = [
            *_side_totals(infos[lead::2], seconds[0]),
            *_side_totals(infos[1 - lead :: 2], seconds[1]),
        ]
    return fields


def read_searches(entry: Record, moves: Sequence[str]) -> tuple[MoveInfo, ...]:
    notes = entry["notes"].split()
    pvs = entry["pvs"].split(",") if "pvs" in entry else repeat("")
    # A record with more notes than moves keeps them all, for `verify` to find.
    played = [*[""] * (len(notes) - len(moves)), *moves[max(0, len(moves) - len(notes)) :]]
    return tuple(map(_move_info, notes, pvs, played))


def was_won_from_the_start(game: Record, rules: Rules) -> bool:
    """Whether each engine's first search of the game scored the winner as winning."""
    if game["score"] == 0.5:
        return False
    scores = [_move_info(note, "", "").score or 0 for note in game["notes"].split(None, 2)[:2]]
    least = _WINNING[rules.game]
    if not scores or abs(scores[0]) < least:
        return False
    winner_began = (_first_to_search(game, rules) == 0) == (game["score"] == 1)
    signs = (1, -1) if winner_began else (-1, 1)
    return all(sign * score >= least for sign, score in zip(signs, scores, strict=False))


def _first_to_search(game: Record, rules: Rules) -> int:
    """The side that was to move after the opening."""
    opening = len(game["moves"].split()) - len(game["notes"].split())
    return int(opening + (game["start"].split()[1] != game_type(rules).first_side)) % 2


def _note(info: MoveInfo) -> str:
    score = "" if info.score is None else f"{_MARKS[info.bound]}{info.score}"
    note = f"{score}/{'' if info.depth is None else info.depth}/{info.millis}"
    return note if info.nodes is None else f"{note}/{info.nodes}"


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


class SearchTotals:
    def __init__(self) -> None:
        self.engines: defaultdict[str, EngineSearches] = defaultdict(EngineSearches)

    def add(self, game: Record, rules: Rules, sign: int = 1) -> None:
        """Counts a game's record. With a `sign` of -1, takes one back."""
        totals = game.get("searched") or _totals_from_notes(game, rules)
        self.engines[game["first"]].add(totals[:5], sign)
        self.engines[game["second"]].add(totals[5:], sign)


def _totals_from_notes(game: Record, rules: Rules) -> list[int]:
    """For a record without `searched`, as in version 1. It counts no nodes."""
    notes = game["notes"]
    fields = notes.replace(" ", "/").split("/")
    if len(fields) != 3 * (notes.count(" ") + 1):
        fields = [field for note in notes.split() for field in note.split("/")[:3]]
    lead = _first_to_search(game, rules)
    totals = []
    for start in (3 * lead, 3 - 3 * lead):
        depths, millis = list(filter(None, fields[start + 1 :: 6])), fields[start + 2 :: 6]
        totals += [len(millis), 1000 * sum(map(int, millis)), len(depths), sum(map(int, depths)), 0]
    return totals
