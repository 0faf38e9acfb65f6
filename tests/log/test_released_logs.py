"""Logs that released versions wrote. Each folder has the JSON that its own version printed."""

import codecs
import json
import re
import shutil
import tomllib

import pytest

import tourney
from tests.engines.test_options import TWO_PIECES, YANEURAOU
from tests.helpers import OLD_LOGS, gather, journal_of, mock, rewrite, unchecked_field, write_config
from tests.views.support import game, session, write_log
from tourney.admission.history import other_options
from tourney.engines.options import Option
from tourney.errors import InputError
from tourney.log import journal
from tourney.log.reader import JournalReader
from tourney.log.reading import read_games, read_log
from tourney.log.upgrade import Upgrade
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


def test_every_format_version_has_a_fixture():
    headers = ((OLD_LOGS / name / journal.NAME).read_bytes().splitlines()[0] for name in ALL)
    assert {json.loads(line)["version"] for line in headers} == {*range(1, journal.VERSION + 1)}


@pytest.mark.parametrize(
    ("name", "types"),
    [
        ("absent", {"unfinished", "absent"}),
        ("stakes", {"stakes"}),
        ("pooled", {"batch", "deal"}),
        ("bisection", {"commits", "stepped_over"}),
    ],
)
def test_todays_records_are_written_as_the_fixture_has_them(name, types):
    folder = OLD_LOGS / f"v3-{name}"
    _, *lines = (folder / journal.NAME).read_bytes().splitlines(keepends=True)
    records = list(JournalReader(folder))
    assert {record.TYPE for record in records} >= types
    for record, line in zip(records, lines, strict=True):
        written = json.loads(journal.encode(record.as_json()))
        assert written | {"crc": ""} == json.loads(line) | {"crc": ""}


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
        if standings.ratings.bounds:  # the old figures rested on the prior
            for engine in printed.get("engines", ()):
                del engine["elo"], engine["elo_error"]
            printed.get("sprt", {}).pop("elo_error", None)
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
    reader = JournalReader(path.parent)
    records = list(reader)
    JournalWriter(path.parent, reader.sound_bytes).close()
    assert json.loads(path.read_bytes().splitlines()[0])["version"] == journal.VERSION
    assert list(JournalReader(path.parent)) == records


def test_todays_defaults_and_checks_play_no_part(monkeypatch):
    monkeypatch.setattr(methods, "default_margin", lambda _: 5.0)
    monkeypatch.setattr(methods, "check", lambda *_: pytest.fail("a config's check was run"))
    folder = OLD_LOGS / "v1-chess-ladder"
    assert read_log(folder).session.settings.goal.margin == 10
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
    *_, latest = (record for record in records if record["type"] == "session")
    assert latest["ranking"].items() >= stated.items()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["v1-chess-ladder", "v1-shogi-top"])
def test_the_built_in_engine_plays_the_moves_that_its_fingerprint_stands_for(name, tmp_path):
    folder = copied(name, tmp_path)
    logged = {game.id: game.moves for game in tourney.read_games(folder)}
    as_then = {"assume": "no-cycles"}  # pooled rounds are dealt other openings
    tourney.run(folder / f"{name}.toml", fresh=True, sorter="round-robin", rounds=2, **as_then)
    again = {game.id: game.moves for game in tourney.read_games(folder)}
    assert len(again.keys() & logged.keys()) >= 4
    assert all(moves == logged.get(id, moves) for id, moves in again.items())


@pytest.mark.parametrize(("limits", "had"), [({"tc": "9"}, True), ({"byoyomi": 1}, False)])
def test_dlshogi_had_its_own_time_margin_in_earlier_versions(limits, had, tmp_path):
    config, _ = gather(write_config(tmp_path, [mock("a"), mock("b")], limits=limits))
    engine = unchecked_field(config).engines[0]
    old = json.loads((OLD_LOGS / "v1-shogi" / journal.NAME).read_bytes().splitlines()[1])
    engines = dict.fromkeys(old["engines"], engine.logged.model_dump(exclude_none=True))
    upgraded, *_ = Upgrade().session(old | {"defaults": 2, "engines": engines}).engines.values()
    offered = [Option("Time_Margin", "spin", "1000")]
    change = other_options(upgraded, engine.spec, {}, offered, config.conditions.rules)
    assert ("{ Time_Margin = 1000 }" in (change or "")) == had


def as_version_1(records):
    del records[0]["format"]
    for engine in records[0]["engines"].values():
        del engine["files"], engine["amounts"]


@pytest.mark.slow
def test_an_engine_that_would_be_set_up_otherwise_is_refused_with_what_keeps_it(tmp_path):
    told = tmp_path / "told"
    offered = [f"--option={option}" for option in YANEURAOU]
    old = mock("old", "--resign-at", 2, "--record", told, *offered, options={"BookDir": ""})
    (tmp_path / "book.sfen").write_text(f"sfen {TWO_PIECES}\n")
    keys = {"concurrency": 1, "openings": {"file": "book.sfen", "repeat": True}}
    config = write_config(tmp_path, [old, mock("plain")], **keys)
    folder = journal_of(config).parent
    tourney.run(config, max_games=2)
    rewrite(folder, as_version_1)

    with pytest.raises(InputError, match="'old': it would now get NetworkDelay = 0, ") as refusal:
        tourney.run(config, max_games=4)
    assert "'plain'" not in str(refusal.value)
    advice = re.search("give it the options ({.*})", str(refusal.value))
    options = tomllib.loads(f"options = {advice[1]}")["options"]
    assert options == {
        "NetworkDelay": 120,
        "NetworkDelay2": 1120,
        "MinimumThinkingTime": 2000,
        "RoundUpToFullSecond": True,
        "EnteringKingRule": "CSARule27",
        "BookDir": " ",
    }
    write_config(tmp_path, [old | {"options": options}, mock("plain")], **keys)
    for games in (4, 6):
        told.unlink()
        assert tourney.run(config, max_games=games).games == games
        assert not re.search("CSARule27H|<empty>|Delay value 0", told.read_text())
    assert verify(folder).problems == ()

    for edit in ({"NetworkDelay": 50}, {"BookDir": ""}):
        write_config(tmp_path, [old | {"options": options | edit}, mock("plain")], **keys)
        with pytest.raises(InputError, match=f"'old': .*{next(iter(edit))}"):
            tourney.run(config, max_games=8)


@pytest.mark.parametrize(("defaults", "holds"), [(1, True), (2, False)])
def test_bounds_did_not_adjudicate_where_version_2_continued_version_1(tmp_path, defaults, holds):
    resign = {"adjudication.resign": {"score": 800, "moves": 1, "after": 0}}
    opening = session("AB", conditions=resign) | {"defaults": defaults}
    notes = ">900/5/1/9 -900/5/1/9 900/5/1/9"
    write_log(tmp_path, [opening, game("A", "B", 0, 1.0, notes=notes, searched=[0] * 10)])
    assert (verify(tmp_path).problems == ()) is holds
