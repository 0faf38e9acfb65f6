"""`init --from`: scripts are read and never run, and the config plays the same match."""

import json
import os
import tomllib

import pytest

from tests.helpers import tourney
from tourney.config.loading import load
from tourney.engines.conditions import ScoreRule
from tourney.engines.limits import Limits, TimeControl
from tourney.errors import InputError
from tourney.tools.moving.sources import listed_engines, read_match

PAIR = "-engine cmd=a -engine cmd=b"
FAST, CUTE = f"fastchess {PAIR} -each tc=9", f"cutechess-cli {PAIR} -each tc=9"


@pytest.fixture
def read(tmp_path):
    def read(text, *args, name="match.sh", number=None):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_match(tmp_path / name, args, tmp_path / "engines.toml", number)

    return read


def says(match, words):
    return any(words in note for note in match.notes)


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_a_script_becomes_a_config_and_is_not_run(tmp_path, encoding, newline):
    script = """#!/bin/sh
touch ran
fastchess -engine cmd=stockfish name=Né "option.Skill Level=15" \\
    -engine cmd=stockfish name=Base \\
    -each tc=8+0.08 option.Hash=32 -rounds 5000 -repeat -concurrency 2 -tbpieces 5 \\
    -sprt elo0=0 elo1=5 alpha=0.05 beta=0.1 -resign movecount=3 score=400 -pgnout file=$(date).pgn
"""
    (tmp_path / "match.sh").write_text(script, encoding=encoding, newline=newline)
    said = tourney("init", "--from", "match.sh", cwd=tmp_path).stderr
    assert sorted(os.listdir(tmp_path)) == ["engines.toml", "match.sh"]  # noqa: PTH208
    for named in ("left out -pgnout", "left out -tbpieces 5", "twosided=true", "random plies"):
        assert named in said
        assert named in (tmp_path / "engines.toml").read_text(encoding="utf-8")
    config = load(tmp_path / "engines.toml")
    new, base = config.engines
    assert (new.name, new.options) == ("Né", {"Hash": "32", "Skill Level": "15"})
    assert (base.options, base.limits) == (
        {"Hash": "32"},
        Limits(TimeControl(8, 0.08), time_margin=0),
    )
    test = config.ranking.method.sprt
    assert (test.elo0, test.elo1, test.alpha, test.beta) == (0, 5, 0.05, 0.1)
    assert (config.max_games, config.concurrency) == (10_000, 2)
    assert config.conditions.resign == ScoreRule(400, 3)


SPRT = "-sprt elo0=-1 elo1=5"
BOUNDS = {"sorter": "sprt", "elo0": -1, "elo1": 5}
THIRD = "-engine cmd=c"


def schedule(rounds, sorter="round-robin"):
    return {"ranking": {"sorter": sorter, "rounds": rounds}}


def adjudication(max_plies=20_000, **rules):
    return {"adjudication": {"max_plies": max_plies, **rules}}


@pytest.mark.parametrize(
    ("command", "keys", "note"),
    [
        (FAST, schedule(2) | adjudication() | {"concurrency": 1}, "random plies"),
        (f"{FAST} -rounds 10 -games 1", schedule(5), "played twice"),
        (f"{FAST} -rounds 10 -games 1 -repeat", schedule(10), ""),
        (f"{FAST} -games 100", schedule(100), ""),
        (CUTE, schedule(1), "2 games and not 1"),
        (f"{CUTE} -rounds 10 -repeat", schedule(5), ""),
        (f"{CUTE} -rounds 10 -games 4", schedule(20), "played twice"),
        (f"{FAST} {THIRD} -tournament gauntlet", schedule(2, "gauntlet"), ""),
        (f"{FAST} {THIRD} -tournament gauntlet -seeds 2", schedule(2), "-seeds 2"),
        (f"{FAST} {THIRD} {SPRT}", schedule(2), "left out -sprt"),
        (f"{CUTE} -tournament knockout", schedule(1), "knockout"),
        (f"{FAST} {SPRT}", {"ranking": BOUNDS | {"model": "normalized", "max_games": 4}}, ""),
        (
            f"{CUTE} {SPRT} -games 8",
            {"ranking": BOUNDS | {"model": "logistic", "max_games": 8}},
            "",
        ),
        (f"{FAST} {SPRT} model=bayesian", {}, "bayesian"),
        (f"{CUTE} timemargin=250", {"limits": {"tc": "9", "time_margin": 0.25}}, ""),
        (f"{CUTE} tc=0/1:30+1", {"limits": {"tc": "1:30+1", "time_margin": 0}}, ""),
        (f"{CUTE} tc=inf st=0.5", {"limits": {"movetime": 0.5}}, "0.1 s late"),
        (f"{FAST} tc=inf nodes=99 plies=3", {"limits": {"nodes": 99, "depth": 3}}, ""),
        (f"{FAST} -maxmoves 50 -openings file=b.epd plies=8", adjudication(100), "sequential"),
        (f"{FAST} -maxmoves 50 -openings file=b.pgn plies=8", adjudication(108), "allows 8"),
        (f"{CUTE} -maxmoves 50 -openings file=b.pgn plies=8 start=9", adjudication(100), "start=9"),
        (f"{FAST} -resign score=9", adjudication(resign={"score": 9, "moves": 1}), "both engines"),
        (f"{FAST} -draw score=9", adjudication(draw={"score": 9, "moves": 1, "after": 0}), "pawn"),
        (f"{CUTE} -draw movenumber=0 movecount=4 score=9", adjudication(), "left out -draw"),
        (f"{FAST} -tb 'tb/a:tb/b;C:/tb'", adjudication(syzygy=["tb/a", "tb/b", "C:/tb"]), ""),
        (f"{FAST} -noswap -reverse", {"openings": {"swap": False}}, "left out -reverse"),
        (f"{FAST} -variant fischerandom -srand 7", {"chess960": True, "seed": 7}, "-srand"),
        (f"{CUTE} -variant 3check -wait 5", {"variant": "3check"}, "left out -wait 5"),
        (f"{FAST} -startup-ms 90000 -concurrency -1", {"timeouts": {"startup": 90}}, "chooses"),
        (f"{CUTE} book=a.bin -draw 40 10", {}, "book=a.bin"),
        ("fastchess -quick cmd=a cmd=b book=b.epd", schedule(25_000), "-draw"),
    ],
)
def test_each_program_has_its_own_meaning_and_differences_are_named(read, command, keys, note):
    match = read(command)
    assert {key: match.table[key] for key in keys} == keys
    assert says(match, note)


