import json
import re
import shutil
import time

import pytest

from tests.helpers import OLD_LOGS
from tests.views.support import HOSTILE, forfeit, game, session, write_log
from tests.views.web.support import MATE, append, chess_records, words
from tourney.games.record import MoveInfo
from tourney.games.registry import start_position
from tourney.games.rules import Opening, Rules
from tourney.log import journal
from tourney.log.folder import locked, move_to_old
from tourney.log.game_records import game_id
from tourney.log.history import LoggedHistory
from tourney.log.live_games import read_live_games
from tourney.play.job import Job
from tourney.play.live import LivePublisher
from tourney.standings.reading import read_standings
from tourney.text.safe import printable
from tourney.tools.void import void_rounds
from tourney.tuning.status import read_tuning
from tourney.views.json_output import as_json
from tourney.views.web import watcher
from tourney.views.web.access import AllowedHosts
from tourney.views.web.live_boards import pace

PAGES = ("/", "/games", "/report", "/report.html", "/api/status")


@pytest.mark.parametrize("name", ["v1-chess", "v1-shogi", "v1-forfeits", "v1-sprt", "v3-bisection"])
def test_an_old_log_opens_and_is_left_as_it_was(client_for, folder, name):
    shutil.copytree(OLD_LOGS / name, folder)

    def files():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}

    before, client = files(), client_for()
    assert client.get("/api/status").json == as_json(read_standings(folder))
    game_page = re.search(r"/games/[\w-]+", client.get("/games").text)[0]
    assert {client.get(path).status_code for path in (*PAGES, game_page)} == {200}
    assert files() == before


def test_it_follows_a_log_that_appears_grows_and_is_replaced(client_for, folder):
    client = client_for()
    assert "Waiting for the run" in client.get("/").text
    write_log(folder, chess_records())
    assert client.get("/api/status").json["games"] == 7
    record = journal.encode(game("C", "A", 3, 1))
    with (folder / journal.NAME).open("ab", buffering=0) as file:
        file.write(record[:50])
        assert client.get("/api/status").json["games"] == 7
        file.write(record[50:])
    assert client.get(f"/games/{game_id('C', 'A', 3)}").status_code == 200
    (folder / journal.NAME).unlink()
    write_log(folder, [session("XY", "shogi")])
    assert client.get("/api/status").json["order"] == ["X", "Y"]
    assert {client.get(path).status_code for path in PAGES} == {200}
    assert client.get(f"/games/{MATE}").status_code == 404


def test_damage_is_shown_as_a_message(client_for, folder):
    client = client_for(chess_records())
    with (folder / journal.NAME).open("ab") as file:
        file.write(b"junk\n")
    assert "line 10" in client.get("/api/status").json["error"]
    response = client.get("/")
    assert response.status_code == 500
    assert "line 10" in words(response.text)


def test_a_game_in_progress_has_a_board_and_then_its_result(client_for, folder):
    write_log(folder, [session("AB")])
    job = Job("A", "B", 0, Opening(start_position(Rules("chess")), ("e2e4",), 0))
    publisher = LivePublisher(folder, interval=0.01)
    with locked(folder), publisher.showing(job, ["e2e4", "c7c5"], [MoveInfo(-30, 5, 10)]):
        while not read_live_games(folder):
            time.sleep(0.01)
        client = client_for()
        assert client.get("/api/status").json["state"] == "running"
        live = client.get("/fragments/live").text
        assert "Playing now A v B B +0.30 A" in words(live)
        assert 'position="rnbqkbnr/pp1ppppp/8/2p5/4P3/' in live
        response = client.get(f"/fragments/games/{MATE}")
        assert "in progress" in response.text
        assert "Refresh-Done" not in response.headers
    publisher.close()
    append(folder, game("A", "B", 0, 1))
    assert "Refresh-Done" in client.get(f"/fragments/games/{MATE}").headers
    assert not client.get("/fragments/live").text.strip()


