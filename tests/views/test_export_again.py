"""`-o` replaces what tourney can write again, and nothing else."""

import shutil

import pytest

from tests.helpers import OLD_LOGS
from tests.views.support import HOSTILE, game, session, write_log
from tourney.cli.app import tourney as command
from tourney.errors import InputError
from tourney.log.folder import move_to_old
from tourney.log.reading import read_games

NAMES = ("Zoë", "水匠")
ONE_FILE = [("chess", form) for form in ("pgn", "jsonl", "csv")]
ONE_FILE += [("shogi", form) for form in ("csa", "sfen", "jsonl", "csv")]
FOREIGN = '[White "x"]\n[Black "y"]\n[Result "1-0"]\n\n1. e4 1-0\n\n'


def run(*args):
    command.main(list(map(str, args)), standalone_mode=False)


def log(folder, kind, rounds, names=NAMES, **more):
    shutil.rmtree(folder, ignore_errors=True)
    orders = names, names[::-1]
    games = [game(*order, n, 1.0, kind=kind, **more) for n in range(rounds) for order in orders]
    return write_log(folder, [session(names, kind), *games])


def export(folder, form, path, *flags):
    run("export", folder, "--format", form, "-o", path, *flags)
    return contents(path)


def contents(path):
    if path.is_dir():
        return {file.name: file.read_bytes() for file in path.iterdir()}
    return path.read_bytes()


def assert_refused(folder, form, path):
    before = contents(path)
    with pytest.raises(InputError, match="does not append"):
        export(folder, form, path)
    assert contents(path) == before


@pytest.mark.parametrize(("kind", "form"), [*ONE_FILE, ("shogi", "kif"), ("shogi", "kifu")])
def test_exporting_again_works_after_more_games_a_filter_or_a_void(tmp_path, kind, form):
    out, folder = tmp_path / "out", log(tmp_path / "log", kind, 1)
    export(folder, form, out, "--ending", "time")
    export(folder, form, out)
    log(folder, kind, 3)
    export(folder, form, out, "--lost-by", NAMES[0])
    assert export(folder, form, out) == export(folder, form, tmp_path / "new")
    run("void", folder, "--engine", NAMES[0])
    assert not list(read_games(folder))
    if out.is_file():
        assert export(folder, form, out) == export(folder, form, tmp_path / "none")


@pytest.mark.parametrize("names", [NAMES, HOSTILE[2:4]])
@pytest.mark.parametrize(("kind", "legacy"), [("chess", "latin-1"), ("shogi", "shift_jis")])
def test_the_format_and_the_encoding_may_change(tmp_path, kind, legacy, names):
    out, folder = tmp_path / "out.txt", log(tmp_path / "log", kind, 2, tuple(names))
    for form in (form for each, form in ONE_FILE if each == kind):
        for encoding in (legacy, "utf-16", "utf-8"):
            new = tmp_path / f"{form}-{encoding}.txt"
            flags = "--encoding", encoding
            assert export(folder, form, out, *flags) == export(folder, form, new, *flags)


@pytest.mark.parametrize(("kind", "form"), ONE_FILE)
def test_a_file_with_anything_else_is_kept(tmp_path, kind, form):
    out, folder = tmp_path / "out.txt", log(tmp_path / "log", kind, 2)
    ours, theirs = export(folder, form, out), FOREIGN.encode()
    middle = ours.index(b"\n", len(ours) // 2)
    annotated = ours[:middle] + b" {!?}" + ours[middle:]
    for content in (theirs, ours + theirs, theirs + ours, annotated, ours + b"\0\1", b"\0"):
        out.write_bytes(content)
        assert_refused(folder, form, out)


@pytest.mark.parametrize(("kind", "form"), [*ONE_FILE, ("shogi", "kif")])
def test_another_tournaments_export_is_kept_although_its_ids_are_the_same(tmp_path, kind, form):
    moves = {"chess": "d2d4 d7d5 c2c4", "shogi": "2g2f 8c8d 2f2e"}[kind]
    export(log(tmp_path / "other", kind, 1, moves=moves), form, tmp_path / "out")
    assert_refused(log(tmp_path / "log", kind, 2), form, tmp_path / "out")


def test_an_export_with_games_that_the_log_has_lost_is_kept(tmp_path):
    export(log(tmp_path / "log", "chess", 3), "pgn", tmp_path / "out")
    assert_refused(log(tmp_path / "log", "chess", 2), "pgn", tmp_path / "out")


def test_one_edited_file_stops_an_export_to_a_folder_before_it_writes(tmp_path):
    out = tmp_path / "out"
    first, *_, last = sorted(export(log(tmp_path / "log", "shogi", 2), "kifu", out))
    (out / first).unlink()
    with (out / last).open("a") as file:
        file.write("*my note\n")
    assert_refused(tmp_path / "log", "kifu", out)


def test_the_export_of_a_log_that_fresh_set_aside_is_replaced(tmp_path):
    folder = log(tmp_path / "log", "chess", 2)
    export(folder, "pgn", tmp_path / "out")
    move_to_old(folder)
    shutil.copytree(log(tmp_path / "new", "chess", 1, time=1.8e9), folder, dirs_exist_ok=True)
    assert export(folder, "pgn", tmp_path / "out").count(b"[Event") == 2


def test_a_real_log_is_exported_twice(tmp_path):
    folder = sorted(OLD_LOGS.rglob("journal.jsonl"))[0].parent
    assert export(folder, "jsonl", tmp_path / "out") == export(folder, "jsonl", tmp_path / "out")


@pytest.mark.parametrize("name", ["report", "rate"])
def test_a_report_replaces_only_a_report(tmp_path, name):
    out, folder = tmp_path / "index.html", log(tmp_path / "log", "chess", 2)
    out.touch()
    run(name, folder, "-o", out)
    run(name, folder, "-o", out)
    mine = b"<!doctype html><html><body>mine</body></html>"
    for content in (mine, out.read_bytes() + mine):
        out.write_bytes(content)
        with pytest.raises(InputError, match="not a report"):
            run(name, folder, "-o", out)
        assert out.read_bytes() == content