def test_engines_keep_their_folders_arguments_and_own_limits(read):
    match = read(
        """cd engines && fastchess -each option.Hash=8 restart=on \\
        -engine cmd=./new dir=dev args='--net "a b"' nodes=9 option.Hash=1 option.Syzygy=true \\
        -engine cmd=../new tc=5 -openings file=../book.epd order=random"""
    )
    assert match.table["each"] == {"options": {"Hash": 8}}
    assert match.table["openings"] == {"file": "book.epd"}
    first, second = match.table["engine"]
    assert first == {
        **{"name": "new", "command": "engines/dev/new", "cwd": "engines/dev", "restart": True},
        **{"args": ["--net", "a b"], "limits": {"nodes": 9}, "options": {"Syzygy": True}},
    }
    assert [second[key] for key in ("name", "command", "cwd")] == ["new (2)", "./new", "engines"]


@pytest.mark.parametrize(
    "script",
    [
        'N=3; export M="$N"\n{} -rounds ${{M}} # -rounds 4',
        ': "${{N:=3}}"; {} -rounds $N',
        "{} -rounds ${{2:-3}} 2>&1 | tee -a log",
        "{} >out -rounds $(( (2 + 4) / 2 )) &",
        'A=(-rounds # it\'s a comment\n 2); A+=(-rounds 3)\n{} "${{A[@]}}"',
        "run() {{\n local n=$1\n {} -rounds $n\n}}\nrun 3",
        'C="{} -rounds 3"; echo $C; eval "$C > log"',
        "cat <<'END'\nit's {0} -rounds 9\nEND\n{0} -rounds 3",
        'if [ -z "$UNSET_HERE" ]; then N=3; else N=4; fi; {} -rounds $N',
        'N=3; [[ $1 == x && $N ]] || :; [ "$1" = other ] && N=4; {} -rounds $N',
        'N=4; while [ $# -gt 0 ]; do case "$1" in -x|x) N=3; shift;; *) break;; esac; done\n'
        "{} -rounds $N",
        "for n in 3 4; do {} -rounds $n; done",
        "(cd elsewhere; N=4); N=3; case $1 in y) {} -rounds $N;; esac",
        'cd "$(dirname "${{BASH_SOURCE[0]}}")" || exit\nnice -n 5 ./{} \\ \n -rounds 3',
        "$ {}\n  option.A=1 -rounds 3",
    ],
)
def test_shell_scripts(read, script):
    table = read(script.format(FAST), "x").table
    assert (table["ranking"]["rounds"], table["engine"][0]) == (3, {"name": "a", "command": "a"})


@pytest.mark.parametrize(
    "script",
    [
        '@echo off\nrem -rounds 4\nset "n=3"\n{} ^\n  -rounds %N% > "a log" 2>&1\npause',
        ':: comment\nset /a N=1+2\nset ARGS=-rounds !N!\ncd /d "%~dp0" && {} %ARGS%',
        'if not defined N set N=3\nstart "" /wait {} -rounds %N% | more',
        'if "%2"=="" (set N=3) else (set N=4)\nif exist x (\n  call {} -rounds %N%\n)',
        'pushd elsewhere\npopd\n"C:\\Program Files\\fastchess\\{} -rounds %~1',
    ],
)
def test_batch_files(read, script):
    command = FAST.replace(" ", '.exe" ' if "Program" in script else ".exe ", 1)
    table = read(script.format(command), "3", name="match.bat").table
    assert (table["ranking"]["rounds"], table["engine"][0]) == (3, {"name": "a", "command": "a"})


