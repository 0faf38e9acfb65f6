"""Small logs with known games, and a client for their pages."""

import html
import re

from tests.views.support import forfeit, game, session
from tourney.log import journal
from tourney.log.game_records import game_id

# Black's 3...Nf6 allows mate.
SCHOLAR = {
    "moves": "e2e4 e7e5 f1c4 b8c6 d1h5 g8f6 h5f7",
    "notes": "30/9/100/5000 -25/8/90/4000 20/10/100/6000 >-40/7/1500/1250000 99999/1/1/30",
    "pvs": "= b8c6,=,= g7g6 h5f3,= h5e5 a1a8,=",
}
# The bishops are exchanged, and one is dropped.
BISHOPS = {"moves": "7g7f 3c3d 8h2b+ 3a2b B*4e", "notes": "50/9/100 -60/8/90 70/10/100"}
MATE = game_id("A", "B", 0)


def chess_records():
    """A wins both games of round 1 against B, and they split round 2. C forfeits to B."""
    return [
        session("ABC"),
        game("A", "B", 0, 1, "checkmate") | SCHOLAR,
        game("B", "A", 0, 0),
        game("A", "B", 1, 1, moves="d2d4 d7d5 c2c4"),
        game("B", "A", 1, 1, moves="d2d4 d7d5 c2c4"),
        forfeit("C", "B", 2),
        game("B", "C", 2, 0.5, "repetition"),
        game("A", "C", 3, 0),
    ]


def append(folder, *records):
    with (folder / journal.NAME).open("ab") as file:
        file.writelines(map(journal.encode, records))


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())
