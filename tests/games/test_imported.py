import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tourney.errors import InputError
from tourney.games.chess import pgn_reader
from tourney.games.imported import read_results
from tourney.games.imported_result import ImportedResult
from tourney.text import files as text

PGN = '[White "Ann"]\n[Black "Bob"]\n[Result "{0}"]\n{1}\n1. e4 {{+0.3/9 0.1s}} e5 {2} {0}\n\n'
CSA = "V2.2\nN+太郎\nN-Bob\n$EVENT:a,b\nPI\n+\n+7776FU,T1\n'** 30 -3334FU\n{}\n"
KIF = (
    "# ---- a shogi GUI ----\n手合割：平手　　\n先手：太郎\n後手：Bob\n"
    "手数----指手---------消費時間--\n   1 ７六歩(77)   ( 0:01/00:00:01)\n*先手：偽\n{}\n"
)
SAMPLES = {
    "a.pgn": PGN.format("1-0", "", "").replace("Ann", "太郎"),
    "a.csa": CSA.format("%TORYO"),
    "a.kif": KIF.format("   2 投了"),
}


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        if isinstance(content, str):
            content = content.encode("utf-8" if ".pgn" in name else "cp932")
        (tmp_path / name).write_bytes(content)
        return list(read_results(tmp_path / name))

    return read


@pytest.mark.parametrize(
    ("result", "termination", "comment", "score", "ending"),
    [
        ("1-0", "normal", "{+M1/9 0.1s, White mates}", 1, "checkmate"),
        ("0-1", "", "2. Qh5#", 0, "checkmate"),
        ("1/2-1/2", "normal", "{0.00/9, Draw by 3-fold\nrepetition}", 0.5, "repetition"),
        ("1/2-1/2", "normal", "{Draw by stalemate}", 0.5, "stalemate"),
        ("1/2-1/2", "", "{Draw by insufficient mating material}", 0.5, "insufficient_material"),
        ("1/2-1/2", "adjudication", "", 0.5, "adjudicated_draw"),
        ("1-0", "adjudication", "{White wins by adjudication: SyzygyTB}", 1, "tablebase"),
        ("0-1", "time forfeit", "", 0, "time"),
        ("0-1", "abandoned", "{White's connection stalls}", 0, "hang"),
        ("0-1", "abandoned", "{White disconnects}", 0, "crash"),
        ("0-1", "illegal move", "{White makes an illegal move: a1a1}", 0, "illegal_move"),
        ("0-1", "", "", 0, "unknown"),
        ("*", "unterminated", "", None, "unfinished"),
    ],
)
def test_pgn_endings(read, result, termination, comment, score, ending):
    content = PGN.format(result, f'[Termination "{termination}"]\n', comment)
    assert read("a.pgn", content) == [ImportedResult("chess", "Ann", "Bob", score, ending)]


def test_pgn_with_only_tags_or_only_a_closing_result(read):
    players = '[Event "?"]\n[White "a"]\n[Black "b"]\n'
    content = f'{players}[Result "1-0"]\n\n{players}\n1. e4 0-1\n{players}[Result "1/2-1/2"]'
    assert [result.score for result in read("a.pgn", content)] == [1, 0, 0.5]
    content = '[White "a"]\n[Black "b"]\n[Result "1-0"]\n\n' * 3
    assert len(read("a.pgn", content)) == 3


@pytest.mark.parametrize(
    ("last", "score", "ending"),
    [
        ("%TORYO", 1, "resignation"),
        ("-3334FU\nT1\n%TORYO,T3", 0, "resignation"),
        ("%TSUMI", 1, "no_legal_move"),
        ("%TIME_UP", 1, "time"),
        ("%KACHI", 0, "declaration"),
        ("%+ILLEGAL_ACTION", 0, "illegal_move"),
        ("%SENNICHITE", 0.5, "sennichite"),
        ("%MAX_MOVES", 0.5, "max_plies"),
        ("%CHUDAN", None, "unfinished"),
        ("", None, "unfinished"),
        ("'summary:oute_sennichite:太郎 lose:Bob win", 0, "perpetual_check"),
        ("%KACHI\n'summary:illegal kachi:太郎 win:Bob lose", 1, "false_declaration"),
        ("'summary:time up:Bob lose:太郎 win", 1, "time"),
    ],
)
def test_csa_endings(read, last, score, ending):
    assert read("a.csa", CSA.format(last)) == [
        ImportedResult("shogi", "太郎", "Bob", score, ending)
    ]


