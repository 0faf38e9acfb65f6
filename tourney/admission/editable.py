"""Which of a book's lines can be given to an XBoard engine that has no `setboard`.

A log leaves the others out for all of its engines, from its first round on. Otherwise pairings
would be measured on different kinds of opening.
"""

from tourney.games.rules import Rules
from tourney.openings.book import Book


def can_edit(rules: Rules, start: str) -> bool:
    from tourney.engines.protocols.xboard_edit import editable_line  # shogi has no use for these
    from tourney.games.chess.variants import new_board

    return editable_line(new_board(rules, start)) is not None


def late_objection(book: Book, rules: Rules) -> str | None:
    """For such an engine in a log that has drawn from all of the book. It begins with a verb."""
    for index in range(len(book)):
        start = book.entry(index).partition(" moves ")[0]
        try:
            if start == "startpos" or can_edit(rules, start):
                continue
        except ValueError:
            continue  # it is never played
        file, line = book.place(index)
        return (
            f"has no `setboard`, so it cannot be given the position at {file.name}:{line}, and "
            "this log has drawn from the whole book. With --fresh, such lines are left out for "
            "all engines"
        )
    return None
