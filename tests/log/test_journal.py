import codecs
import contextlib
import sys
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import OLD_LOGS, rewrite
from tests.views.support import forfeit, session, write_log
from tourney.errors import DamagedLog, InputError, RunError
from tourney.log import journal
from tourney.log.reader import JournalReader
from tourney.log.reading import read_games
from tourney.log.writer import JournalWriter
from tourney.standings.reading import read_standings
from tourney.tools.verify import verify

SAMPLE = OLD_LOGS / "v1-shogi"
BYTES = (SAMPLE / journal.NAME).read_bytes()
RECORDS = list(JournalReader(SAMPLE))
NEXT = journal.encode({"type": "worker", "name": "next"})
fuzz = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def saved(folder, data):
    (folder / journal.NAME).write_bytes(data)
    return folder


@pytest.mark.slow
@fuzz
@given(st.integers(0, len(BYTES)))
def test_a_cut_anywhere_loses_only_the_torn_line(tmp_path_factory, size):
    reader = JournalReader(saved(tmp_path_factory.getbasetemp(), BYTES[:size]))
    whole = RECORDS[: max(0, BYTES[: size + 1].count(b"\n") - 1)]
    assert list(reader) == whole
    with contextlib.closing(JournalWriter(reader.path.parent, reader.sound_bytes)) as writer:
        writer.append(NEXT)
    *kept, last = JournalReader(reader.path.parent)
    assert (kept, last.name) == (whole, "next")


@fuzz
@given(st.integers(0, len(BYTES) - 2), st.integers(1, 255))
def test_a_changed_byte_is_named_by_its_line(tmp_path_factory, place, change):
    damaged = bytearray(BYTES)
    damaged[place] ^= change
    line = BYTES.count(b"\n", 0, place) + 1
    with pytest.raises(InputError, match=rf"line {line}: |newer tourney"):
        list(JournalReader(saved(tmp_path_factory.getbasetemp(), damaged)))


def test_a_log_that_passed_through_windows_reads_the_same(tmp_path):
    data = codecs.BOM_UTF8 + BYTES.replace(b"\n", b"\r\n") + b"\r\n"
    assert list(JournalReader(saved(tmp_path, data))) == RECORDS


@pytest.mark.parametrize("version", [journal.VERSION + 1, 99])
def test_a_newer_log_is_refused(tmp_path, version):
    newer = BYTES.replace(b'"version":1', b'"version":%d' % version, 1)
    with pytest.raises(InputError, match=f"version {version}, written by a newer tourney"):
        read_standings(saved(tmp_path, newer))


def test_a_journal_that_has_lost_its_first_line_is_refused(tmp_path):
    with pytest.raises(DamagedLog, match="line 1: this is not the first line"):
        list(JournalReader(saved(tmp_path, BYTES.partition(b"\n")[2])))


def test_a_reader_that_tries_again_names_the_same_line(tmp_path):
    lines = BYTES.splitlines(keepends=True)
    reader = JournalReader(saved(tmp_path, b"".join([*lines[:3], b"junk\n", *lines[3:]])))
    for _ in range(2):
        with pytest.raises(DamagedLog, match="line 4: "):
            list(reader)


def test_a_record_that_was_edited_after_it_was_read_is_not_shown(tmp_path):
    reader = JournalReader(saved(tmp_path, BYTES))
    offsets = [reader.offset for _ in reader]
    saved(tmp_path, BYTES.replace(b'"round":0', b'"round":7'))
    with pytest.raises(DamagedLog, match="changed while it was being read"):
        list(reader.games_at(offsets[1:-1]))


def test_another_programs_file_is_not_taken_for_a_torn_journal(tmp_path):
    with pytest.raises(DamagedLog, match="line 1"):
        list(JournalReader(saved(tmp_path, b"my notes, with no newline at the end")))


def test_a_game_written_twice_counts_once(tmp_path):
    lines = BYTES.splitlines(keepends=True)
    twice = saved(tmp_path, b"".join([*lines[:9], lines[4], *lines[9:]]))
    assert list(read_games(twice)) == list(read_games(SAMPLE))
    assert verify(twice).problems == (f"game {RECORDS[3].id} is recorded twice",)


@pytest.mark.parametrize("replace", [True, False], ids=["replaced", "appended to"])
def test_a_writer_stops_if_another_program_touches_its_file(tmp_path, replace):
    if replace and sys.platform == "win32":
        pytest.skip("Windows forbids it")
    path = saved(tmp_path, BYTES) / journal.NAME
    with contextlib.closing(JournalWriter(tmp_path, len(BYTES))) as writer:
        if replace:
            path.unlink()
        path.write_bytes(BYTES + b"\n")
        with pytest.raises(RunError, match="another program"):
            writer.append(NEXT)
            writer.sync()


@pytest.mark.slow
@pytest.mark.parametrize("index", [0, 1, -1], ids=["session", "game", "end"])
def test_a_sealed_record_of_nonsense_gives_no_traceback(tmp_path, index):
    lines = BYTES.splitlines(keepends=True)
    junk = [None, -1, 2**70, 0.25, "x", [], [[]], {}, {"engine": []}]
    for key, value in product({*RECORDS[index].as_json(), "forfeit", "worker"}, junk):
        saved(tmp_path, b"".join([*lines[:4], lines[-1]]))
        rewrite(tmp_path, lambda records, k=key, v=value: records[index].update({k: v}))
        with contextlib.suppress(InputError):
            verify(tmp_path)
            assert read_standings(tmp_path).games == len(list(read_games(tmp_path)))


def test_text_that_was_not_valid_utf_8_is_read_back(tmp_path):
    name = b"caf\xe9".decode(errors="surrogateescape")
    opening = session("AB", identity={"args": [name], f"options.{name}": name}) | {"title": name}
    write_log(tmp_path, [opening, forfeit("A", "B", 0, words=name)])
    assert [game.detail for game in read_games(tmp_path)] == [name]
    assert read_standings(tmp_path).title == name
