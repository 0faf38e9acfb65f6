import html
import re
from collections import defaultdict
from urllib.parse import parse_qs, urlencode

import pytest
from rsshogi.initial_positions import HANDICAP_TO_SFEN

from tests.views.support import game, session
from tests.views.web.support import BISHOPS, append, chess_records, words
from tourney.games.registry import read_opening, start_position
from tourney.games.rules import Rules
from tourney.log.game_records import game_id
from tourney.openings.random_moves import as_opening
from tourney.views.notation import notation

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
        "opening=1. Nf3 e5 2. e4": "BA0 CB2 BC2 AC3",
        "opponent=B&result=lost": "CB2 BA1",
        "opponent=A&result=lost": "AB0 BA0 AB1",
        "opponent=A&colour=first": "BA0 BA1",
        "opponent=B&ending=forfeit": "CB2",
        "opponent=C&ending=forfeit": "",
        "opponent=A&round=lost": "AB0 BA0",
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


def opening_links(client):
    """Each text that the list shows, which must be what its link asks for."""
    links = re.findall(
        r'class="opening[^>]*href="/games\?([^"]*)"[^>]*>(.*?)</a>', client.get("/games").text
    )
    texts = [re.sub("<[^>]*>", "", text) for _, text in links]
    assert [parse_qs(query)["opening"][0] for query, _ in links] == texts
    return texts


def from_openings(kind, openings, **conditions):
    """A game for each start and moves, which the engines then add nothing to."""
    games = [
        game("A", "B", n, 1, kind=kind, start=start, moves=moves, notes="")
        for n, (start, moves) in enumerate(openings)
    ]
    return [session("AB", kind, conditions), *games]


@pytest.mark.parametrize("variant", [None, "crazyhouse", "atomic"])
def test_every_position_on_the_way_finds_the_games_that_reach_it(client_for, variant):
    rules = Rules("chess", variant=variant)
    lines = [
        "e2e4 c7c5 g1f3 d7d6 f1e2 a7a6 e1g1 b7b5",
        "g1f3 c7c5 e2e4 a7a6 f1e2 d7d6",
        "e2e4 c7c5 e4e5 d7d5 e5d6 a7a6",
        "e2e4 d7d5 g1h3 g8f6 e4d5 a7a6" + " P@e5" * (variant == "crazyhouse"),
    ]
    start, reached = start_position(rules), defaultdict(set)
    for n, line in enumerate(lines):
        for frame in notation(rules).frames(rules, start, line.split(), 0):
            reached[frame.position.rsplit(" ", 2)[0]].add(f"AB{n}")
    conditions = {"variant": variant} if variant else {}
    client = client_for(from_openings("chess", [(start, each) for each in lines], **conditions))
    assert {fen: selected(client, urlencode({"opening": fen})) for fen in reached} == reached
    assert {"AB0", "AB1"} in reached.values()
    for n, text in enumerate(reversed(opening_links(client))):
        assert f"AB{n}" in selected(client, urlencode({"opening": text}))


def test_a_chess960_start_finds_its_games(client_for):
    fen = "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w HFhf - 0 1"
    client = client_for(from_openings("chess", [(fen, "e2e4"), (fen, "d2d4 d7d5")], chess960=True))
    for text in (fen, fen.replace("HFhf", "KQkq")):
        assert selected(client, f"opening={text}") == {"AB0", "AB1"}
    assert selected(client, f"opening={opening_links(client)[0]}") == {"AB1"}


def test_a_shogi_opening_is_found_as_the_list_or_a_player_writes_it(client_for):
    usual, lance = start_position(Rules("shogi")), HANDICAP_TO_SFEN["香落ち"]
    openings = [(usual, BISHOPS["moves"]), (usual, "7g7f 4a5b"), (lance, "3c3d"), (lance, "8c8d")]
    client = client_for(from_openings("shogi", openings))
    bishops = "▲７六歩 △３四歩 ▲２二角成 △同銀 ▲４五角"
    assert opening_links(client) == [
        "香落ち △８四歩",
        "香落ち △３四歩",
        "▲７六歩 △５二金左",
        bishops,
    ]
    expected = {
        bishops: "AB0",
        "76歩34歩22角成22銀45角打": "AB0",
        "1. ☗７六歩 2. ☖３四歩 3. ☗２二角成 4. ☖同　銀": "AB0",
        "７六歩(77) ５二金(41)": "AB1",
        "▲７六歩 △５二金左": "AB1",
        "7g7f": "AB0 AB1",
        "香落ち △３四歩": "AB2",
        "香落ち": "AB2 AB3",
        lance: "AB2 AB3",
    }
    found = {text: selected(client, urlencode({"opening": text})) for text in expected}
    assert found == {text: set(games.split()) for text, games in expected.items()}
    for text in ("７六歩 ５二金", "同歩", "歩", "９９９"):
        assert client.get(f"/games?opening={text}").status_code == 400
    assert "the handicap 香落ち" in words(client.get(f"/games/{game_id('A', 'B', 2)}").text)


def test_where_colours_are_kept_each_game_has_its_opening_and_no_round_is_swept(client_for):
    games = [
        game("A", "B", 0, 1, moves=move, notes="", leg=leg, id=game_id("A", "B", 0, leg))
        for leg, move in enumerate(("e2e4", "d2d4"))
    ]
    client = client_for([session("AB", conditions={"openings.keep_colours": True}), *games])
    assert opening_links(client) == ["1. e4", "1. d4"]
    assert not re.search("won both|both sides", client.get("/games").text + client.get("/").text)
    assert not selected(client, "round=swept")
    assert len(selected(client, "engine=A&round=won")) == 2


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
