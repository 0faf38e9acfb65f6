"""`status` and `serve` on a folder of logs."""

import contextlib
import json
import re
import shutil
from html import unescape
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from tests.helpers import OLD_LOGS, tourney, tourney_json
from tourney.log.folder import locked
from tourney.tools.target import logs_in
from tourney.views import listing
from tourney.views.web import folder_server
from tourney.views.web.folder_server import FolderServer

ODD = "night/a #1 & é"
COPIES = {ODD: "v2-sprt", "tuning": "v2-tuning", "ranking": "v1-shogi", "damaged": "v2-sprt"}


@pytest.fixture
def logs(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder = tmp_path / "logs"
    for name, source in {**COPIES, "ranking/old-1": "v1-shogi", "../outside": "v2-sprt"}.items():
        shutil.copytree(OLD_LOGS / source, folder / name)
    journal = folder / "damaged" / "journal.jsonl"
    journal.write_bytes(journal.read_bytes().replace(b'"round":0', b'"round":7', 1))
    (folder / "new").mkdir()
    (folder / "new" / "journal.jsonl").touch()
    return folder


def listed(folder):
    return {each.pop("log"): each for each in tourney_json("status", folder)["logs"]}


def test_every_log_is_listed_as_its_own_status_has_it(logs):
    rows = listed(logs)
    assert rows.keys() == {*COPIES, "new"}
    for name in (ODD, "tuning", "ranking"):
        assert rows[name].items() >= tourney_json("status", logs / name).items()
    assert (rows["damaged"]["state"], rows["new"]["state"]) == ("damaged", "not_begun")
    text = tourney("status", logs).stdout
    assert re.search(rf"{ODD} +{rows[ODD]['headline']} .* Elo at ", text)
    assert re.search(r"damaged +Damaged", text) and "is damaged or has been edited" in text
    assert "takes only --json" in tourney("status", logs, "--los", expect=2).stderr
    assert "name one of those in it" in tourney("verify", logs, expect=2).stderr


def test_only_a_log_that_has_changed_or_is_running_is_read_again(logs, monkeypatch, tmp_path):
    first, read, read_result = listed(logs), [], listing.read_result
    monkeypatch.setattr(listing, "read_result", lambda log: read.append(log) or read_result(log))
    assert listed(logs) == first
    assert read == [logs / "damaged"]
    journal = logs / ODD / "journal.jsonl"
    journal.write_bytes(b"".join(journal.read_bytes().splitlines(keepends=True)[:4]))
    with locked(logs / "ranking"):
        rows = listed(logs)
    assert (rows[ODD]["games"], rows["ranking"]["state"]) == (2, "running")
    assert logs / "tuning" not in read
    (cache,) = tmp_path.glob("cache/tourney/listings/*")
    cache.write_bytes(b"{nonsense")
    assert listed(logs)["ranking"] == first["ranking"]


def get(url, **headers):
    try:
        with urlopen(Request(url, headers=headers)) as response:
            return response.status, response.read().decode()
    except HTTPError as error:
        with error:
            return error.code, error.read().decode()


def addresses(page):
    return {unescape(each) for each in re.findall(r'(?:href|src|action|refresh)="(/[^"]*)', page)}


@pytest.mark.slow
def test_each_log_opens_from_the_list_and_few_stay_open(logs, monkeypatch):
    monkeypatch.setattr(folder_server, "_MOST_OPEN", 1)
    with contextlib.closing(FolderServer(logs, lambda: logs_in(logs), port=0)) as server:
        url = server.url.rstrip("/")
        assert len(json.loads(get(f"{url}/api/status")[1])["logs"]) == 5
        links = {each for each in addresses(get(url)[1]) if each.startswith("/logs/")}
        assert len(links) == 5 and not server._open
        root = next(link for link in links if "night" in link)
        assert json.loads(get(f"{url}{root}api/status")[1])["sprt"]
        found = addresses(get(url + root)[1]) | addresses(get(f"{url}{root}games")[1])
        game = next(each for each in found if each.startswith(f"{root}games/"))
        found |= addresses(get(url + game)[1]) | addresses(get(f"{url}{root}report")[1])
        assert {each for each in found if not each.startswith(root)} == {"/"}
        assert {get(url + each)[0] for each in found} == {200}

        assert get(f"{url}/logs/damaged/api/status")[0] == 500
        assert list(server._open) == [logs / "damaged"]
        assert get(f"{url}/logs/%2E%2E/outside/")[0] == get(f"{url}/logs/night/")[0] == 404
        shutil.copytree(OLD_LOGS / "v2-sprt", logs / "later")
        assert get(f"{url}/logs/later/api/status")[0] == 200
        assert get(url, Host="other.test")[0] == get(url + root, Host="other.test")[0] == 403


def test_a_token_guards_the_list_and_every_log(logs, monkeypatch):
    monkeypatch.setattr("tourney.views.web.server.is_loopback", lambda _: False)
    with contextlib.closing(FolderServer(logs, lambda: logs_in(logs), port=0)) as server:
        url, token = server.url.split("?")
        for path in ("api/status", "logs/ranking/api/status"):
            assert (get(url + path)[0], get(f"{url}{path}?{token}")[0]) == (403, 200)
