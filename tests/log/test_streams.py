"""A pairing's rounds, from games that come in any order and may be voided."""

from tourney.games.rules import Excuse
from tourney.log.credits import Attempt
from tourney.log.streams import Marks, Stream
from tourney.ranking.results import Result

PLAIN, FORFEITED = Marks(), Marks(forfeited=True)
SAME_MOVES = Marks(moves=1), Marks(moves=2)


def add_round(stream, number, half_points, marks=(PLAIN, PLAIN)):
    for leg in (0, 1):
        stream.add(number, leg, half_points[leg], opening=number, marks=marks[leg])


def test_a_round_waits_for_those_begun_before_it():
    stream = Stream()
    add_round(stream, 2, (2, 2))
    add_round(stream, 0, (0, 1))
    assert (list(stream.results), stream.begun) == ([1], 3)
    add_round(stream, 1, (1, 1))
    assert (list(stream.results), stream.begun) == ([1, 2, 4], 3)


def test_a_forfeit_keeps_its_place_wherever_the_reading_starts():
    stream = Stream()
    for number in range(4):
        add_round(stream, number, (2, 2), (PLAIN, FORFEITED if number == 2 else PLAIN))
    assert list(stream.counted("doubt", start=1)) == [4, Result(4, 2, 0).byte, 4]


def test_a_round_of_copies_is_in_no_count():
    stream = Stream()
    add_round(stream, 0, (2, 0), SAME_MOVES)
    add_round(stream, 1, (2, 0), SAME_MOVES)
    add_round(stream, 2, (1, 1))
    assert (stream.splits(3), stream.round_counts()) == (1, [0, 0, 2, 0, 0])


def test_a_voided_round_leaves_no_fault_behind():
    stream = Stream()
    stream.add_attempt(0, 0, Attempt(0, Excuse.OUTAGE))
    add_round(stream, 0, (2, 2), (PLAIN, FORFEITED))
    stream.remove(0)
    add_round(stream, 0, (2, 1))
    assert (list(stream.counted("doubt")), list(stream.attempts())) == ([3], [])


def test_no_game_is_a_copy_of_one_that_was_voided():
    stream = Stream()
    add_round(stream, 0, (2, 2), SAME_MOVES)
    add_round(stream, 1, (2, 2), SAME_MOVES)
    assert [number for number, _ in stream.copied_rounds()] == [1]
    stream.remove(0)
    add_round(stream, 0, (0, 0), (Marks(moves=3), Marks(moves=4)))
    assert list(stream.counted("doubt")) == [0, 4]
