"""`rate`. The files in `rate_cases` and their expected results are model-labelled."""

import csv
import gzip
import io
import json
import os
import subprocess
import sys
from datetime import date
from itertools import pairwise
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.views.support import HOSTILE, forfeit, game, printed, session, unwrapped, write_log
from tourney.cli.app import tourney as command
from tourney.errors import InputError
from tourney.records import tally
from tourney.records.reading import Selection
from tourney.standings.reading import read_standings
from tourney.tools.rate import RateOptions, rate
from tourney.views.export.games import export_games
from tourney.views.export.selection import Filters
from tourney.views.report import render_report

CASES = Path(__file__).parent / "rate_cases"
EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))
PLACES = {
    "empty-file-in-folder": "b.pgn: holds no games",
    "unknown-player.pgn": "line 15",
    "cut-in-comment.pgn": "line 20",
    "cut-in-tag.pgn": "line 17",
    "results-disagree.pgn": "line 15",
}


def pgn(white, black, result="1-0", **tags):
    tags = {"White": white, "Black": black, "Result": result, **tags}
    return (
        "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n1. e4 {result}\n\n"
    )


def rated(*paths, anchors=(), min_games=0, **selection):
    options = RateOptions(Selection(**selection), anchors, min_games=min_games)
    return rate(paths, options, lambda _: None)


def points(standings):
    return {row.name: row.points for row in standings.rows}


@pytest.fixture
def saved(tmp_path):
    def saved(*games, name="a.pgn", encoding="utf-8"):
        (tmp_path / name).write_text("".join(games), encoding)
        return tmp_path / name

    return saved


@pytest.mark.parametrize("name", EXPECTED)
def test_files_as_people_have_them(name):
    standings = rated(CASES / name)
    assert (standings.games, points(standings)) == (
        EXPECTED[name]["games"],
        EXPECTED[name]["points"],
    )
    assert len(standings.file_warnings) == (name in PLACES)
    assert all(PLACES[name] in warning for warning in standings.file_warnings)


def test_a_file_given_twice_or_copied_counts_once(saved, tmp_path):
    path = saved(pgn("A", "B") * 5)
    os.link(path, tmp_path / "link.pgn")
    standings = rated(path, path, tmp_path)
    assert standings.games == 5 and all("given twice" in w for w in standings.file_warnings)
    (tmp_path / "copy.pgn.gz").write_bytes(gzip.compress(path.read_bytes()))
    standings = rated(path, tmp_path / "copy.pgn.gz")
    assert standings.games == 5 and "counted once" in standings.file_warnings[0]


def test_a_damaged_file_costs_only_what_follows_the_damage(saved, tmp_path):
    saved(pgn("A", "B") * 2, "\0\0", pgn("A", "B"))
    (tmp_path / "b.pgn.gz").write_bytes(gzip.compress(pgn("C", "B").encode() * 3)[:-8])
    (tmp_path / "c.zip").write_bytes(b"PK")
    standings = rated(tmp_path)
    assert points(standings) == {"A": 2, "B": 0, "C": 3}
    words = ["c.zip: not read", "a.pgn, line 13: this is binary", "b.pgn.gz: damaged gzip"]
    assert all(w in text for w, text in zip(words, standings.file_warnings, strict=True))


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.txt", "", "the name must end in"),
        ("a.pgn", pgn("A", "A") + pgn("A", "B", "*"), "found no finished game"),
        ("a.pgn", "".join(pgn("A", n) for n in range(9)), "the limit of 5 players"),
    ],
    ids=range(3),
)
def test_mistakes(saved, monkeypatch, name, content, words):
    monkeypatch.setattr(tally, "MAX_RATED", 5)
    with pytest.raises(InputError, match=words):
        rated(saved(content, name=name))


def test_a_missing_file_and_two_games_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"absent\.pgn: cannot be read"):
        rated(CASES / "latin-1.pgn", tmp_path / "absent.pgn")
    with pytest.raises(InputError, match="chess and shogi games cannot be rated together"):
        rated(CASES / "latin-1.pgn", CASES / "mate.kif")


def test_encoding_overrides_the_detected_one(saved):
    path = saved(pgn("Иван", "Пётр"), encoding="cp1251")
    assert points(rated(path, encoding="cp1251")) == {"Иван": 1, "Пётр": 0}
    standings = rated(CASES / "latin-1.pgn", encoding="utf-8")
    assert len(standings.rows) == 3 and "--encoding" in standings.file_warnings[0]


