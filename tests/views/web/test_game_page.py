import io
import re
import sys

import chess.pgn
import pytest

from tests.views.support import forfeit, game, session
from tests.views.web.support import BISHOPS, MATE, chess_records, words
from tourney.games.record import MoveInfo
from tourney.games.rules import Rules, Side
from tourney.log.game_records import game_id
from tourney.views.web.game_page import score_text, turning_point


def plies(page):
    links = re.findall(r"<a [^>]*data-ply[^>]*>", page)
    return [dict(re.findall(r'data-(\w+)="([^"]*)"', link)) for link in links]


def test_a_chess_game_has_san_searches_and_its_turning_point(client_for):
    page = client_for(chess_records()).get(f"/games/{MATE}").text
    shown = plies(page)
    assert [ply["name"] for ply in shown[-3:]] == ["3. Qh5", "3… Nf6", "4. Qxf7#"]
    assert [ply.get("score") for ply in shown[2:]] == [
        *(None, "+0.30", "+0.25", "+0.20", "≤+0.40", "+M1")
    ]
    figures = [shown[6][name] for name in ("depth", "nodes", "speed", "time")]
    assert figures == ["7", "1.25M", "833k/s", "1.5 s"]
    assert shown[7]["check"].split() == ["4,0"]
    assert "White won : checkmate. The turning point was 3… Nf6" in words(page)
    assert f'href="/games/{game_id("B", "A", 0)}"' in page


def test_a_pv_is_given_in_san_up_to_its_first_illegal_move(client_for):
    client = client_for(chess_records())

    def pv(ply):
        return [step["name"] for step in client.get(f"/games/{MATE}/pv/{ply}").json]

    assert pv(5) == ["3. Qh5", "g6", "4. Qf3"]
    assert pv(6) == ["3… Nf6", "4. Qxe5+"]
    assert pv(0) == pv(2) == pv(8) == pv(10**30) == []


def test_a_shogi_game_has_japanese_notation_and_pieces_in_hand(client_for):
    client = client_for([session("AB", "shogi"), game("A", "B", 0, 1, kind="shogi") | BISHOPS])
    shown = plies(client.get(f"/games/{MATE}").text)
    moves = [ply["name"].split()[1] for ply in shown[1:]]
    assert moves == ["▲７六歩", "△３四歩", "▲２二角成", "△同銀", "▲４五角"]
    assert shown[4]["position"].split()[2] == "Bb"
    assert client.get(f"/games/{MATE}/record.csa").text.count("+0045KA") == 1
    assert client.get(f"/games/{MATE}/record.pgn").status_code == 404


def test_the_record_is_the_game(client_for):
    response = client_for(chess_records()).get(f"/games/{MATE}/record.pgn")
    assert f'filename="{MATE}.pgn"' in response.headers["Content-Disposition"]
    assert chess.pgn.read_game(io.StringIO(response.text)).end().board().is_checkmate()


def test_a_forfeit_shows_what_is_needed_to_reproduce_it(client_for):
    shown = words(client_for(chess_records()).get(f"/games/{game_id('C', 'B', 2)}").text)
    assert "position startpos moves e2e4 e7e5 g1f3" in shown
    assert "assertion failed: exit status 11" in shown
    assert "The turning point was" not in shown


def test_a_forfeit_has_the_command_and_the_options_that_the_engine_had(client_for):
    identity = {"args": ["--net", "my net"], "options.Hash": "16", "env.MODE": "x", "cwd": "bin"}
    fen = "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w HFhf - 0 1"
    record = session("AB", conditions={"chess960": True}, identity=identity)
    client = client_for([record, forfeit("A", "B", 0, start=fen, moves="e2e4", notes="")])
    quoted = '"my net"' if sys.platform == "win32" else "'my net'"
    for path in (f"/games/{MATE}", "/report.html"):
        shown = words(client.get(path).text)
        assert f"e --net {quoted} in the folder bin with the variables MODE" in shown
        assert (
            "uci setoption name UCI_Chess960 value true setoption name Hash value 16 isready "
            f"ucinewgame position fen {fen} moves e2e4 go depth 5"
        ) in shown


def test_an_xboard_engines_forfeit_is_given_in_its_protocol(client_for):
    record = session("AB", identity={"protocol": "xboard", "options.Hash": "16"})
    shown = words(client_for([record, forfeit("A", "B", 0)]).get(f"/games/{MATE}").text)
    assert "Hash 16 and send it xboard protover 2 new force setboard rnbqkbnr/pppp1ppp/" in shown


def test_a_shogi_mate_is_called_one(client_for):
    client = client_for([session("AB", "shogi"), game("A", "B", 0, 1, "no_legal_move", "shogi")])
    assert "Sente won : mate." in words(client.get(f"/games/{MATE}").text)


def test_a_game_with_no_moves_has_a_page(client_for):
    client = client_for([session("AB"), game("A", "B", 0, 0, moves="", notes="")])
    assert len(plies(client.get(f"/games/{MATE}").text)) == 1


@pytest.mark.parametrize(
    ("mover", "score", "bound", "text"),
    [
        (Side.FIRST, 0, None, "0.00"),
        (Side.FIRST, 35, "lower", "≥+0.35"),
        (Side.SECOND, 35, "lower", "≤−0.35"),
        (Side.SECOND, 35, "upper", "≥−0.35"),
        (Side.SECOND, 99_997, None, "−M3"),
        (Side.SECOND, -100_000, None, "+M"),
    ],
)
def test_a_score_is_the_first_sides(mover, score, bound, text):
    assert score_text(Rules("chess"), mover, MoveInfo(score, 1, 1, bound=bound)) == text


@pytest.mark.parametrize(
    ("first", "second", "winner", "ply"),
    [
        ([0.5, 0.5, 0.9, 1.0], [0.5, 0.5, 0.5, 0.9], Side.FIRST, 3),  # the winner sees it first
        ([0.5, 0.95, 0.5, 0.5, 0.8], [0.5] * 5, Side.FIRST, 7),  # a lead that did not last
        ([0.5, 0.7, 0.7, 0.2, 0.7], [0.5] * 5, Side.FIRST, 1),  # a stray score is no lost lead
        ([0.5, 0.73, 0.29, 0.71, 0.5], [0.5] * 5, None, None),
        ([0.73, 0.71, 0.6, 0.5], [0.5, 0.29, 0.6, 0.5], None, None),
        ([0.9, 0.5, 0.5], [0.5] * 3, None, None),
        ([0.5, 0.5, 0.1, 0.1], [None] * 4, Side.SECOND, 2),  # only the loser has scores
        ([0.5, 0.9, 0.9, 0.5], [0.5, 0.9, 0.5, 0.5], None, 4),  # a win given up
        ([0.5, 0.55, 0.5, 0.5], [0.5] * 4, None, None),
        ([0.9] * 4, [0.6] * 4, Side.FIRST, None),  # won from the opening, on two scales
        ([None] * 4, [None] * 4, Side.FIRST, None),
    ],
)
def test_the_turning_point_is_the_move_that_cost_most_for_good(first, second, winner, ply):
    estimates = [
        each for pair in zip(first, second, strict=True) for each in zip(Side, pair, strict=True)
    ]
    assert turning_point(estimates, winner) == ply