@pytest.mark.parametrize(
    ("last", "score", "ending"),
    [
        ("   2 投了 ( 0:01/00:00:01)", 1, "resignation"),
        ("2 同　歩(33)+\n3 投了\n\n変化：2手\n2 ８四歩(83)\n3 中断", 0, "resignation"),
        ("   2 時間切れ", 1, "time"),
        ("   2 入玉勝ち", 0, "declaration"),
        ("   2 反則勝ち", 0, "illegal_move"),
        ("   2 千日手", 0.5, "sennichite"),
        ("   2 中断\nまで1手で中断", None, "unfinished"),
        ("まで1手で先手の反則負け", 0, "illegal_move"),
        ("まで1手で時間切れにより先手の勝ち", 1, "time"),
        ("まで1手で後手の勝ち", 0, "unknown"),
    ],
)
def test_kif_endings(read, last, score, ending):
    assert read("a.kif", KIF.format(last)) == [
        ImportedResult("shogi", "太郎", "Bob", score, ending)
    ]


@pytest.mark.parametrize("start", ["手合割：角落ち", "後手の持駒：なし\n後手番"])
def test_kif_where_gote_starts(read, start):
    [result] = read("a.kif", f"{start}\n下手：a\n上手：b\n1 ３四歩(33)\n2 投了\n")
    assert (result.first, result.score) == ("a", 0)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("chunk", [40, 4096])
def test_many_games_however_they_were_saved(read, monkeypatch, name, chunk):
    monkeypatch.setattr(text, "_CHUNK", chunk)
    content = SAMPLES[name] * 3
    clean = read(name, content)
    assert [(result.first, result.score) for result in clean] == [("太郎", 1)] * 3
    assert read(name, content.replace("\n", "\r\n")) == clean
    assert read(name, content.replace("\n", "\r\r\n")) == clean
    assert read(name, content.encode("utf-16")) == clean
    assert read(name, SAMPLES[name].encode("utf-8-sig") * 3) == clean
    assert read(name.upper() + ".gz", gzip.compress(content.encode("utf-8-sig"))) == clean


def test_kifu_is_utf8(read):
    assert read("a.kifu", SAMPLES["a.kif"].encode())[0].first == "太郎"


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.txt", "", "must end in .pgn"),
        ("a.pgn", "\n", "holds no games"),
        ("a.pgn", SAMPLES["a.pgn"] + '[White "a"]\n1-0', "line 7: a game needs both"),
        ("a.pgn", PGN.format("2-0", "", ""), "line 1: the result 2-0"),
        ("a.pgn", SAMPLES["a.pgn"].replace(" 1-0", " 0-1"), "says 1-0, but the moves end with 0-1"),
        ("a.pgn", PGN.format("1-0", "", "{") + SAMPLES["a.pgn"], "line 5: a comment is never"),
        ("a.pgn", b"\n\n\0", "line 3: this is binary"),
        ("a.csa", CSA.format("hello"), "line 9: not CSA"),
        ("a.csa", CSA.format("-3334FU\nT1\n+2726FU\nT1\n?"), "line 13: not CSA"),
        ("a.csa", "PI\n+\n%TORYO", "line 1: a game needs both"),
        ("a.csa", SAMPLES["a.csa"].replace("太郎", "水匠５").encode(), "encoding=UTF-8"),
        ("a.kif", KIF.format("   2 hello"), "line 8: not a KIF move"),
        ("a.kif", SAMPLES["a.kif"].encode(), "encoding=UTF-8"),
    ],
    ids=range(13),
)
def test_mistakes(read, name, content, words):
    with pytest.raises(InputError) as caught:
        read(name, content)
    assert name in str(caught.value) and words in str(caught.value)


def test_an_endless_game_is_refused(read, monkeypatch):
    monkeypatch.setattr(pgn_reader, "MAX_GAME", 1000)
    with pytest.raises(InputError, match="line 1: a game is over the limit"):
        read("a.pgn", PGN.format("1-0", "", "e4\n" * 1000))


FRAGMENTS = [
    *" \n\r,;#{}()[]\"\\/+-%*'：1同\0",
    "まで",
    "変化",
    "先手の勝ち",
    "N+",
    "'summary:",
    "0-1",
]


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLES)
@settings(derandomize=True, deadline=None, database=None, max_examples=120)
@given(data=st.data())
def test_damage_gives_results_or_a_record_error(tmp_path_factory, name, data):
    content = bytearray((SAMPLES[name] * 2).encode("utf-8-sig"))
    patches = st.sampled_from(FRAGMENTS).map(str.encode) | st.binary(max_size=3)
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(content)))
        content[at : at + data.draw(st.integers(0, 9))] = data.draw(patches)
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content)
    try:
        assert {result.score for result in read_results(path)} <= {0, 0.5, 1, None}
    except InputError as error:
        assert name in str(error) and "\n" not in str(error)