def test_aliases(saved):
    path = saved(pgn("a1", "B"), pgn("a2", "B"), pgn("a1", "a2"), pgn("B", "t-Hash=1"))
    aliases = ["a1=a2", "a2 = A", "t-Hash=1=t=1", "b=C"]
    standings = rated(path, aliases=aliases, anchors=[("a1", 0)])
    assert points(standings) == {"A": 2, "B": 1, "t=1": 0}
    assert (standings.fixed, standings.left_out) == ({"A": 0}, {"of an engine against itself": 1})
    assert standings.file_warnings == (
        "--alias: 'b' played none of these games; did you mean 'B'?",
    )
    for bad, words in (["a1"], "OLD=NEW"), (["a1=x", "a1=y"], "both"), (["a1=B", "B=a1"], "back"):
        with pytest.raises(InputError, match=words):
            rated(path, aliases=bad)


def test_names_that_look_alike_and_mixed_variants_are_pointed_out(saved):
    standings = rated(saved(pgn("Toga II", "togaII"), pgn("A", "togaII", Variant="Atomic")))
    assert "'Toga II' and 'togaII' are rated apart" in standings.file_warnings[0]
    assert "atomic and standard chess" in standings.file_warnings[1]


def test_min_games_hides_a_player_but_keeps_its_games(saved):
    path = saved(pgn("A", "B"), pgn("B", "A"), pgn("C", "A"))
    standings = rated(path, min_games=2)
    assert standings.rows == rated(path).rows[1:]
    assert "not listed, for too few games: 1 player." in unwrapped(printed(standings, los=True))
    assert "not listed" in render_report(standings)
    with pytest.raises(InputError, match="the most games of any is 3"):
        rated(path, min_games=4)


def test_since(saved):
    dates = {
        "2024.06.15": "kept",
        "2024-7-1": "kept",
        "2025.??.??": "kept",
        "2024.06.14": "earlier",
        "2023.??.??": "earlier",
        "2024.??.??": "undated",
        "????.??.??": "undated",
        "01.02.2025": "undated",
    }
    path = saved(*(pgn(kind, "B", Date=written) for written, kind in dates.items()))
    standings = rated(path, since=date(2024, 6, 15))
    assert (points(standings), [*standings.left_out.values()]) == ({"kept": 3, "B": 0}, [3, 2])
    kif = saved("開始日時：2024年6月15日(土)\n先手：A\n後手：B\n1 投了\n", name="a.kif")
    csa = saved("N+A\nN-B\n$START_TIME:2024/06/14 23:00:00\nPI\n+\n%TORYO\n", name="a.csa")
    assert rated(kif, csa, since=date(2024, 6, 15)).left_out == {"from before --since": 1}


def test_the_table_shows_forfeits_groups_and_games_left_out(saved, monkeypatch):
    on_time = pgn("A", "B", "0-1", Termination="time forfeit")
    path = saved(on_time, pgn("A", "C"), pgn("X", "Y"), pgn("X", "Y", "*"))
    monkeypatch.chdir(path.parent)
    standings = rated(Path())
    text = unwrapped(printed(standings))
    assert text.startswith(f"{path.parent.name}: 3 games")
    assert "Forfeits by A: time 1" in text and "Left out: 1 game (1 unfinished)." in text
    assert all(f" {row} " in text for row in ["1 B 1", "2 A 1", "3 C 1", "1 X 2", "2 Y 2"])


def log_of(folder, kind):
    """Rounds that the opening mostly decides, out of order, and one of them incomplete."""
    scores = {3: (1, 1), 0: (1, 1), 1: (0, 0), 2: (1, 0.5), 5: (1, 1), 6: (0, 0)}
    records = [session("ABC", kind), forfeit("C", "A", 0, kind=kind)]
    for number, (one, other) in scores.items():
        records += [
            game("A", "B", number, one, kind=kind),
            game("B", "A", number, other, kind=kind),
        ]
    return write_log(folder / "log", records)


@pytest.mark.parametrize(("kind", "format"), [("chess", "pgn"), ("shogi", "kif"), ("shogi", "csa")])
def test_status_the_log_and_its_export_give_the_same_table(tmp_path, kind, format):
    folder, export = log_of(tmp_path, kind), tmp_path / f"games.{format}"
    export_games(folder, format, export, io.BytesIO(), Filters())

    def table(standings):
        rows = standings.rows
        return {r.name: (round(r.elo, 6), round(r.error, 6), r.results, r.forfeits) for r in rows}

    assert table(rated(folder)) == table(rated(export)) == table(read_standings(folder))
    both = rated(tmp_path)
    assert (table(both), both.left_out) == (table(rated(folder)), {"already counted": 13})


