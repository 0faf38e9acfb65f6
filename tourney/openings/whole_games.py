"""Tells an opening from a whole game, which leaves the engines nothing to decide.

A result shows nothing: lines cut from games keep theirs, and a list of moves has none. So a line is
judged by its moves.
"""

from tourney.games.registry import game_type, read_opening
from tourney.games.rules import Rules

_LONGEST_EXCHANGE = 6  # plies


def is_whole_game(entry: str, rules: Rules) -> bool:
    bounds = game_type(rules).books.bounds
    plies = len(entry.partition(" moves ")[2].split())
    if plies <= bounds.short:
        return False
    if plies > bounds.longest:
        return True
    try:
        line = read_opening(rules, entry)
    except ValueError:
        return False  # it is reported with the book's other mistakes
    if line.ending():
        return True
    if abs(line.material_won()) < bounds.decisive:
        return False
    for _ in range(_LONGEST_EXCHANGE):  # an opening may stop before a recapture
        captures = [] if line.ending() else line.winning_captures()
        if not captures:
            break
        line.add(captures[0])
    return abs(line.material_won()) >= bounds.decisive
