import contextlib
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from tests.helpers import OLD_LOGS
from tourney.log.reading import read_games
from tourney.views.web.server import Server

LOG = OLD_LOGS / "v1-chess"
pytestmark = pytest.mark.slow


@contextlib.contextmanager
def public_server():
    """Gives its address by way of loopback, and the query that it printed."""
    with contextlib.closing(Server(LOG, "0.0.0.0", 0)) as server:
        server.watcher.current()
        printed = urlsplit(server.url)
        yield f"http://127.0.0.1:{printed.port}", printed.query


def get(url, cookies=None):
    opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(cookies))
    try:
        response = opener.open(url, timeout=60)
    except HTTPError as error:
        response = error
    with response:
        return response.status, response.headers, response.read().decode()


def test_off_loopback_every_route_needs_the_token():
    game = f"/games/{next(read_games(LOG)).id}"
    paths = ["/", "/report", "/report.html", "/api/status", "/style.css", "/game.js", "/games"]
    paths += [game, f"/fragments{game}", f"{game}/record.pgn"]
    with public_server() as (address, query):
        for path in paths:
            for wrong in ("", "token=", "token=%C3%A4%FF", query[:-1], query + "x"):
                status, headers, _ = get(f"{address}{path}?{wrong}")
                assert (status, headers["Set-Cookie"]) == (403, None)
            status, headers, text = get(f"{address}{path}?{query}")
            assert (status, headers["Referrer-Policy"]) == (200, "no-referrer")
            assert query.partition("=")[2] not in text
        assert get(f"{address}/no-such-page")[0] == 403


def test_a_browser_needs_each_servers_token_once():
    cookies = CookieJar()
    with public_server() as (first, first_query), public_server() as (second, second_query):
        assert "HttpOnly" in get(f"{first}/?{first_query}", cookies)[1]["Set-Cookie"]
        assert get(f"{second}/?{first_query}", cookies)[0] == 403
        get(f"{second}/?{second_query}", cookies)
        assert get(f"{first}/games", cookies)[0] == get(f"{second}/games", cookies)[0] == 200