def test_a_log_beside_files(saved, tmp_path):
    folder = log_of(tmp_path, "chess")
    write_log(folder / "old-20240101-000000", [session("AZ"), game("A", "Z", 0, 1)])
    standings = rated(saved(pgn("A", "D")), folder)
    assert (standings.games, standings.names) == (14, ("A", "B", "C", "D"))
    assert "before a --fresh" in standings.file_warnings[0]


@pytest.mark.parametrize("tags", [lambda n: {"Round": f"{n}.1"}, lambda n: {"FEN": f"start {n}"}])
def test_other_runners_rounds_narrow_the_intervals(saved, tags):
    def games(tags):
        return [pgn(*names, **tags(n)) for n in range(20) for names in ("AB", "BA")]

    single, paired = (rated(saved(*games(each))).rows[0].error for each in (lambda n: {}, tags))
    assert paired < single / 3


def run(*args):
    result = CliRunner().invoke(command, list(map(str, args)), catch_exceptions=False)
    return result.exit_code, result.stdout_bytes


def test_voided_games_are_neither_rated_nor_exported(tmp_path):
    folder = log_of(tmp_path, "chess")
    assert run("void", folder, "--engine", "C")[0] == 0
    standings = rated(folder)
    assert (standings.games, standings.left_out) == (12, {"voided": 1})
    assert run("export", folder, "--format", "jsonl")[1].count(b"\n") == 12


@pytest.mark.parametrize("name", ["status", "rate"])
def test_standings_as_csv_and_markdown(tmp_path, name):
    names = [*HOSTILE, "a|b_c *d*"]
    games = [game(one, other, 0, 1) for one, other in pairwise(names)]
    folder = write_log(tmp_path, [session(names), *games])
    engines = json.loads(run(name, folder, "--json")[1])["engines"]
    data = run(name, folder, "--format", "csv")[1].decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(data)))
    for column in ("elo", "elo_error", "games", "wins", "losses"):
        assert [json.loads(row[column] or "null") for row in rows] == [e[column] for e in engines]
    assert "'=1+1" in [row["name"] for row in rows] and len(data.splitlines()) == len(names) + 1
    text = run(name, folder, "--format", "Markdown")[1].decode()
    table = [line for line in text.splitlines() if line.startswith("|")]
    assert len(table) == len(names) + 2 and "<" not in text and r"| a\|b_c \*d\* |" in text
    assert len({line.replace(r"\|", "").count("|") for line in table}) == 1
    assert run(name, folder, "--format", "csv", "--json")[0] == 2


def test_rating_files_imports_nothing_that_only_logs_and_runs_need():
    """Start-up is a third of the time to rate 100,000 games."""
    argv = [sys.executable, "-X", "importtime", "-m", "tourney", "rate", CASES / "latin-1.pgn"]
    report = subprocess.run(argv, capture_output=True, check=True).stderr.decode()
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "numpy" in imported
    assert not imported & {"pydantic", "scipy", "chess", "rsshogi", "filelock"}


def test_other_files_in_a_folder_are_named(saved, tmp_path):
    saved(pgn("A", "B"))
    log_of(tmp_path, "chess")
    for name in ("a.pgn.bak", "old.txt", "README.md", "log/traffic.log"):
        saved(pgn("A", "B"), name=name)
    [warning] = rated(tmp_path).file_warnings
    assert "not read" in warning and warning.endswith(": a.pgn.bak and old.txt")


def test_a_title_is_no_game_but_bare_moves_are(saved):
    standings = rated(saved("Games of 2024\n=============\n\n", pgn("A", "B")))
    assert (standings.games, standings.left_out, standings.file_warnings) == (1, {}, ())
    assert rated(saved("1. e4 e5 1-0\n\n", pgn("A", "B"))).left_out == {"without both names": 1}


def test_one_name_in_two_encodings_or_two_forms_is_pointed_out(saved):
    path = saved(pgn("Bär", "Ba\u0308r"))
    assert "are rated apart" in rated(path).file_warnings[0]
    path.write_bytes(pgn("Bär", "B").encode("cp1252") + pgn("Bär", "B").encode())
    assert "some letters of BÃ¤r cannot be read" in rated(path).file_warnings[0]
