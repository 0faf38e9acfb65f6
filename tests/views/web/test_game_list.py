import html
import re

import pytest

from tests.views.support import game, session
from tests.views.web.support import append, chess_records, words
from tourney.games.registry import read_opening
from tourney.games.rules import Rules
from tourney.log.game_records import game_id
from tourney.openings.random_moves import as_opening

NAMES = {game_id(a, b, n): f"{a}{b}{n}" for a in "ABC" for b in "ABC" for n in range(4)}


def selected(client, query):
    """Such as "AB0" for the game of round 0 in which A is White against B."""
    response = client.get(f"/games?{query}")
    assert response.status_code == 200
    return {NAMES[id] for id in re.findall(r'class="card" href="/games/([\w-]+)', response.text)}


def test_each_filter_selects_its_games(client_for):
    client = client_for(chess_records())
    expected = {
        "": "AB0 BA0 AB1 BA1 CB2 BC2 AC3",
        "engine=C": "CB2 BC2 AC3",
        "opponent=C": "CB2 BC2 AC3",
        "engine=C&opponent=A": "AC3",
        "engine=A&opponent=A": "",
        "engine=A&result=lost": "BA1 AC3",
        "engine=A&result=won&colour=second": "BA0",
        "result=drawn": "BC2",
        "result=won": "AB0 AB1 BA1",
        "result=won&colour=second": "BA0 CB2 AC3",
        "engine=C&result=decisive": "CB2 AC3",
        "ending=checkmate": "AB0",
        "ending=forfeit": "CB2",
        "ending=forfeit&engine=C": "CB2",
        "ending=forfeit&engine=B": "",
        "round=swept": "AB0 BA0",
        "round=won": "AB0 BA0",
        "round=won&engine=B": "",
        "round=lost&engine=B": "AB0 BA0",
        "round=ahead&engine=B": "CB2 BC2",
        "round=behind&engine=B": "",
        "round=behind": "CB2 BC2",
        "round=level": "AB1 BA1",
        "opening=1. d4 d5": "AB1 BA1",
        "opening=e2e4 e7e5 f1c4": "AB0",
        "opening=1. a3": "",
        "opening=0000000000000002": "CB2 BC2",
    }
    found = {query: selected(client, query) for query in expected}
    assert found == {query: set(games.split()) for query, games in expected.items()}


def test_an_opening_is_found_by_its_position(client_for):
    fen = "4k3/8/8/8/8/8/4P3/R3K3 w - - 0 1"
    key = f"{as_opening(read_opening(Rules('chess'), fen)).key:x}"
    from_book = game("A", "B", 1, 1, start=fen, opening=key, moves="e2e4", notes="0/1/1")
    client = client_for([session("AB"), game("A", "B", 0, 1), from_book])
    assert selected(client, f"opening={fen}") == {"AB1"}
    assert selected(client, "opening=e4") == {"AB0"}


def test_a_rounds_games_stand_together_however_far_apart_they_ended(client_for):
    records = chess_records()
    records.append(records.pop(2))
    page = client_for(records).get("/games?engine=A&opponent=B&colour=first").text
    rounds = page.split('<li class="round">')[1:]
    games = [[NAMES[id] for id in re.findall(r'href="/games/([\w-]+)', each)] for each in rounds]
    assert games == [["AB1", "BA1"], ["AB0", "BA0"]]
    assert ["A won both" in words(each) for each in rounds] == [False, True]
    assert "1. e4 e5" in rounds[1]


def test_the_links_of_the_standings_lead_to_their_games(client_for):
    client = client_for(chess_records())
    page = client.get("/").text

    def behind(pattern):
        return selected(
            client, html.unescape(re.search(rf'href="/games\?([^"]*)"{pattern}', page)[1])
        )

    assert behind(' aria-label="A against B') == {"AB0", "BA0", "AB1", "BA1"}
    assert behind("><bdi>C</bdi></a>") == {"CB2", "BC2", "AC3"}
    assert behind(">1 forfeit<") == {"CB2"}


@pytest.mark.parametrize("query", ["", "?engine=A&result=lost", "?engine=B", "?ending=forfeit"])
def test_a_games_page_leads_on_in_the_order_of_the_list(client_for, query):
    client = client_for(chess_records())
    listed = re.findall(r'class="card" href="([^"]+)', client.get(f"/games{query}").text)
    for n, link in enumerate(listed):
        page = client.get(html.unescape(link)).text
        steps = re.findall(r'id="(?:previous|next)-game"(?: href="([^"]+))?', page)
        assert steps == ["", *listed, ""][n : n + 3 : 2]
        assert f"{n + 1} of {len(listed)} " in page
    assert listed


def test_a_game_that_is_not_selected_opens_and_leads_back_to_those_that_are(client_for):
    client = client_for(chess_records())
    page = client.get(f"/games/{game_id('B', 'C', 2)}?engine=A").text
    assert "Previous 5 selected games Next" in words(page)
    assert NAMES[re.search(r'id="next-game" href="/games/([\w-]+)', page)[1]] == "AB1"
    assert client.get(f"/games/{game_id('B', 'C', 2)}?engine=Z").status_code == 200


def test_pages_hold_each_round_once(client_for):
    games = [game(*names, n, 1) for n in range(60) for names in ("AB", "BA")]
    client = client_for([session("AB"), *games])

    def rounds(page):
        return [int(n) for n in re.findall(r"Round (\d+)", client.get(f"/games?page={page}").text)]

    assert rounds(1) + rounds(2) + rounds(3) == list(range(60, 0, -1))
    assert rounds(10**30) == rounds(3)
    assert rounds(-1) == rounds("x") == rounds(1)


@pytest.mark.parametrize(
    ("query", "problem"),
    [
        ("engine=Z", "no engine “Z”"),
        ("ending=checkmat", "checkmate"),
        ("result=<b>", "no result “<b>”"),
        ("opening=1. e5", "is not an opening"),
        ("opening=" + "e4 " * 1000, "at most 2,000 characters"),
    ],
    ids=range(5),
)
def test_a_bad_filter_is_explained(client_for, query, problem):
    response = client_for(chess_records()).get(f"/games?{query}")
    assert response.status_code == 400
    assert problem in words(re.search(r'role="alert">.*', response.text)[0])


def test_a_voided_round_leaves_the_list_until_it_is_played_again(client_for, folder):
    client = client_for(chess_records())
    append(folder, {"type": "void", "time": 0, "engine": "C", "rounds": [["B", "C", [2]]]})
    client.get("/api/status")
    assert selected(client, "engine=C") == {"AC3"}
    assert client.get(f"/games/{game_id('C', 'B', 2)}").status_code == 404
    append(folder, session("ABC"), game("C", "B", 2, 1), game("B", "C", 2, 0))
    client.get("/api/status")
    assert selected(client, "engine=C&round=won") == {"CB2", "BC2"}