def test_a_batch_files_paths_keep_their_backslashes_and_spaces(read):
    engines = r'-engine cmd="C:\My Engines\a.exe" option.Net=nets\a.nnue -engine cmd=bin\b.exe'
    first, second = read(f"cutechess-cli {engines} -each tc=9", name="m.cmd").table["engine"]
    assert (first["command"], first["options"]) == (r"C:\My Engines\a.exe", {"Net": r"nets\a.nnue"})
    assert second["command"] == "bin/b.exe"


def test_what_cannot_be_known_is_asked_for_or_left_out(read, monkeypatch):
    script = (
        "B=$(make b); fastchess -engine cmd=$1 name=$3 -engine cmd=$B -each tc=9 -recover $MORE"
    )
    with pytest.raises(InputError) as refusal:
        read(script)
    assert all(f"cannot know {name}" in str(refusal.value) for name in ("$1", "$B", "$MORE"))
    monkeypatch.setenv("B", "old")
    monkeypatch.setenv("MORE", "-rounds 7")
    match = read(f"{script} -concurrency $(nproc)", "new")
    assert [engine["name"] for engine in match.table["engine"]] == ["new", "old"]
    assert "concurrency" not in match.table
    assert all(says(match, words) for words in ("$(nproc)", "name=$3", "$B is taken from the env"))


def test_a_guess_at_a_condition_is_named(read):
    match = read(f"N=3; if grep -q avx2 cpuinfo; then N=4; fi; {FAST} -rounds $N")
    assert says(match, "$N depends on a condition, and is taken to be '3'")


def test_one_of_several_commands_is_taken(read):
    script = f"{FAST} -rounds 3\n{CUTE} -rounds 8"
    assert says(read(script), "lines 1 and 2")
    assert read(script, number=2).table["ranking"]["rounds"] == 4


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ("make", "holds no fastchess"),
        (f"./run {PAIR}", "cannot tell if this is fastchess"),
        (f"{FAST} 'x", "nothing closes the ' on line 1"),
        (f"{FAST} -rounds many", "-rounds should be a whole number"),
        (f"{FAST} tc=fast", "not a time control"),
        (f"{CUTE} tc=hg10", "hourglass"),
        (f"{CUTE} -variant gothic", "no variant 'gothic'"),
        (f"{CUTE} conf=x", "needs cutechess's engines.json"),
        ("fastchess -engine cmd=a", "fewer than two"),
        ("A=1; while true; do A=$A$A; done", "over 100,000 characters"),
        ("echo " + "$(" * 2000, "too deeply nested"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_script_that_cannot_be_used_says_why(read, script, problem, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    with pytest.raises(InputError, match=problem):
        read(script)


def spin(name, value, default):
    return {"name": name, "type": "spin", "value": value, "default": default}


def test_conf_takes_an_engine_of_the_list_beside_the_script(read, tmp_path):
    options = [spin("memory", 32, 32), spin("cores", 2, 1), spin("Style", 1, 1)]
    listed = [{"name": "Max", "command": "max", "protocol": "xboard", "options": options}]
    (tmp_path / "engines.json").write_text(json.dumps(listed), encoding="utf-8")
    path = "'option.egtpath syzygy=tb'"
    table = read(f"{CUTE} -engine conf=Max name=M {path} whitepov").table
    assert table["engine"][2] == {
        **{"name": "M", "command": "max", "protocol": "xboard"},
        "options": {"Hash": 32, "Threads": 2, "SyzygyPath": "tb"},
    }


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("nice ./Bot.exe", ["nice", "./Bot.exe"]),
        ("wine Bot.exe", ["wine", "Bot.exe"]),
        ("launch my-bot.exe --uci", ["launch", "my-bot.exe", "--uci"]),
        ("Big Bot 2.exe", ["Big Bot 2.exe"]),
        ("C:\\My Engines\\a.exe --uci", ["C:\\My Engines\\a.exe", "--uci"]),
    ],
)
def test_a_launcher_is_told_from_a_path_with_spaces(tmp_path, command, words):
    (tmp_path / "my-bot.exe").touch()
    path = tmp_path / "engines.json"
    path.write_text(json.dumps([{"name": "Bot", "command": command}]), encoding="utf-8")
    (engine,) = listed_engines(path, tmp_path / "engines.toml", print)
    assert [engine["command"], *engine.get("args", [])] == words


def test_text_from_the_script_stays_in_its_comment(tmp_path):
    (tmp_path / "m.sh").write_text(f"{FAST} -wait 'a\nseed = 5'", encoding="utf-8")
    tourney("init", "--from", "m.sh", cwd=tmp_path)
    assert "seed" not in tomllib.loads((tmp_path / "engines.toml").read_text(encoding="utf-8"))
