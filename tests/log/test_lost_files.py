"""Files of the log folder are deleted or overwritten while a run is using them."""

import contextlib
import os
import shutil
import sys

import pytest

from tests.helpers import OLD_LOGS, journal_of, logged
from tests.runner.fakes import LADDER, FakePool, RunStopped, config_for, fake_run
from tourney.errors import InputError, RunError
from tourney.log import journal
from tourney.log.folder import is_running, locked
from tourney.log.reader import JournalReader
from tourney.log.reading import read_log
from tourney.log.writer import JournalWriter
from tourney.tools.verify import verify

LINES = (OLD_LOGS / "v1-shogi" / journal.NAME).read_bytes().splitlines(keepends=True)
deletes_open_files = pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids it")


@deletes_open_files
def test_deleting_every_file_unlocks_nothing(tmp_path):
    with locked(tmp_path):
        for path in tmp_path.iterdir():
            path.unlink()
        assert is_running(tmp_path)
        with pytest.raises(InputError, match="already running"), locked(tmp_path):
            pass
    assert not is_running(tmp_path)


def test_looking_for_a_run_writes_nothing(tmp_path, monkeypatch):
    assert not is_running(tmp_path)
    assert not any(tmp_path.iterdir())
    opened, flags = os.open, []
    with locked(tmp_path):
        monkeypatch.setattr(os, "open", lambda p, f, *a: flags.append(f) or opened(p, f, *a))
        assert is_running(tmp_path)
    assert set(flags) <= {os.O_RDONLY}


@pytest.mark.parametrize(
    "now",
    [LINES, [*LINES[:5], LINES[5].strip()], LINES[:3]],
    ids=["more games", "a game with no line break", "shorter"],
)
def test_a_journal_that_changed_after_it_was_read_is_left_as_it_is(tmp_path, now):
    path = tmp_path / journal.NAME
    path.write_bytes(b"".join(now))
    with pytest.raises(RunError, match="changed"):
        JournalWriter(tmp_path, len(b"".join(LINES[:5])))
    assert path.read_bytes() == b"".join(now)


def stopped_by(damage, config):
    """Ten games from an earlier run, then `damage` as the sixth game of this one ends."""
    fake_run(config, FakePool(LADDER), max_games=10)
    pool = FakePool(LADDER, 1, lambda *_: len(pool.begun) == 6 and damage() and None)
    with pytest.raises(RunStopped) as stopped:
        fake_run(config, pool)
    assert "are safe" not in str(stopped.value)
    return stopped.value


@deletes_open_files
@pytest.mark.parametrize("whole_folder", [False, True])
def test_a_deleted_journal_is_put_back_with_every_game(tmp_path, whole_folder):
    config = config_for(tmp_path)
    path = journal_of(config)
    stopped = stopped_by(
        lambda: shutil.rmtree(path.parent) if whole_folder else path.unlink(), config
    )
    assert "deleted" in str(stopped)
    assert "All 16 games were saved" in str(stopped)
    assert len(logged(config)) == stopped.standings.games == 16
    assert fake_run(config, FakePool(LADDER)).state == "certified"
    assert verify(path.parent).problems == ()


@pytest.mark.parametrize("assume", ["no-cycles", "elo"])
def test_an_emptied_journal_gets_this_runs_games_back(tmp_path, assume):
    config = config_for(tmp_path, ranking={"assume": assume})
    stopped = stopped_by(lambda: os.truncate(journal_of(config), 0), config)
    assert "6 of the 16 games were saved" in str(stopped)
    assert len(logged(config)) == 6
    assert fake_run(config, FakePool(LADDER)).state == "certified"
    assert verify(journal_of(config).parent).problems == ()


@deletes_open_files
def test_a_file_put_in_the_journals_place_is_kept(tmp_path):
    config = config_for(tmp_path)
    (tmp_path / "other").write_text("mine")
    stopped = stopped_by(lambda: (tmp_path / "other").replace(journal_of(config)), config)
    (rescued,) = journal_of(config).parent.glob("rescued-*")
    assert journal_of(config).read_text() == "mine"
    assert read_log(rescued).totals.games == 16
    assert f"--log {rescued}`" in str(stopped)


def test_the_games_of_another_journal_copied_over_ours_are_not_rescued(tmp_path):
    (tmp_path / "other").mkdir()
    config, other = config_for(tmp_path), config_for(tmp_path / "other", seed=5)
    fake_run(other, FakePool(LADDER), max_games=30)
    stopped = stopped_by(lambda: shutil.copyfile(journal_of(other), journal_of(config)), config)
    assert "6 of the 16 games were saved" in str(stopped)


def test_a_reader_continues_where_it_stopped_and_notices_a_new_journal(tmp_path):
    path, data = tmp_path / journal.NAME, b"".join(LINES)
    reader, records = JournalReader(tmp_path), []
    for size in range(0, len(data) + 97, 97):
        path.write_bytes(data[:size])
        assert not reader.replaced()
        records += [(reader.offset, record) for record in reader]
    offsets, whole = zip(*records, strict=True)
    assert list(whole) == list(JournalReader(tmp_path))
    assert tuple(reader.games_at(offsets[1:-1])) == whole[1:-1]
    assert reader.line == len(LINES)
    path.unlink()
    with contextlib.closing(JournalWriter(tmp_path, 0)):
        assert reader.replaced()
