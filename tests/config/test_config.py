import codecs
import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import ROOT, gather
from tourney.config.loading import ConfigSource, load
from tourney.config.schema import MAX_ENGINES, SECTIONS, parse_duration
from tourney.engines.limits import Limits, TimeControl
from tourney.errors import InputError

ENGINES = """
[[engine]]
name = "水匠"
command = "builtin"
[[engine]]
name = "B"
command = "builtin"
"""
CLEAN = 'game = "shogi"\n[limits]\ndepth = 2\n' + ENGINES


@pytest.fixture
def path(tmp_path):
    return tmp_path / "t.toml"


def read(path, text, **overrides):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load(path, overrides)


def complaint(path, text):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(InputError) as caught:
        gather(path)
    return str(caught.value)


def test_defaults(path):
    config = read(path, CLEAN)
    assert config.log == path.parent / "logs" / "t"
    assert (config.ranking.method.name, config.ranking.goal.margin) == ("frontier", 10)
    assert read(path, CLEAN, sorter="pac").ranking.goal.margin == 0


def test_an_engines_limits_replace_the_shared_ones_but_for_the_margin(path):
    text = f'[limits]\ndepth = 2\ntime_margin = 3\n{ENGINES}limits = {{ tc = "40/60" }}'
    first, second = read(path, text).engines
    assert first.limits == Limits(depth=2, time_margin=3)
    assert second.limits == Limits(tc=TimeControl(60, moves=40), time_margin=3)


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n\r\n").encode(),
        CLEAN.replace("\n", "\r").encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.replace("shogi", "Shogi").replace("[limits]", "[Limits]").replace("name", "Name"),
    ],
    ids=["bom", "crlf", "utf-16", "utf-16 with no mark", "case"],
)
def test_a_config_as_people_save_it(path, saved):
    assert read(path, saved) == read(path, CLEAN)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CLEAN.encode("cp932"), "line 6: this is not UTF-8"),
        (CLEAN + 'cwd = "C:\\Users\\me"', "'single quotes'"),
        (CLEAN + 'cwd = "C:\\tools\\new"', "'single quotes'"),
        (CLEAN + "cwd = “x”", "curly quote"),
        (CLEAN.replace("depth = 2", "tc = 10+0.1"), 'text goes in "quotes"'),
        ('[engine]\ncommand = "builtin"', "double brackets"),
        (CLEAN + "opitons = {}", "engine 'B', opitons: unknown key; did you mean 'options'?"),
        ("margin = 5\n" + CLEAN, "it belongs in [ranking]"),
        (CLEAN + "[ranking]\nsorter = 'frontir'", "did you mean 'frontier'?"),
        (CLEAN + "[ranking]\ndelta = nan", "ranking.delta"),
        (CLEAN + "[ranking]\nmax_time = 'soon'", "not a duration"),
        (CLEAN + "[ranking]\nsorter = 'pac'\nmargin = 10", "knows no margin"),
        (CLEAN + "[ranking]\nelo0 = 0", 'elo0: only for sorter = "sprt"'),
        (CLEAN + "[ranking]\nsorter = 'sprt'", "needs elo0 and elo1"),
        (CLEAN + "[ranking]\nrounds = 5", "rounds does not apply"),
        (CLEAN + "[ratings]\nanchor = 'b'", "did you mean 'B'?"),
        ("chess960 = true\n" + CLEAN, 'chess960: only for game = "chess"'),
        (CLEAN + "[adjudication]\nsyzygy = '.'", 'syzygy: only for game = "chess"'),
        ("impasse = 'try'\n[limits]\ndepth = 1" + ENGINES, 'impasse: only for game = "shogi"'),
        ("[limits]\nbyoyomi = 1" + ENGINES, 'byoyomi: only for game = "shogi"'),
        (ENGINES, "set at least one of"),
        (CLEAN + "ponder = true", "needs a clock"),
        (CLEAN + 'options = { Hash = "1\\nquit" }', "line break"),
        (CLEAN.replace('"B"', '"水匠"'), "2 engines have the name"),
        ("", "at least two [[engine]]"),
        (CLEAN.replace('"builtin"', '"biultin"'), "did you mean 'builtin'?"),
        (CLEAN + "[openings]\nfile = 'none.sfen'", "none.sfen"),
        (CLEAN + "[[engine]]\ncommand = 'x'\n" * MAX_ENGINES, f"the limit is {MAX_ENGINES}"),
        (CLEAN + "#" * (5 << 20), "larger than the limit"),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "",
)
def test_a_mistake_is_named(path, text, expected):
    assert expected in complaint(path, text)


def test_all_mistakes_are_reported_at_once(path):
    (path.parent / "book.sfen").write_text("startpos moves 7g7f\nstartpos moves 7g7e\n")
    text = "concurency = 2\n" + CLEAN.replace("2", "-2") + "[[engine]]\ncommand = 'nowhere'\n"
    said = complaint(path, text + "[openings]\nfile = 'book.sfen'")
    assert len(said.splitlines()) == 4
    for part in ("'concurrency'?", "limits.depth", "no program 'nowhere'", "line 2"):
        assert part in said


def test_a_windows_path_with_spaces_works(path):
    program = path.parent / "My Engines" / "e.exe"
    program.parent.mkdir()
    program.touch(0o755)
    read(path, CLEAN + "[[engine]]\ncommand = 'My Engines\\e.exe'")
    assert gather(path)[0].engines[-1].name == "e"


@pytest.mark.parametrize(("text", "seconds"), [("8h", 28800), ("1 H 30 min", 5400), (90, 90)])
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("example", [ROOT / "engines.toml", *sorted(ROOT.glob("examples/*.toml"))])
def test_the_shipped_configs_load(example):
    needs_networks = example.stem in ("lc0", "dlshogi")
    config, problems = ConfigSource(example).load(growing=needs_networks)
    assert not problems
    assert needs_networks or len(config.engines) >= 2


KEYS = sorted({key for model in SECTIONS.values() for key in model.model_fields})
VALUES = ["1", "-1", "0.5", "inf", "true", "'x'", "''", "[]", "[1]", "{}", "{a=[]}", "1979-05-27"]
LINES = st.builds("{} = {}".format, st.sampled_from(KEYS), st.sampled_from(VALUES)) | st.builds(
    str.format, st.sampled_from(["[{}]", "[[{}]]", "[engine.{}]"]), st.sampled_from(KEYS)
)


@pytest.mark.slow
@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(LINES, max_size=4), st.lists(LINES, max_size=4))
def test_any_config_loads_or_is_refused_in_words(tmp_path_factory, before, after):
    path = tmp_path_factory.getbasetemp() / "fuzz.toml"
    with contextlib.suppress(InputError):
        config = read(path, "\n".join([*before, "[limits]\ndepth = 1", ENGINES, *after]))
        assert all(engine.name and str(engine.limits) for engine in config.engines)
