import gzip
import os
import stat

import pytest

from tests.helpers import write_config
from tests.tools.programs import posix
from tests.views.support import game, session, write_log
from tourney.cli.app import tourney as command
from tourney.errors import InputError
from tourney.tools.output_files import OutputFiles, write_html

USED = {
    "book.epd": b"8/8/8/8/8/8/8/8 w - -\n",
    "run-me": b"echo no magic number",
    "nets/big.nnue": b"weights",
    "settings.ini": b"depth=1",
    "eval/nn.bin": b"weights",
    "engine_options.txt": b"option",
}


@pytest.fixture
def config(tmp_path):
    for name, content in USED.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    (tmp_path / "run-me").chmod(0o755)
    engines = [
        {"name": "A", "command": "./run-me", "options": {"EvalFile": "nets/big.nnue"}},
        {"name": "B", "command": "builtin", "args": ["--config=settings.ini"]},
    ]
    records = [session("AB") | {"title": "t"}, game("A", "B", 0, 1)]
    (tmp_path / "logs").mkdir()
    write_log(tmp_path / "logs" / "t", records)
    return write_config(tmp_path, engines, "t.cfg", game="chess", openings={"file": "book.epd"})


def run(*args):
    command.main(list(map(str, args)), standalone_mode=False)


@pytest.mark.parametrize("name", [*USED, "t.cfg", "logs/t/journal.jsonl"])
@pytest.mark.parametrize("link", [None, pytest.param(os.symlink, marks=posix), os.link])
@pytest.mark.parametrize("target", ["t.cfg", "logs/t"])
def test_no_file_of_the_tournament_is_overwritten(config, name, link, target):
    used = path = config.parent / name
    before = used.read_bytes()
    if link:
        link(used, path := config.parent / "out.html")
    with pytest.raises(InputError, match="another name"):
        write_html(path, "<html>", [config.parent / target])
    assert used.read_bytes() == before


def test_a_log_far_from_its_config_knows_its_files_by_name(tmp_path):
    (tmp_path / "a" / "b").mkdir(parents=True)
    folder = write_log(tmp_path / "a" / "b" / "c", [session("AB", book="Book.epd")])
    (tmp_path / "book.epd").write_text("kept")
    with pytest.raises(InputError, match="opening book"):
        OutputFiles(lambda _: None, [folder]).check(tmp_path / "book.epd")


@pytest.mark.parametrize(
    "content", [b"\x7fELF", b"#!/bin/sh", "[[Engine]]".encode("utf-16"), b"engine = [{}]"]
)
def test_any_program_or_config_is_known_by_its_content(tmp_path, content):
    (tmp_path / "x").write_bytes(content)
    with pytest.raises(InputError, match=r"a (program|config)"):
        OutputFiles(lambda _: None).check(tmp_path / "x")


def test_the_commands_use_it(config):
    with pytest.raises(InputError, match="opening book"):
        run("export", config, "--format", "pgn", "-o", config.parent / "book.epd")
    with pytest.raises(InputError, match="not a report"):
        run("report", config, "-o", config.parent / "run-me")
    games = config.parent / "games.pgn.gz"
    games.write_bytes(packed := gzip.compress(b'[White "a"]\n[Black "b"]\n\n1-0'))
    os.link(games, config.parent / "out.html")
    for name in ("games.pgn.gz", "out.html"):
        with pytest.raises(InputError, match="another name"):
            run("rate", games, "-o", config.parent / name)
    assert games.read_bytes() == packed


def test_a_failed_export_leaves_the_old_file(tmp_path):
    broken = game("B", "A", 0, 1) | {"moves": "e2e4 e7e5 zz"}
    folder = write_log(tmp_path / "log", [session("AB"), game("A", "B", 0, 1), broken])
    good = "--id", game("A", "B", 0, 1)["id"]
    run("export", folder, "--format", "pgn", *good, "-o", tmp_path / "games.pgn")
    before = (tmp_path / "games.pgn").read_text()
    with pytest.raises(InputError, match="cannot be written"):
        run("export", folder, "--format", "pgn", "-o", tmp_path / "games.pgn")
    assert (tmp_path / "games.pgn").read_text() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["games.pgn", "log"]


@posix
def test_a_report_is_replaced_and_keeps_its_mode_and_its_links(config):
    old, link = config.parent / "old.html", config.parent / "link.html"
    run("report", config, "-o", old)
    old.chmod(0o640)
    link.symlink_to(old)
    write_html(link, "new", [config])
    assert (old.read_text(), stat.S_IMODE(old.stat().st_mode)) == ("new", 0o640)
    assert link.is_symlink()


@posix
def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_html(pipe, "text")
        assert reader.read() == b"text"
