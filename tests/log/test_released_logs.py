"""Logs that released versions wrote. Each folder has the JSON that its own version printed."""

import codecs
import json
import shutil

import pytest

import tourney
from tests.helpers import OLD_LOGS
from tourney.log import journal
from tourney.log.reading import read_games, read_state
from tourney.log.writer import JournalWriter
from tourney.ranking import methods
from tourney.standings.reading import read_standings
from tourney.tools.verify import verify
from tourney.tuning.status import read_tuning
from tourney.views import wording
from tourney.views.json_output import as_json

ALL = sorted(folder.name for folder in OLD_LOGS.iterdir() if folder.name != "v2-tuning")
# Their verdicts rested on these games.
WITHDRAWN = {
    "v1-shogi": "C failed to finish 1 game (crash 1)",
    "v2-forfeits": "Late failed to finish 20 games (time 20)",
    "v2-copies": "20 games repeated an earlier one",
}
WITH_CONFIG = [name for name in ALL if (OLD_LOGS / name / f"{name}.toml").exists()]


def copied(name, tmp_path):
    return shutil.copytree(OLD_LOGS / name, tmp_path / name)


def assert_contains(new, old):
    if isinstance(old, dict):
        for key, value in old.items():
            if key == "elo_error" and value:  # 0.1.0 left out the scatter of unfinished rounds
                assert new[key] == pytest.approx(value, rel=0.15)
            elif key not in ("games_needed", "text"):  # a forecast and a wording may improve
                assert_contains(new[key], value)
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_contains(*pair)
    else:
        assert new == (pytest.approx(old, abs=0.011) if isinstance(old, float) else old)


def test_every_released_format_version_has_a_fixture():
    assert {name.split("-")[0] for name in ALL} >= {f"v{n}" for n in range(1, journal.VERSION)}


@pytest.mark.parametrize("name", ALL)
def test_it_opens_whole_with_the_same_standings(name, tmp_path):
    folder = copied(name, tmp_path)
    before = (folder / journal.NAME).read_bytes()
    printed = json.loads((folder / "status.json").read_text())
    standings = read_standings(folder)
    shown = as_json(standings)
    if name in WITHDRAWN:
        assert (shown["state"], shown["games"]) == ("unreliable", printed["games"])
        assert WITHDRAWN[name] in wording.verdict(standings)
        assert wording.verdict(standings).endswith("is withdrawn.")
    else:
        shown["warnings"] = [each for each in shown["warnings"] if each["kind"] != "engines_added"]
        if name == "v1-forfeits":  # an engine with no games now stands last
            for key in ("order", "engines"):
                printed[key].append(printed[key].pop(1))
        assert_contains(shown, printed)
    games = before.count(b'"type":"game"') - 2 * printed.get("voided_rounds", 0)
    assert len(list(read_games(folder))) == games
    assert verify(folder).problems == ()
    assert (folder / journal.NAME).read_bytes() == before


def test_a_tuning_opens_with_its_closing_match():
    folder = OLD_LOGS / "v2-tuning"
    printed = json.loads((folder / "status.json").read_text())
    assert_contains(as_json(read_tuning(folder)), printed)
    assert verify(folder).problems == ()


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_CONFIG)
def test_it_is_continued_with_all_its_games(name, tmp_path):
    folder = copied(name, tmp_path)
    old_games = list(tourney.read_games(folder))
    _, old_records = (folder / journal.NAME).read_bytes().split(b"\n", 1)

    games = len(old_games) + 3
    more = {"sorter": "round-robin", "rounds": 99, "max_games": games}
    result = tourney.run(folder / f"{name}.toml", **more)
    assert result.games == games
    assert list(tourney.read_games(folder))[:-3] == old_games
    assert verify(folder).problems == ()
    header, records = (folder / journal.NAME).read_bytes().split(b"\n", 1)
    assert json.loads(header)["version"] == journal.VERSION
    assert records.startswith(old_records)


def test_the_version_is_raised_in_a_log_that_passed_through_windows(tmp_path):
    path = copied("v1-shogi", tmp_path) / journal.NAME
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n"))
    reader = journal.JournalReader(path.parent)
    records = list(reader)
    JournalWriter(path.parent, reader.sound_bytes).close()
    assert json.loads(path.read_bytes().splitlines()[0])["version"] == journal.VERSION
    assert list(journal.JournalReader(path.parent)) == records


def test_todays_defaults_and_checks_play_no_part(monkeypatch):
    monkeypatch.setattr(methods, "default_margin", lambda _: 5.0)
    monkeypatch.setattr(methods, "check", lambda *_: pytest.fail("a config's check was run"))
    folder = OLD_LOGS / "v1-chess-ladder"
    assert read_state(journal.JournalReader(folder)).session.settings.goal.margin == 10
    assert verify(folder).problems == ()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "stated"),
    [
        ("v1-chess-ladder", {"sorter": "frontier", "delta": 0.05, "margin": 10, "agreement": 1}),
        ("v1-sprt", {"alpha": 0.05, "beta": 0.05, "model": "normalized"}),
    ],
)
def test_a_new_session_states_the_settings_that_were_left_to_default(name, stated, tmp_path):
    folder = copied(name, tmp_path)
    tourney.run(folder / f"{name}.toml")
    records = map(json.loads, (folder / journal.NAME).read_bytes().splitlines())
    *_, session = (record for record in records if record["type"] == "session")
    assert session["ranking"].items() >= stated.items()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["v1-chess-ladder", "v1-shogi-top"])
def test_the_built_in_engine_plays_the_moves_that_its_fingerprint_stands_for(name, tmp_path):
    folder = copied(name, tmp_path)
    logged = {game.id: game.moves for game in tourney.read_games(folder)}
    tourney.run(folder / f"{name}.toml", fresh=True, sorter="round-robin", rounds=2)
    again = {game.id: game.moves for game in tourney.read_games(folder)}
    assert len(again.keys() & logged.keys()) >= 4
    assert all(moves == logged.get(id, moves) for id, moves in again.items())
