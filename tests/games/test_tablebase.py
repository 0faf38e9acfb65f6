import contextlib
import itertools
import os
import threading
import time
from pathlib import Path

import chess.syzygy
import pytest

from tourney.errors import DamagedTable
from tourney.games.chess.tablebase import Tablebase
from tourney.games.registry import new_referee
from tourney.games.rules import Ending, Reason, Rules

ROOK_UP = "4k3/8/8/8/8/8/8/4K2R {} - {} 90"


def probe(tablebase, fen):
    return tablebase.probe(new_referee(Rules("chess"), fen))


@pytest.fixture
def empty_tables(tmp_path):
    (tmp_path / "KRvK.rtbw").touch()
    tablebase = Tablebase([tmp_path])
    yield tablebase
    tablebase.close()


@pytest.mark.parametrize(
    ("fen", "wdl", "dtz", "score"),
    [
        (ROOK_UP.format("w -", 0), 2, 100, 1),
        (ROOK_UP.format("b -", 0), -2, -20, 1),
        (ROOK_UP.format("b -", 0), 2, 20, 0),
        (ROOK_UP.format("w -", 79), 2, 20, 1),
        (ROOK_UP.format("w -", 80), 2, 20, None),
        (ROOK_UP.format("b -", 80), -2, -20, None),
        (ROOK_UP.format("w -", 0), 1, 120, 0.5),
        (ROOK_UP.format("w -", 30), 0, 0, 0.5),
        (ROOK_UP.format("w K", 0), 2, 20, None),
        ("4k3/7p/8/8/8/8/8/4K2R w - - 0 1", 2, 20, None),
    ],
)
def test_verdicts(empty_tables, monkeypatch, fen, wdl, dtz, score):
    monkeypatch.setattr(chess.syzygy.Tablebase, "probe_wdl", lambda *_: wdl)
    monkeypatch.setattr(chess.syzygy.Tablebase, "probe_dtz", lambda *_: dtz)
    assert empty_tables.pieces == 3
    assert probe(empty_tables, fen) == (None if score is None else Ending(score, Reason.TABLEBASE))


def test_a_missing_table_leaves_the_game_to_be_played(empty_tables):
    assert probe(empty_tables, "4k3/8/8/8/8/8/8/4K2Q w - - 0 1") is None


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is incomplete"),
        (b"<html>".ljust(80), "is incomplete or no Syzygy table"),
        (chess.Board.tbw_magic + bytes(76), "is damaged"),
        (chess.Board.tbw_magic + bytes(range(204)), "is damaged"),
    ],
    ids=range(4),
)
def test_a_damaged_table_is_named_by_the_check_and_by_a_probe(tmp_path, content, words):
    (tmp_path / "KRvK.rtbw").write_bytes(content)
    with contextlib.closing(Tablebase([tmp_path])) as tables:
        with pytest.raises(DamagedTable, match=rf"KRvK\.rtbw {words}"):
            tables.check()
        with pytest.raises(DamagedTable, match=r"KRvK\.rtbw"):
            probe(tables, ROOK_UP.format("w -", 0))


def test_a_probe_that_does_not_return_is_given_up(empty_tables, monkeypatch):
    over = threading.Event()

    def endless(*_):
        while not over.is_set():
            pass

    monkeypatch.setattr(chess.syzygy.Tablebase, "probe_wdl", endless)
    monkeypatch.setattr(time, "process_time", itertools.count().__next__)  # a second at each look
    try:
        with pytest.raises(DamagedTable):
            probe(empty_tables, ROOK_UP.format("w -", 0))
    finally:
        over.set()


def test_a_folder_without_tables_is_refused(tmp_path):
    with pytest.raises(ValueError, match="no Syzygy tables"):
        Tablebase([tmp_path])
    with pytest.raises(ValueError, match="absent: cannot be read"):
        Tablebase([tmp_path / "absent"])


@pytest.mark.skipif("TOURNEY_SYZYGY" not in os.environ, reason="set TOURNEY_SYZYGY to a folder")
def test_real_tables():
    tablebase = Tablebase([Path(os.environ["TOURNEY_SYZYGY"])])
    tablebase.check()
    assert probe(tablebase, ROOK_UP.format("b -", 10)) == Ending(1, Reason.TABLEBASE)
    assert probe(tablebase, ROOK_UP.format("b -", 95)) is None
    assert probe(tablebase, "k7/8/8/8/8/8/P7/K7 w - - 0 1") == Ending(0.5, Reason.TABLEBASE)
    tablebase.close()
