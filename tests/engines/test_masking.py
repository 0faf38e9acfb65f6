import asyncio
import json
import os
import sys

import pytest

from tourney import system
from tourney.engines.limits import Limits
from tourney.engines.masking import Mask
from tourney.engines.process import child, traffic
from tourney.engines.process.reaper import Reaper
from tourney.engines.process.stopwatch import Stopwatch
from tourney.engines.spec import EngineSpec

SECRET = "Qz7-äXw9Kp4"
INHERITED = {"ANY": SECRET}
CUTS = range(1, len(SECRET.encode()))


def spec(**keys):
    return EngineSpec("Tuned", "stockfish", Limits(nodes=250_000), **keys)


def gives_nothing_away(text):
    return not set(text) & set(SECRET)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FOO", "481516"),
        ("FOO", "4815"),
        ("FOO", "swordfish"),
        ("FOO", "hunter2"),
        ("FOO", "/9j+no/such/file=="),
        ("FOO", "correct horse battery"),
        ("MY_PASSWORD", "apple"),
        ("HTTPS_PROXY", "http://ann:s3cret@proxy:3128"),
    ],
)
def test_an_inherited_value_is_masked_under_any_name(name, value):
    mask = Mask.of(spec(), {name: value})
    assert (
        mask(f"info string {name}={value}, '{value}'") == f"info string {name}=${name}, '${name}'"
    )


def test_ordinary_variables_garble_nothing(tmp_path):
    inherited = {
        "PATH": "/no/bin:/usr/games",
        "HOME": "/home/ann",
        "USER": "Romstad",
        "LANG": "en_US.UTF-8",
        "CI": "true",
        "RUST_LOG": "info",
        "LEVEL": "warning",
        "ENGINE": "Stockfish",
        "VERSION": "15.1",
        "PORT": "8080",
        "TIMEOUT": "600000",
        "NETS": str(tmp_path),
        "MESSAGE": "fix assertion in position",
    }
    said = (
        "id name Stockfish 15.1\nid author Tord Romstad\noption name A type check default true\n"
        "info depth 9 nodes 8080 nps 1808000 time 600000\n"
        f"warning: assertion failed in {tmp_path}/a, /home/ann, /no/bin:/usr/games, en_US.UTF-8"
    )
    assert Mask.of(spec(), inherited)(said) == said
    command = "setoption name UCI_Variant value crazyhouse"
    assert Mask.of(spec(), {"VARIANT": "crazyhouse"}).sent(command) == command


def test_secret_args_and_options_are_masked_also_in_what_we_send():
    options = {"Password": "abc", "API Key": "秘密の鍵", "Hash": "1024"}
    mask = Mask.of(spec(args=("--url=https://ann:s3cret@host",), options=options), {})
    assert mask("no ann with s3cret") == "no ann with <hidden>"
    for name, value in options.items():
        line = f"setoption name {name} value "
        for encoding in ("utf-8", "cp932"):
            sent = mask.sent(child.decode((line + value).encode(encoding)))
            assert sent == line + (value if name == "Hash" else "<hidden>")


def test_values_that_are_quoted_or_overlap_are_masked():
    mask = Mask.of(spec(env={"A": 'x"1\\ä-23', "B": "-23456789"}), {})
    assert mask(json.dumps('x"1\\ä-23')) == '"$A"'
    assert mask('x"1\\ä-23456789!') == "$A!"


def heard(feed):
    """What is kept of a process whose pipes `feed` stands in for."""

    async def main():
        reaper, watch = Reaper({**os.environ, **INHERITED}), Stopwatch(0.1)
        argv = [sys.executable, "-S", "-c", "import sys; sys.stdin.read()"]
        process = await child.Process.start(argv, ".", {}, reaper, watch, None)
        mask, kept = Mask.of(spec(), INHERITED), []
        try:
            for cut in CUTS:
                feed(process, SECRET.encode()[:cut], SECRET.encode()[cut:])
                kept += [*process.conversation(mask), *process.stderr(mask)]
        finally:
            await process.finish(0)
            watch.close()
            reaper.close()
        return "\n".join(kept)

    return system.run(asyncio.wait_for(main(), 60))


@pytest.mark.parametrize("later_commands", range(5))
def test_a_value_that_is_split_by_a_command_is_masked(later_commands):
    def feed(process, start, end):
        process.data_received(b"said " + start)
        process.send("go\n")
        process.data_received(end + b" said\n")
        for _ in range(later_commands):
            process.send("go\n")

    kept = heard(feed)
    assert "$ANY said" in kept
    assert gives_nothing_away(kept)


def test_a_value_that_is_cut_by_trimming_is_masked():
    def feed(process, start, end):
        process.data_received(b"." * 2 * child.KEPT_OUTPUT + start + end.ljust(child.KEPT_OUTPUT))
        process.send("go\n")
        process.data_received(b"." * 145 + start + end + b"." * 900 + start + end + b"." * 145)
        process._stderr.data_received(start + end.ljust(child._KEPT_STDERR, b"."))

    kept = heard(feed)
    assert "< $ANY" in kept
    assert gives_nothing_away(kept)


@pytest.mark.parametrize("before", [b"said ", b"." * traffic._LONGEST_LINE], ids=["short", "long"])
def test_traffic_masks_a_value_that_is_split_between_reads(tmp_path, before):
    file = traffic.Traffic(tmp_path / "traffic.log")
    for cut in CUTS:
        tap = file.tap(spec(), INHERITED)
        tap(1, "<", before + SECRET.encode()[:cut])
        tap(1, "!", b"other\n")
        tap(1, "<", SECRET.encode()[cut:] + b"\nunfinished")
        tap(1, "<", b"")
    file.close()
    lines = [line.split(" ", 2)[2] for line in file.path.read_text("utf-8").splitlines()]
    assert lines.count("< unfinished") == lines.count("! other") == len(CUTS)
    assert sum(line.endswith("$ANY") for line in lines) >= len(CUTS)
    assert gives_nothing_away("".join(lines))
