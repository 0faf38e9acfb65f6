import json
import tomllib

import pytest

from tests.helpers import tourney
from tests.tools.programs import SUFFIX, posix, program
from tourney.tools.discovery import distinct_names


def written(folder):
    return tomllib.loads((folder / "engines.toml").read_text(encoding="utf-8"))


@posix
@pytest.mark.slow
def test_engines_that_work_are_written_and_the_others_say_why_not(tmp_path):
    for name in ("patch", "master"):
        program(
            tmp_path / name, "--only", "uci", "--option", "Threads type spin default 4 min 1 max 8"
        )
    broken = program(tmp_path / "broken")
    broken.write_text("#!/bin/sh\necho 'gnuchess: not found' >&2; exit 127", encoding="utf-8")
    said = tourney("init", "./patch", "./broken", "master", "missing", cwd=tmp_path).stderr
    assert "gnuchess: not found" in said
    assert "left out missing: no program" in said
    assert written(tmp_path)["engine"] == [
        {"name": name, "command": f"./{name}", "options": {"Threads": 1}}
        for name in ("patch", "master")
    ]


@pytest.mark.slow
def test_engines_kept_one_to_a_folder_run_there_and_pass_check(tmp_path):
    for name in ("Suisho", "Hao", ".hidden"):
        program(tmp_path / "my engines" / name / "YaneuraOu", "--only", "usi")
    scripts = [f"my engines/{name}/YaneuraOu{SUFFIX}" for name in ("Hao", "Suisho")]
    tourney("init", "my engines", *scripts, cwd=tmp_path)
    assert written(tmp_path)["engine"] == [
        {
            "name": name,
            "command": f"my engines/{name}/YaneuraOu{SUFFIX}",
            "cwd": f"my engines/{name}",
        }
        for name in ("Hao", "Suisho")
    ]
    assert "2 shogi engines" in tourney("check", tmp_path / "engines.toml").stdout


@pytest.mark.parametrize(
    ("commands", "titles", "names"),
    [
        (["a", "b", "c"], ["SF", "SF", "Toga"], ["a", "b", "Toga"]),
        (["sf-15.1", "sf-15.2.exe"], ["", ""], ["sf-15.1", "sf-15.2"]),
        (["x/a", "x/b", "y/a", "y/b"], ["SF"] * 4, ["x/a", "x/b", "y/a", "y/b"]),
    ],
)
def test_engines_with_the_same_title_are_named_by_their_files(commands, titles, names):
    assert distinct_names(commands, titles) == names


def test_init_reads_cutechess(tmp_path):
    options = [
        {"name": "Hash", "type": "spin", "value": 64, "default": 16},
        {"name": "Threads", "type": "spin", "value": 1, "default": 1},
        {"name": "Clear Hash", "type": "button"},
    ]
    listed = [
        {"name": 'A "1"', "command": '"C:\\My Engines\\a.exe" --uci', "options": options},
        {"name": "B", "command": "b", "initStrings": ["setoption name Skill value 3"]},
        {"name": "Old", "command": "crafty", "protocol": "xboard"},
        {"name": "Go", "command": "gnugo", "protocol": "gtp"},
    ]
    (tmp_path / "engines.json").write_text(json.dumps(listed), encoding="utf-8-sig")
    assert "left out 'Go'" in tourney("init", "--from", "engines.json", cwd=tmp_path).stderr
    first, second, third = written(tmp_path)["engine"]
    assert list(first.values()) == ['A "1"', "C:\\My Engines\\a.exe", ["--uci"], {"Hash": 64}]
    assert second == {"name": "B", "command": "b", "options": {"Skill": "3"}}
    assert third == {"name": "Old", "command": "crafty", "protocol": "xboard"}
