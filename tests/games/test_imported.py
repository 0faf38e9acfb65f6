import gzip
import re
from itertools import count, pairwise

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.helpers import gzip_in_pieces
from tourney.errors import InputError
from tourney.games.chess import pgn_reader, pgn_results
from tourney.games.imported import read_results
from tourney.games.imported_result import ImportedResult, Omission, OmittedGame

PGN = '[White "Ann"]\n[Black "Bob"]\n[Result "{0}"]\n{1}\n1. e4 {{+0.3/9 0.1s}} e5 {2} {0}\n\n'
CSA = "V2.2\nN+太郎\nN-Bob\n$EVENT:a,b\nPI\n+\n+7776FU,T1\n'** 30 -3334FU\n{}\n"
KIF = (
    "# ---- a shogi GUI ----\n手合割：平手　　\n先手：太郎\n後手：Bob\n"
    "手数----指手---------消費時間--\n   1 ７六歩(77)   ( 0:01/00:00:01)\n*先手：偽\n{}\n"
)
LONG_PGN = PGN.format("1-0", "", "{" + "a long comment\n" * 20_000 + "}")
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
        # Without the fields that only tell copies apart.
        games = read_results(tmp_path / name)
        return [ImportedResult(*g[:10]) if isinstance(g, ImportedResult) else g for g in games]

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
        ("1-0", "checkmate", "", 1, "checkmate"),
        ("1-0", "mate", "", 1, "checkmate"),
        ("1-0", "crash", "", 1, "crash"),
        ("1-0", "Time ", "", 1, "time"),
        ("1-0", "illegal_move", "", 1, "illegal_move"),
        ("1-0", "stalled connection", "", 1, "hang"),
        ("1-0", "", "{Bob exited unexpectedly}", 1, "crash"),
        ("1-0", "", "{Black forfeits on time}", 1, "time"),
        ("1-0", "", "{Black ran out of time}", 1, "time"),
        ("1-0", "", "{False draw claim: 1/2}", 1, "false_declaration"),
        ("1-0", "", "{Arena Adjudication. Illegal move!}", 1, "illegal_move"),
        ("1-0", "User adjudication - GUI crash", "", 1, "adjudicated_win"),
        ("1-0", "normal", "{Stallion had time to spare}", 1, "unknown"),
        ("1-0", "", "{Crash wins by adjudication}", 1, "adjudicated_win"),
        ("1/2-1/2", "50 moves rule", "", 0.5, "fifty_moves"),
        ("1/2-1/2", "3-fold repetition", "", 0.5, "repetition"),
        ("1/2-1/2", "insufficient material", "", 0.5, "insufficient_material"),
        ("0-1", "rules infraction", "", 0, "illegal_move"),
        *((result, "", "", 1, "unknown") for result in ("1 - 0", "1–0", "1:0")),
        *((draw, "", "", 0.5, "unknown") for draw in ("=-=", "½-½", "1/2", "0.5-0.5", "1/2 - 1/2")),
    ],
)
def test_pgn_endings(read, result, termination, comment, score, ending):
    content = PGN.format(result, f'[Termination "{termination}"]\n', comment)
    assert read("a.pgn", content * 2) == [ImportedResult("chess", "Ann", "Bob", score, ending)] * 2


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
        ("TORYO", 1, "resignation"),
        ("#TIME_UP\n#WIN", 1, "time"),
        ("+ILLEGAL_ACTION", 0, "illegal_move"),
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
        ("   2 入玉宣言", 0, "declaration"),
        ("   2 トライ", 1, "try"),
        ("   2 詰", 1, "no_legal_move"),
        ("   2 接続切れ\nまで1手で先手の勝ち", 1, "unknown"),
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
def test_many_games_however_they_were_saved(read, name):
    content = SAMPLES[name] * 3
    clean = read(name, content)
    assert [(result.first, result.score) for result in clean] == [("太郎", 1)] * 3
    assert read(name, content.replace("\n", "\r\n")) == clean
    assert read(name, content.replace("\n", "\r\r\n")) == clean
    assert read(name, content.encode("utf-16")) == clean
    assert read(name, SAMPLES[name].encode("utf-8-sig") * 3) == clean
    assert read(name.upper() + ".gz", gzip.compress(content.encode("utf-8-sig"))) == clean
    assert read(name + ".gz", gzip_in_pieces(content.replace("\n", "\r\n").encode(), 40)) == clean