def test_a_run_that_stands_still_shows_no_pace(client_for, folder):
    records = [game(*names, n, 1, time=1.7e9 + 60) for n in range(4) for names in ("AB", "BA")]
    write_log(folder, [session("AB"), *records])
    with locked(folder):
        standings = read_standings(folder)
        assert "No game has ended for" in client_for().get("/").text
    assert pace(standings, 0, 1.7e9 + 65).startswith("480 games an hour.")
    assert pace(standings, 1, 1.7e9 + 660).startswith("480 games an hour.")
    assert pace(standings, 0, 1.7e9 + 660) == "No game has ended for 10 min."


def test_the_end_of_a_run_and_a_void_show_at_once_however_slow_views_are(
    client_for, folder, monkeypatch
):
    monkeypatch.setattr(watcher, "_BUSY_SHARE", 1e-12)
    monkeypatch.setattr(watcher, "_PHASE_PATIENCE", 60)
    with locked(folder):
        client = client_for(chess_records())
        assert "still going" in client.get("/").text
    assert "was interrupted" in client.get("/").text
    void_rounds(folder, "C")
    for path in ("/", "/report", "/report.html"):
        assert "Rounds were voided after the last run" in client.get(path).text
    with locked(folder):
        assert "still going" in client.get("/").text


def test_the_share_that_was_read_is_not_that_of_a_replaced_log(folder):
    log = watcher.LogWatcher(write_log(folder, chess_records()))
    log.current()
    log.close()
    assert 0.5 < log.share_read() < 1
    move_to_old(folder)
    write_log(folder, [session("AB")])
    assert log.share_read() == 0


def test_a_run_that_waits_at_its_goal_is_certified_and_says_who_joined_and_left(client_for, folder):
    follow = {"follow": True, "same_run": True}
    games = [game(*pair, n, int(pair == "AB")) for n in range(40) for pair in ("AB", "BA")]
    with locked(folder):
        client = client_for([session("AC") | follow, session("AB") | follow, *games])
        shown = words(client.get("/").text)
        assert "Certified: A is first" in shown
        assert "The run is waiting for new engines" in shown
        assert "B joined. C left." in shown
        assert "No game has ended" not in shown
        assert client.get("/api/status").json["state"] == "running"
        append(folder, session("ABD") | follow)
        client.get("/api/status")
        assert "Not certified" in client.get("/").text


def test_voided_rounds_are_named_with_those_that_wait_until_they_are_replayed(client_for, folder):
    def played(*rounds):
        return [game(*pair, n, 0.5, time=1.8e9) for n in rounds for pair in ("AB", "BA")]

    void = {"type": "void", "time": 0, "engine": "A", "rounds": [["A", "B", [2, 3]]]}
    client = client_for([session("AB"), *played(*range(7)), void])
    shown = words(client.get("/report").text)
    assert "A v B rounds 3–4 not yet rounds 5–7" in shown
    assert "2 have not been played again, which keeps 3 later rounds waiting" in shown
    assert "A B 2 of 5 " in shown
    assert "2 of 5 rounds, not settled" in shown
    append(folder, session("AB"), *played(2))
    assert "rounds 3–4 all but round 4 rounds 5–7" in words(client.get("/report").text)
    append(folder, *played(3))
    shown = words(client.get("/report").text)
    assert "rounds 3–4 all, by 2027-01-15 08:00 UTC none" in shown
    assert "Each has been played again" in shown


def test_an_unchanged_fragment_is_not_sent_again(client_for):
    client = client_for(chess_records())
    tag = client.get("/fragments/details").headers["ETag"]
    assert client.get("/fragments/details", headers={"If-None-Match": tag}).status_code == 304


def test_it_only_reads_and_serves_no_file(client_for):
    client = client_for(chess_records())
    for path in (
        *("/journal.jsonl", "/static/board.js", "/../log/journal.jsonl", "/fragments/page.html"),
        *("/games/..%2Fjournal.jsonl", "/games/%00", f"/games/{MATE}/record.%2e%2e"),
    ):
        assert client.get(path).status_code == 404, path
    for method in ("POST", "PUT", "DELETE"):
        assert client.open("/api/status", method=method).status_code == 405


