"""What the check finds of an XBoard engine reaches its games, and is held against its log."""

import sys

import pytest

import tourney
from tests.engines.test_xboard import WALLED_IN
from tests.helpers import ROOT, admitted, logged, mock, rewrite, write_config
from tourney.errors import InputError
from tourney.log.reading import read_log
from tourney.runner.preflight import editable_only
from tourney.tools.void import void_rounds

pytestmark = pytest.mark.slow

BLACK_IS_AHEAD = "3qk3/pppp4/8/8/8/8/PPPP4/4K3 b - - 0 1"
LEVEL = "4k3/pppp4/8/8/8/8/PPPP4/4K3 w - - 0 1"
RESIGN = {"resign": {"score": 400, "moves": 1}}


def xboard(name, *args):
    args = [str(ROOT / "tests" / "mock_xboard.py"), *args]
    return {"name": name, "command": sys.executable, "args": args, "protocol": "xboard"}


def match(folder, engines, book, rounds=1, **adjudication):
    (folder / "book.epd").write_text("\n".join(book), encoding="utf-8")
    keys = {"ranking": {"sorter": "round-robin", "rounds": rounds}, "concurrency": 1}
    keys |= {"openings": {"file": "book.epd"}, "adjudication": {"max_plies": 2, **adjudication}}
    return write_config(folder, engines, game="chess", **keys)


def test_scores_from_whites_side_are_turned_round_and_earlier_games_are_not_mixed_in(tmp_path):
    engines = [xboard("white", "--scores", "white"), xboard("own", "--scores", "own")]
    config, folder = match(tmp_path, engines, [BLACK_IS_AHEAD], **RESIGN), tmp_path / "logs" / "t"
    tourney.run(config)
    assert [game["reason"] for game in logged(config)] == ["adjudicated_win"] * 2

    def as_if_never_found(records):
        del records[0]["engines"]["white"]["scores_for_white"]

    rewrite(folder, as_if_never_found)
    with pytest.raises(InputError, match=r"'white'.*wrong sign.*void"):
        admitted(config)
    void_rounds(folder, "white")
    assert [each.spec.scores_for_white for each in admitted(config).engines] == [True, False]


def test_a_line_that_one_engine_cannot_be_given_is_left_out_for_all_or_the_engine_is(tmp_path):
    engines = [mock("a"), mock("b"), xboard("old", "--features", "ping=1 done=1")]
    config = match(tmp_path, engines, [LEVEL, WALLED_IN, BLACK_IS_AHEAD], rounds=2)
    tourney.run(config)
    assert sorted(game["start"] for game in logged(config)) == [BLACK_IS_AHEAD] * 6 + [LEVEL] * 6
    folder = tmp_path / "logs" / "t"
    assert editable_only(read_log(folder), engines=[])

    rewrite(folder, lambda records: records[0].pop("editable_only"))
    with pytest.raises(InputError, match=r"'old' has no `setboard`.*book\.epd:2"):
        admitted(config)
