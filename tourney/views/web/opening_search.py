"""The games that came from an opening: those that reach its position, by whatever moves.

Replaying every game would take minutes in a long log. So the index's moves first only empty and
fill squares, for all games at once, and just the lines that could have the position are replayed.
"""

import contextlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tourney.errors import InputError
from tourney.games.registry import read_opening
from tourney.games.rules import Opening, Rules
from tourney.openings.random_moves import as_opening
from tourney.ranking.arrays import Bools
from tourney.text.safe import excerpt
from tourney.views.notation import notation
from tourney.views.web.game_index import FIRST_MOVES, bits_of, occupied_squares
from tourney.views.web.log_view import LogView

_LONGEST = 2000  # characters
_MIXER = np.int64(0x5851F42D4C957F2D)


@lru_cache(1)  # each game that the list leads to asks again
def games_from(view: LogView, text: str) -> Bools:
    """`text` is a position, moves, or both. Raises InputError if it is none of those."""
    index, rules, style = view.index, view.rules, notation(view.rules)
    opening = _read(rules, text)
    wanted = np.uint64(occupied_squares(_last_position(rules, opening.start, opening.moves)))
    unsure = bits_of((column, row) for row in style.side_effect_rows(rules) for column in range(9))
    must_be_empty = ~(wanted | np.uint64(unsure))

    squares = [(), *map(style.squares, index.moves)]  # by a move's number
    emptied, filled = (
        np.array([bits_of(each[part]) for each in squares], np.uint64)
        for part in (slice(-1), slice(-1, None))
    )
    found: Bools = index["opening"] == opening.key
    occupied, lines = index["occupied"].copy(), index["start"].copy()
    is_going = np.ones(len(index), bool)
    for ply in range(FIRST_MOVES + 1):
        if ply:
            moves = np.ascontiguousarray(index["moves"][:, ply - 1])
            occupied = occupied & ~emptied[moves] | filled[moves]
            lines = lines * _MIXER + moves  # a hash of the start and the moves so far
            is_going = moves != 0
        fits = occupied & (wanted | must_be_empty) == wanted
        rows = np.flatnonzero(fits & is_going & ~found)
        _, firsts, line_of_row = np.unique(lines[rows], return_index=True, return_inverse=True)
        reaches = [_key_at(view, int(row), ply) == opening.key for row in rows[firsts]]
        found[rows] = np.array(reaches, bool)[line_of_row]
    return found


def _read(rules: Rules, text: str) -> Opening:
    if len(text) > _LONGEST:
        raise InputError(f"An opening may have at most {_LONGEST:,} characters")
    try:
        return as_opening(read_opening(rules, notation(rules).book_entry(text)))
    except ValueError as error:
        raise InputError(f"“{excerpt(text)}” is not an opening: {error}") from error


def _last_position(rules: Rules, start: str, moves: Sequence[str]) -> str:
    frames = notation(rules).frames(rules, start, moves, len(moves))
    return next((frame.position for frame in frames), start)


def _key_at(view: LogView, row: int, ply: int) -> int | None:
    record = view.record(row)
    with contextlib.suppress(ValueError):
        position = _last_position(view.rules, record.start, record.moves.split()[:ply])
        return as_opening(read_opening(view.rules, position)).key
    return None
