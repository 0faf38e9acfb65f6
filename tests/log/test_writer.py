"""What is left of the journal after a power cut, or a disk that fills up."""

import contextlib
import json
import os
import signal

import pytest

from tests.helpers import OLD_LOGS
from tourney.errors import RunError
from tourney.log import journal
from tourney.log.reader import JournalReader
from tourney.log.writer import JournalWriter


@pytest.fixture
def on_disk(tmp_path, monkeypatch):
    """What the journal held each time that the system was told to put it on the disk."""
    path, contents = tmp_path / journal.NAME, []

    def fsync(descriptor):
        if os.path.samestat(os.fstat(descriptor), path.stat()):
            contents.append(path.read_bytes())

    monkeypatch.setattr(os, "fsync", fsync)
    return contents


@contextlib.contextmanager
def no_file_larger_than(size):
    """The system writes the part that fits, and refuses the next write."""
    resource = pytest.importorskip("resource")
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))


def names(data):
    return [json.loads(line).get("name", "header") for line in data.splitlines()]


def test_a_synced_record_is_on_the_disk(tmp_path, on_disk):
    with contextlib.closing(JournalWriter(tmp_path, 0)) as writer:
        writer.append(journal.encode({"type": "worker", "name": "first"}))
        writer.sync()
        assert names(on_disk[-1]) == ["header", "first"]


def test_an_old_journals_version_is_raised_on_the_disk_before_it_gets_a_record(tmp_path, on_disk):
    old = (OLD_LOGS / "v1-shogi" / journal.NAME).read_bytes()
    (tmp_path / journal.NAME).write_bytes(old)
    with contextlib.closing(JournalWriter(tmp_path, len(old))):
        header, *records = on_disk[-1].splitlines()
    assert json.loads(header)["version"] == journal.VERSION
    assert records == old.splitlines()[1:]


def test_a_record_that_only_partly_fits_leaves_nothing_and_the_next_is_whole(tmp_path):
    with contextlib.closing(JournalWriter(tmp_path, 0)) as writer:
        writer.append(journal.encode({"type": "worker", "name": "first"}))
        before = writer.path.read_bytes()
        with pytest.raises(RunError, match="cannot write"), no_file_larger_than(len(before) + 10):
            writer.append(journal.encode({"type": "worker", "name": "too long"}))
        assert writer.path.read_bytes() == before
        writer.append(journal.encode({"type": "worker", "name": "next"}))
        assert names(writer.path.read_bytes()) == ["header", "first", "next"]


@pytest.mark.parametrize("tail", [b'\n{"type":"ga', b""], ids=["a torn line", "no line break"])
def test_a_record_never_joins_the_unfinished_line_before_it(tmp_path, tail):
    with contextlib.closing(JournalWriter(tmp_path, 0)) as writer:
        writer.append(journal.encode({"type": "worker", "name": "first"}))
    writer.path.write_bytes(writer.path.read_bytes().rstrip() + tail)
    reader = JournalReader(tmp_path)
    assert len(list(reader)) == 1
    with contextlib.closing(JournalWriter(tmp_path, reader.sound_bytes)) as writer:
        writer.append(journal.encode({"type": "worker", "name": "next"}))
    assert names(writer.path.read_bytes()) == ["header", "first", "next"]


def test_a_record_is_written_if_there_is_room_at_the_second_try(tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    usual = signal.signal(
        signal.SIGXFSZ, lambda *_: resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    )
    try:
        with contextlib.closing(JournalWriter(tmp_path, 0)) as writer:
            with no_file_larger_than(writer.path.stat().st_size + 10):
                writer.append(journal.encode({"type": "worker", "name": "first"}))
            assert names(writer.path.read_bytes()) == ["header", "first"]
    finally:
        signal.signal(signal.SIGXFSZ, usual)
