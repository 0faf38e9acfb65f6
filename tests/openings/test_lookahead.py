from collections import deque
from itertools import islice

import pytest

from tourney.games.rules import Rules
from tourney.openings import sequences
from tourney.openings.book import load_book
from tourney.openings.lookahead import OpeningRequests

CHESS = Rules("chess")
# With a transposition, an illegal move and a finished game.
LINES = ["g1f3 g8f6 b1c3", "b1c3 g8f6 g1f3", "e2e5", "f2f3 e7e5 g2g4 d8h4"]
LINES += [f"{file}2{file}4" for file in "abcdefgh"]


def played(sequence, requests, rules, rounds, slots):
    """Each game brings its requests back when so many later games have begun."""
    games = deque()
    for opening in islice(sequence, rounds):
        yield opening
        games += [requests.take(), requests.take()]
        while len(games) > slots:
            for request in games.popleft():
                request.fill(request.recipe.make(rules))


@pytest.mark.parametrize(
    ("rules", "lines", "plies", "repeat"),
    [
        (CHESS, None, None, False),
        (CHESS, None, 1, False),
        (Rules("chess", chess960=True), None, 0, False),
        (Rules("shogi"), None, None, False),
        (CHESS, LINES, None, False),
        (CHESS, LINES, None, True),
    ],
)
def test_openings_made_ahead_are_the_same(tmp_path, rules, lines, plies, repeat):
    book = None
    if lines:
        (tmp_path / "book.txt").write_text("\n".join(f"startpos moves {each}" for each in lines))
        book = load_book(tmp_path / "book.txt", rules, None)

    def sequence(notices, requests=None):
        keys = {"seed": 3, "plies": plies, "repeat": repeat, "emit": notices.append}
        return sequences.OpeningSequences(rules, book, **keys, requests=requests).sequence(
            *"ab", ()
        )

    said, said_ahead, requests = [], [], OpeningRequests()
    ahead = played(sequence(said_ahead, requests), requests, rules, 40, slots=1)
    assert list(ahead) == list(islice(sequence(said), 40))
    assert said_ahead == said


@pytest.mark.parametrize("slots", [1, 16])
def test_the_coordinator_soon_makes_no_opening_itself(monkeypatch, slots):
    own, real, requests = [], sequences.as_opening, OpeningRequests()
    monkeypatch.setattr(sequences, "as_opening", lambda line: own.append(line) or real(line))
    source = sequences.OpeningSequences(
        CHESS, None, seed=1, plies=4, repeat=False, emit=print, requests=requests
    )
    assert len(list(played(source.sequence(*"ab", ()), requests, CHESS, 80, slots))) == 80
    assert 1 <= len(own) <= 2 * slots
