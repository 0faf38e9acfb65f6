import codecs
import csv
import io
import json
import os
import shutil
import subprocess

import chess.pgn
import pytest
from cshogi import CSA, KIF, move_to_usi

from tests.helpers import needs
from tests.views.support import HOSTILE, forfeit, game, session, write_log
from tourney.engines.locate import search_path
from tourney.errors import InputError
from tourney.games.imported import read_results
from tourney.log import journal
from tourney.log.folder import locked
from tourney.log.game_records import game_id
from tourney.views.export.games import export_games
from tourney.views.export.selection import Filters

NAMES = ["Toga", "水匠", "Sjaak"]


def log_of(folder, kind="chess", names=NAMES, **settings):
    a, b, c = names
    drawn = "repetition" if kind == "chess" else "sennichite"
    records = [
        session(names, kind, **settings),
        game(a, b, 0, 1.0, kind=kind),
        game(b, a, 0, 0.5, drawn, kind),
        forfeit(c, a, 0, kind=kind),
        forfeit(b, c, 0, "time", kind=kind),
    ]
    return write_log(folder / "log", records)


def exported(folder, format, output=None, encoding=None, **filters):
    stdout = io.BytesIO()
    count = export_games(folder, format, output, stdout, Filters(**filters), encoding=encoding)
    return count, stdout.getvalue()


def test_jsonl_has_the_promised_fields(tmp_path):
    count, data = exported(log_of(tmp_path), "jsonl")
    games = [json.loads(line) for line in data.splitlines()]
    assert count == len({each.pop("id") for each in games}) == 4
    assert games[1] == {
        "first": "水匠",
        "second": "Toga",
        "start": chess.STARTING_FEN,
        "moves": ["e2e4", "e7e5", "g1f3"],
        "score": 0.5,
        "reason": "repetition",
        "searches": [
            {"score": 31, "depth": 5, "nodes": None, "seconds": 0.25, "pv": None},
            {"score": -20, "depth": 6, "nodes": None, "seconds": 1.2, "pv": None},
        ],
    }


@pytest.mark.parametrize(
    ("filters", "reasons"),
    [
        ({"engines": ["Sjaak"]}, "crash time"),
        ({"engines": ["Sjaak", "Toga"]}, "adjudicated_win repetition crash time"),
        ({"pair": ("水匠", "Toga")}, "adjudicated_win repetition"),
        ({"endings": ["Forfeit"]}, "crash time"),
        ({"endings": ["TIME", "Adjudicated-Win"]}, "adjudicated_win time"),
        ({"engines": ["Toga"], "endings": ["forfeit"]}, "crash"),
        ({"endings": ["stalemate"]}, ""),
        ({"lost_by": ["水匠"]}, "adjudicated_win time"),
        ({"lost_by": ["Toga"]}, ""),
        ({"ids": [game_id("水匠", "Toga", 0)]}, "repetition"),
        ({"ids": [game_id("水匠", "Sjaak", 0), game_id("Sjaak", "Toga", 0)]}, "crash time"),
    ],
)
def test_filters(tmp_path, filters, reasons):
    count, data = exported(log_of(tmp_path), "jsonl", **filters)
    assert [json.loads(line)["reason"] for line in data.splitlines()] == reasons.split()
    assert count == len(reasons.split())


def test_engines_that_left_or_joined_can_be_asked_for(tmp_path):
    records = [session("AB"), game("A", "B", 0, 1), session("AC"), game("A", "C", 0, 1)]
    folder = write_log(tmp_path, records)
    assert [exported(folder, "jsonl", engines=[name])[0] for name in "ABC"] == [2, 1, 1]


