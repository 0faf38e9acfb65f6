"""Files that change an engine although the config does not name them."""

import pytest

import tourney
from tests.helpers import checked, mock, mock_spec, rewrite, write_config
from tourney.config.loading import load
from tourney.engines import side_files
from tourney.errors import InputError
from tourney.games.rules import Rules
from tourney.tools.verify import verify


@pytest.fixture
def home(tmp_path):
    (tmp_path / "a" / "eval").mkdir(parents=True)
    (tmp_path / "a" / "engine_options.txt").write_bytes(b"Threads 1\nFV_SCALE 16\n")
    (tmp_path / "a" / "eval" / "nn.bin").write_bytes(b"one")
    return tmp_path / "a"


def config_of(home, **keys):
    engines = [mock("a", "--resign-at", 2, cwd="a", **keys), mock("b")]
    return write_config(home.parent, engines, concurrency=1)


@pytest.mark.parametrize(
    ("name", "content", "changes"),
    [
        ("engine_options.txt", b"Threads 1\nFV_SCALE 24\n", ["engine_options.txt has changed"]),
        ("engine_options.txt", b"\xef\xbb\xbfFV_SCALE=16\r\n\r\nThreads = 1", []),
        ("eval/eval_options.txt", b"FV_SCALE 24", ["eval/eval_options.txt has appeared"]),
        ("eval/nn.bin", b"other", ["eval/nn.bin has changed"]),
        ("eval/checkpoint-2.bin", b"other", []),
    ],
    ids=range(5),
)
def test_what_counts_as_a_change(home, name, content, changes):
    spec = load(config_of(home)).engines[0]
    before = side_files.digests(spec)
    (home / name).write_bytes(content)
    found = side_files.changes(before, side_files.digests(spec))
    assert [text.removeprefix("its ") for text in found] == changes


def test_the_eval_folder_is_the_one_that_the_engine_will_read(home):
    (home / "eval").rename(home / "nets")
    assert "eval/nn.bin" in side_files.digests(
        load(config_of(home, options={"EvalDir": "nets"})).engines[0]
    )
    (home / "engine_options.txt").write_bytes(b"option name EvalDir type string default nets")
    assert "eval/nn.bin" in side_files.digests(load(config_of(home)).engines[0])


def test_the_check_says_that_the_file_overrides_the_config(home):
    offered = "--option=Threads type spin default 4 min 1 max 9"
    result = checked(
        mock_spec("a", offered, cwd=str(home), options={"Threads": "2"}), Rules("shogi")
    )
    assert result.threads == 1
    (objection,) = result.objections
    assert objection == "takes Threads = 1 from its engine_options.txt, not the config's 2"


@pytest.mark.slow
def test_an_old_log_continues_and_is_covered_from_then_on(home):
    config, folder = config_of(home), home.parent / "logs" / "t"
    tourney.run(config, max_games=2)

    def as_released(records):
        del records[0]["format"]
        for engine in records[0]["engines"].values():
            del engine["files"], engine["amounts"]

    rewrite(folder, as_released)
    assert tourney.run(config, max_games=4).games == 4
    assert verify(folder).problems == ()
    (home / "eval" / "nn.bin").write_bytes(b"other")
    with pytest.raises(InputError, match=r"'a': eval/nn\.bin has changed"):
        tourney.run(config, max_games=6)
