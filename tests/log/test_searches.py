import pytest

from tests.helpers import OLD_LOGS
from tests.views.support import game, log_of_results
from tourney.games.record import MATE, MoveInfo
from tourney.games.rules import Ending, Reason, Side
from tourney.log import searches
from tourney.log.reading import read_log
from tourney.play.job import Outcome, ThinkingTime

MOVES = ("7g7f", "3c3d", "8h2b+", "3a2b", "B*4e")
INFOS = (
    MoveInfo(-30, 4, 0, 300, ("3c3d", "2g2f"), "upper"),
    MoveInfo(None, None, 250),
    MoveInfo(1 - MATE, 8, 0, 100, ("8b2b", "B*4e")),
    MoveInfo(0, 5, 750, 0, ("B*4e",), "lower"),
)
OUTCOME = Outcome(
    MOVES, INFOS, Ending.draw(Reason.MAX_PLIES), None, ThinkingTime(Side.SECOND, (1.0, 0.0004))
)


def test_searches_are_written_compactly_and_read_back():
    notes, pvs = "<-30/4/0/300 //250 -99999/8/0/100 >0/5/750/0", "= 2g2f,,8b2b B*4e,="
    assert (searches.notes_of(OUTCOME), searches.pvs_of(OUTCOME)) == (notes, pvs)
    assert searches.move_infos(notes, pvs, MOVES) == INFOS


def test_totals_go_to_the_side_that_moved_and_can_be_taken_back():
    totals, a, b = searches.totals_of(OUTCOME), searches.EngineSearches(), searches.EngineSearches()
    a.add(totals[:5], 1)
    b.add(totals[5:], 1)
    assert (a.mean_depth, a.nps, a.seconds_per_move) == (5, None, 0.5)
    assert (b.mean_depth, b.nps, b.seconds_per_move) == pytest.approx((6, 1e6, 0.0002))
    b.add(totals[5:], -1)
    assert (b.mean_depth, b.nps, b.seconds_per_move) == (None, None, None)


def test_an_old_log_has_depths_and_times_but_no_speed(tmp_path):
    lines = (OLD_LOGS / "v1-chess" / "journal.jsonl").read_bytes().splitlines(keepends=True)
    (tmp_path / "journal.jsonl").write_bytes(b"".join(lines[:3]))  # up to its first game
    totals = read_log(tmp_path).searches
    white, black = totals["Expert"], totals["Random"]
    assert (white.moves, white.mean_depth, white.nps) == (5, 3, None)
    assert white.micros == 1000 * (133 + 72 + 69 + 67 + 49)
    assert black.micros == 1000 * (155 + 72 + 68 + 56 + 70)


def test_an_old_games_searches_begin_with_the_side_to_move_after_its_opening():
    record = game("A", "B", 0, 1.0, kind="shogi", notes="31/5/250 -20//1200")
    totals = log_of_results("AB", records=[record], game="shogi").searches
    assert (totals["A"].micros, totals["A"].mean_depth) == (1_200_000, None)
    assert (totals["B"].micros, totals["B"].mean_depth) == (250_000, 5)