def test_another_host_name_gets_nothing(client_for):
    client = client_for(chess_records())
    for path in (*PAGES, f"/games/{MATE}", "/nowhere"):
        response = client.get(path, headers={"Host": "elsewhere.example"})
        assert response.status_code == 403
        assert "trial" not in response.text


def test_the_host_names_that_are_answered():
    local, public = AllowedHosts(), AllowedHosts("192.0.2.1", ["Lab.Example"])
    for header in ("localhost", "LOCALHOST:9", "localhost.:9", "127.0.0.1:8064", "[::1]:80"):
        assert header in local
        assert header in public
    for header in ("192.0.2.1:8064", "lab.example:8064", "[2001:db8::1]"):
        assert header not in local
        assert header in public
    for header in ("", "localhost.example", "127.0.0.1.example", "x@localhost", "localhost:9@x"):
        assert header not in local
        assert header not in public


def test_foreign_text_stays_text(client_for):
    loser, winner = HOSTILE[:2]
    record = forfeit(loser, winner, 0, words=loser, worker=winner) | {"pvs": f"{loser},{winner}"}
    client = client_for([session(HOSTILE), record, game(HOSTILE[3], HOSTILE[2], 0, 1)])
    paths = ["/", "/report", "/games", f"/games/{record['id']}", f"/games?opening={winner}"]
    for path in paths:
        page = client.get(path).text
        assert not re.search("<script>|<img", page), path
        assert page.replace("\n", "").isprintable()
        assert printable(loser) in words(page)
    assert json.loads(client.get("/api/status").text)["games"] == 2


def test_every_link_of_the_standings_opens_whatever_the_names(client_for):
    games = [game(HOSTILE[3], name, 0, 1) for name in (*HOSTILE[:3], "a&b=c #+%")]
    client = client_for([session([*HOSTILE, "a&b=c #+%"]), *games])
    ranking = client.get("/fragments/standings").text
    links = re.findall(r'href="(/games\?[^"]*)"', ranking)
    assert len(links) == 6
    assert {client.get(link).status_code for link in links} == {200}


def test_a_tunings_log_shows_the_tuning(client_for, folder):
    option = {"start": 50, "min": 0, "max": 100, "step": 10, "whole": True}
    tuning = {"engine": "A", "options": {"Skill": option}, "rounds": 9, "rate": 0.1}
    played = game("A", "B", 0, 1, options=[{"Skill": "60"}, {"Skill": "40"}])
    client = client_for([session("AB") | {"tuning": tuning | {"match_rounds": 0}}, played])
    assert "B played with Skill = 40" in words(client.get(f"/games/{MATE}").text)
    assert client.get("/api/status").json == as_json(read_tuning(folder))
    assert {client.get(path).status_code for path in PAGES} == {200}
    for path in ("/", "/report", "/report.html"):
        assert "Skill from 50 to 50" in words(client.get(path).text)


def test_the_first_page_shows_a_round_that_was_won_by_an_engine_that_has_left(client_for):
    records = [session("ABC"), game("C", "A", 0, 1), game("A", "C", 0, 0), session("AB")]
    assert "C won both" in words(client_for(records).get("/").text)


def test_a_rating_list_is_shown_whole_and_only_its_installed_engines_lead_to_games(client_for):
    history = LoggedHistory.of({("B", "<i>Old"): (5, 2, 5), ("C", "<i>Old"): (5, 2, 5)}, {})
    ratings = {"history": ["old"], "history_digest": history.digest}
    opening = session("ABC", ratings=ratings, precision=20, place=["A"])
    client = client_for([history.as_json(), opening, *chess_records()[1:]])
    for path in ("/", "/report"):
        page = client.get(path).text
        assert "A new" in words(page)
        assert "<bdi>&lt;i&gt;Old</bdi>" in page
        assert "engine=%3Ci%3EOld" not in page
    assert "Old" not in client.get("/games").text