@pytest.mark.parametrize(
    ("kind", "format", "filters", "message"),
    [
        ("chess", "csv", {"engines": ["toga"]}, "no engine 'toga'; did you mean 'Toga'"),
        ("chess", "csv", {"pair": ("Toga", "zzz")}, "its engines are 'Toga', '水匠' and 'Sjaak'"),
        ("chess", "csv", {"pair": ("Toga", "Toga")}, "two different engines"),
        ("chess", "csv", {"endings": ["chekmate"]}, "did you mean 'checkmate'"),
        ("chess", "csv", {"lost_by": ["toga"]}, "no engine 'toga'"),
        ("chess", "csv", {"ids": ["abc"]}, "the log has no game 'abc'"),
        ("chess", "kif", {}, "kif is for shogi.*use jsonl, csv or pgn"),
        ("chess", "csa", {}, "csa is for shogi"),
        ("shogi", "pgn", {}, "pgn is for chess"),
        ("shogi", "kif", {}, "is a file; KIF needs a folder"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, kind, format, filters, message):
    output = tmp_path / "kept"
    output.write_text("as it was")
    with pytest.raises(InputError, match=message):
        exported(log_of(tmp_path, kind), format, output, **filters)
    assert output.read_text() == "as it was"


def test_a_journal_a_config_or_the_book_is_never_overwritten(tmp_path):
    folder = log_of(tmp_path, book="book.pgn")
    os.link(folder / journal.NAME, tmp_path / "alias.jsonl")
    for name, content in {"t.TOML": "", "t.cfg": "seed = 1\n[[engine]]", "book.pgn": "*"}.items():
        (tmp_path / name).write_text(content)
    files = [folder / journal.NAME, *tmp_path.glob("*.*")]
    assert len(files) == 5
    for path in files:
        before = path.read_bytes()
        with pytest.raises(InputError, match="choose another"):
            exported(folder, "pgn", path)
        assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["missing/games.csv", "log"])
def test_an_unwritable_path_is_named(tmp_path, name):
    with pytest.raises(InputError, match="cannot write"):
        exported(log_of(tmp_path), "csv", tmp_path / name)


def test_it_reads_a_log_that_is_being_written(tmp_path):
    folder = log_of(tmp_path)
    with locked(folder), (folder / journal.NAME).open("ab", buffering=0) as file:
        file.write(b'{"type":"game","id":')
        assert exported(folder, "jsonl")[0] == 4


def test_a_game_that_breaks_the_rules_is_named(tmp_path):
    record = game("A", "B", 0, 1) | {"moves": "e2e4 e7e5 zz"}
    with pytest.raises(InputError, match=f"game {record['id']} cannot be written"):
        exported(write_log(tmp_path, [session("AB"), record]), "pgn")


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "＝1"])
def test_csv_holds_no_formula(tmp_path, name):
    _, data = exported(log_of(tmp_path, names=[HOSTILE[3], 'a,"水匠"', name]), "csv")
    assert data.startswith(codecs.BOM_UTF8)
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    assert len(rows) == len(data.splitlines()) - 1 == 4
    assert [row["score"] for row in rows] == ["1", "0.5", "0", "0"]
    assert rows[0]["second"] == 'a,"水匠"'
    assert rows[2]["first"] == rows[2]["forfeit_by"] == rows[3]["second"]
    assert rows[2]["first"].startswith("'")
    assert rows[2]["first"].endswith(name.strip())


def test_pgn_is_read_back_with_its_comments(tmp_path):
    path = tmp_path / "games.pgn"
    assert exported(log_of(tmp_path), "pgn", path) == (4, b"")
    with path.open(encoding="utf-8") as file:
        games = list(iter(lambda: chess.pgn.read_game(file), None))
    assert [each.headers["Result"] for each in games] == ["1-0", "1/2-1/2", "0-1", "0-1"]
    assert "+0.31/5 0.25s" in str(games[0])


@needs("pgn-extract")
def test_pgn_extract_accepts_every_game_whatever_the_names(tmp_path):
    _, data = exported(log_of(tmp_path, names=HOSTILE[1:4]), "pgn")
    program = shutil.which("pgn-extract", path=os.pathsep.join(search_path()))
    done = subprocess.run([program, "-s", "-C"], input=data, capture_output=True, check=True)
    assert (done.stdout.count(b"[Event "), done.stderr) == (4, b"")