@pytest.mark.parametrize("name", ["a.kif", "a.kifu", "a.csa"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp932"])
@pytest.mark.parametrize("player", ["水匠５", "①号", "ﾎﾟﾅﾝｻﾞ", "髙橋", "Doe, John"])
def test_shogi_needs_no_declared_encoding(read, name, encoding, player):
    content = SAMPLES[name[:5]].replace("太郎", player)
    assert read(name, content.encode(encoding))[0].first == player


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("player", ["Bär", "Señor", "Åsa", "Zoë 2½", "Ærø"])
def test_the_only_accent_may_come_late_in_a_pgn(read, encoding, player):
    content = LONG_PGN + PGN.format("1-0", "", "").replace("Ann", player)
    assert read("a.pgn", content.encode(encoding))[1].first == player


def test_a_stray_byte_far_into_a_file_spoils_no_name(read):
    content = (SAMPLES["a.pgn"] + LONG_PGN).encode() + b"{\xe4}\n" + SAMPLES["a.pgn"].encode()
    assert [result.first for result in read("a.pgn", content)] == ["太郎", "Ann", "太郎"]


@pytest.mark.parametrize("zeros", [1, 100, 200_000])
def test_the_games_before_a_run_of_zeros_are_read(tmp_path, zeros):
    path = tmp_path / "a.pgn"
    path.write_bytes(LONG_PGN.encode() * 2 + bytes(zeros))
    assert next(read_results(path)).first == "Ann"


def test_the_games_before_damage_in_gzip_data_keep_their_encoding(tmp_path):
    path = tmp_path / "a.csa.gz"
    path.write_bytes(gzip.compress((SAMPLES["a.csa"] * 2).encode("cp932"))[:-4])
    assert next(read_results(path)).first == "太郎"


def test_a_whole_csa_game_on_one_line(read):
    [result] = read("a.csa", "V2.2,N+a, b,N-c,$EVENT:d,e,PI,+,+7776FU,T1,%TORYO")
    assert result[1:4] == ("a, b", "c", 1)


def test_ki2(read):
    [result] = read("a.ki2", "先手：a\n後手：b\n\n▲７六歩 △３四歩\nまで2手で後手の勝ち\n")
    assert result[1:4] == ("a", "b", 0)


@pytest.mark.parametrize(
    ("name", "content", "line", "why"),
    [
        ("a.pgn", '[White "a"]\n1-0\n', 1, Omission.UNNAMED),
        ("a.pgn", SAMPLES["a.pgn"].replace("Bob", "?"), 1, Omission.UNNAMED),
        ("a.pgn", SAMPLES["a.pgn"].replace("Bob", "太郎"), 1, Omission.SELF_PLAY),
        ("a.pgn", PGN.format("*", "", ""), 1, Omission.UNFINISHED),
        ("a.pgn", PGN.format("2-0", "", ""), 1, Omission.UNREADABLE),
        ("a.pgn", SAMPLES["a.pgn"].replace(" 1-0", " 0-1 {so}"), 1, Omission.CONTRADICTORY),
        ("a.pgn", PGN.format("1-0", "", "{"), 5, Omission.UNREADABLE),
        ("a.pgn", '[White "a"]\n[Bla', 2, Omission.UNREADABLE),
        ("a.csa", CSA.format("%CHUDAN"), 1, Omission.UNFINISHED),
        ("a.csa", CSA.format(""), 1, Omission.UNFINISHED),
        ("a.csa", CSA.format("%HELLO"), 9, Omission.UNREADABLE),
        ("a.csa", CSA.format("-3334FU\nT1\n+2726FU\nT1\n-83\n%TORYO"), 13, Omission.UNREADABLE),
        ("a.csa", "PI\n+\n%TORYO\n", 1, Omission.UNNAMED),
        ("a.kif", KIF.format("   2 中断\nまで1手で中断"), 2, Omission.UNFINISHED),
        ("a.kif", KIF.format("   2 hello\n   3 投了"), 8, Omission.UNREADABLE),
    ],
    ids=count(),
)
def test_a_bad_game_costs_only_itself(read, name, content, line, why):
    [good] = read(name, SAMPLES[name])
    before, omitted, after = read(name, SAMPLES[name] + content + SAMPLES[name])
    assert before == after == good
    assert omitted[:2] == (SAMPLES[name].count("\n") + line, why)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_cut_anywhere_keeps_its_whole_games(read, name):
    content = SAMPLES[name].encode()
    [whole] = read(name, content)
    for length in range(len(content)):
        first, *rest = read(name, content + content[:length])
        assert first == whole
        assert all(isinstance(game, OmittedGame) or game[:4] == whole[:4] for game in rest)


TAGS = ['[White "a"]', '[Black "b"]', '[Result "1-0"]', '[Round "2.1"]', '[Site "x"]']
ODD_TAGS = ['[white "c"]', '[Result "0-1"]', '[Site "y"]', '[Termination "time forfeit"]', "[x", ""]
MOVES = [*"{}[;\n#%", " e4 ", "Qh5#", " 1-0", " 0-1 ", "{White mates}", "{[%clk 1]}", " " * 400]


@pytest.mark.slow
@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.lists(st.sampled_from(ODD_TAGS), max_size=1), st.lists(st.sampled_from(MOVES), max_size=5)
)
def test_the_fast_path_for_pgn_agrees_with_the_full_scan(odd_tags, moves):
    last_line = "".join(moves).rpartition("\n")[2]
    assume(len(last_line) < 10 or not re.search("^[%#]|;", last_line))
    assume(("[", "%") not in pairwise(moves))  # the fast path takes it for a command in a comment
    game = "\n".join([*TAGS, *odd_tags]) + f"\n\n1. e4 {''.join(moves)} 1-0\n\n"
    # Only the full scan reads a tag that has a space before its bracket.
    quick, scanned = (
        pgn_results.read_pgn_results(None, [(1, text * 2)])
        for text in (game, game.replace('"]', '" ]'))
    )
    for one, other in zip(quick, scanned, strict=True):
        assert one[:11] + one[12:] == other[:11] + other[12:]  # all but the text of the tags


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
        for result in read_results(path):
            assert (
                result.detail.isprintable()
                if isinstance(result, OmittedGame)
                else result.score in (0, 0.5, 1)
            )
    except InputError as error:
        assert name in str(error) and "\n" not in str(error)


@pytest.mark.parametrize(
    ("name", "header"),
    [("a.csa", "'CSA encoding={}\n"), ("a.kif", "#KIF version=2.0 encoding={}\n")],
)
@pytest.mark.parametrize(
    ("declared", "saved", "player"),
    [
        ("SHIFT_JIS", "cp932", "ﾃｽ"),  # these bytes are also UTF-8
        ("EUC-JP", "euc-jp", "太郎"),
        ("UTF-8", "utf-8", "Zoë"),
        ("SHIFT_JIS", "utf-8", "水匠"),
        ("SHIFT_JIS", "utf-8-sig", "水匠"),
        ("UTF-8", "cp932", "水匠"),
        ("UTF-16", "utf-8", "Zoë"),
        ("nonsense", "cp932", "水匠"),
    ],
)
def test_a_declared_encoding_holds_unless_the_file_was_converted(
    read, name, header, declared, saved, player
):
    text = header.format(declared) + SAMPLES[name].replace("太郎", player)
    assert [game.first for game in read(name, text.encode(saved))] == [player]
