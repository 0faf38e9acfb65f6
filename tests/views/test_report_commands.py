"""What the report gives to paste works as it is printed."""

import html
import os
import re
import shlex
import shutil
import sys

import pytest

from tests.helpers import MOCK, OLD_LOGS, logged, tourney, write_config
from tourney.config.loading import load
from tourney.standings.reading import read_standings
from tourney.views.report import render_report


def pasted_config(page):
    return html.unescape(re.search(r'<pre id="config"[^>]*>(.*?)</pre>', page, re.DOTALL)[1])


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="the commands are split as a POSIX shell would")
def test_the_config_repeats_the_run_and_the_commands_run_from_elsewhere(tmp_path, monkeypatch):
    home, elsewhere = tmp_path / "it's a folder", tmp_path / "elsewhere"
    (home / "files").mkdir(parents=True)
    elsewhere.mkdir()
    shutil.copy(MOCK, home / "files" / "engine.py")
    (home / "files" / "book.sfen").write_text("startpos moves 7g7f\nstartpos moves 2g2f\n", "ascii")
    engines = [
        {"name": name, "command": sys.executable, "args": ["files/engine.py", *args]}
        for name, args in (
            ("-a $b", ["--resign-at", "3"]),
            ("水匠", ["--fault", "say", "--say", "bestmove 1a1a"]),
        )
    ]
    engines[0]["args"] += ["--option", "Hash type spin default 1 min 1 max 9"]
    engines[0]["args"] += ["--option", "Book type check default true"]
    engines[0]["options"] = {"Hash": 4, "Book": False}
    keys = {"openings": {"file": "files/book.sfen"}, "timeouts": {"move": 50}, "concurrency": 1}
    config = write_config(home, engines, ranking={"max_games": 2}, seed=5, **keys)
    tourney("run", config.name, cwd=home, expect=3)
    page = (home / "logs" / "t" / "report.html").read_text("utf-8")

    (again := home / "again.toml").write_text(pasted_config(page), "utf-8")
    for setting in ("engines", "conditions", "openings", "ranking", "max_games"):
        assert getattr(load(again), setting) == getattr(load(config), setting)

    monkeypatch.chdir(elsewhere)
    commands = [shlex.split(html.unescape(c)) for c in re.findall("<code>tourney (.*?)<", page)]
    assert {words[0] for words in commands} >= {"run", "serve", "export"}
    for words in commands:
        if words[0] == "export":
            tourney(*words)
        elif words[0] == "serve":
            assert words[1:] == [str(home / "logs" / "t")]
    assert len(list((elsewhere / "forfeits").iterdir())) == 2
    assert len(list((elsewhere / "losses").iterdir())) == 2
    run = next(words for words in commands if words[0] == "run")
    tourney(*run, "--max-games", 4, expect=3)
    assert len(logged(config)) == 4


@pytest.mark.parametrize("name", ["v1-chess-ladder", "v1-shogi-top", "v1-sprt"])
def test_an_old_log_gives_a_config_with_its_settings(tmp_path, name):
    standings = read_standings(OLD_LOGS / name)
    (path := tmp_path / "again.toml").write_text(pasted_config(render_report(standings)), "utf-8")
    assert load(path).ranking == standings.session.settings
    assert tuple(spec.name for spec in load(path).engines) == standings.names