@pytest.mark.parametrize("format", ["kif", "kifu"])
def test_kif_is_a_file_a_game_that_cshogi_opens(tmp_path, format):
    folder, out = log_of(tmp_path, "shogi"), tmp_path / "new" / "kif"
    with pytest.raises(InputError, match="-o FOLDER"):
        exported(folder, format)
    assert exported(folder, format, out) == (4, b"")
    games = [KIF.Parser.parse_file(str(path)) for path in out.glob(f"*.{format}")]
    assert sorted(each.names[0] for each in games) == ["Sjaak", "Toga", "水匠", "水匠"]
    assert {" ".join(map(move_to_usi, each.moves)) for each in games} == {"7g7f 3c3d 2g2f"}


def test_an_id_cannot_lead_out_of_the_folder(tmp_path):
    record = game("A", "B", 0, 1, kind="shogi", id="../x")
    exported(write_log(tmp_path / "log", [session("AB", "shogi"), record]), "kif", tmp_path / "out")
    assert list(tmp_path.rglob("*.kif")) == [tmp_path / "out" / "___x.kif"]


def test_csa_is_one_file_or_a_file_a_game(tmp_path):
    folder = log_of(tmp_path, "shogi")
    games = CSA.Parser.parse_str(exported(folder, "csa")[1].decode())
    assert [each.names[0] for each in games] == ["Toga", "水匠", "Sjaak", "水匠"]
    exported(folder, "csa", tmp_path)
    assert len(list(tmp_path.glob("*.csa"))) == 4
    exported(folder, "csa", tmp_path / "new")
    assert len(list(tmp_path.glob("new/*.csa"))) == 4
    exported(folder, "csa", tmp_path / "all.csa")
    assert (tmp_path / "all.csa").read_bytes() == exported(folder, "csa")[1]


def test_jsonl_has_nodes_pvs_and_bounds(tmp_path):
    record = game("A", "B", 0, 1) | {"notes": ">31/5/250/900", "pvs": "= b8c6"}
    [search] = json.loads(exported(write_log(tmp_path, [session("AB"), record]), "jsonl")[1])[
        "searches"
    ]
    assert (search["nodes"], search["pv"], search["bound"]) == (900, ["g1f3", "b8c6"], "lower")


@pytest.mark.parametrize(
    ("format", "encoding", "start"),
    [
        ("kif", None, "#KIF version=2.0 encoding=Shift_JIS\n棋戦".encode("cp932")),
        ("kif", "utf-8", "#KIF version=2.0 encoding=UTF-8\n棋戦".encode()),
        ("csa", "cp932", "'CSA encoding=SHIFT_JIS\nV3.0\nN+Toga\nN-水匠".encode("cp932")),
        ("csa", "utf-16", "V3.0".encode("utf-16")),
        ("sfen", None, b"startpos moves 7g7f 3c3d 2g2f\n"),
    ],
    ids=range(5),
)
def test_one_game_in_any_encoding(tmp_path, format, encoding, start):
    folder, ids = log_of(tmp_path, "shogi"), [game_id("Toga", "水匠", 0)]
    assert exported(folder, format, None, encoding, ids=ids)[1].startswith(start)
    exported(folder, format, tmp_path / f"one.{format}", encoding, ids=ids)
    assert (tmp_path / f"one.{format}").read_bytes().startswith(start)


@pytest.mark.parametrize(("kind", "format"), [("chess", "pgn"), ("shogi", "kif"), ("shogi", "csa")])
@pytest.mark.parametrize(
    "names", [["a b", "a\nb", "a\rb"], ["a", "a ", "a\n"], ["Bär", "Bör", "B?r"]]
)
def test_different_names_stay_different(tmp_path, kind, format, names):
    out = tmp_path / f"games.{format}"
    exported(log_of(tmp_path, kind, names), format, out)
    files = list(out.iterdir()) if out.is_dir() else [out]
    assert len({result.first for file in files for result in read_results(file)}) == 3
