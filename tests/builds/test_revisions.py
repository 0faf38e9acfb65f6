"""Families of revisions, from the config to the log."""

import pytest

from tests.helpers import Heard, admitted, journal_of, logged, write_config
from tests.repositories import needs_git
from tourney.errors import OtherTerms
from tourney.runner.run import run_ranking
from tourney.runner.setup import RunOptions
from tourney.tools.verify import verify

pytestmark = needs_git


def run(config, games):
    heard = Heard()
    result = run_ranking(config, RunOptions({"max_games": games, "concurrency": 1}), heard)
    assert not result.fault
    return "\n".join(heard.said)


@pytest.mark.slow
def test_a_log_names_its_commits_and_outlives_the_cache_but_never_mixes_two(repo, tmp_path):
    old = repo.commit("Begin\n\nBench: 1000", tag="v1", args=["--resign", 0.3])
    new = repo.commit("Resign less", args=["--resign", 0.1])
    repo.write("main.py", "unsaved work")
    config = write_config(tmp_path, [repo.section("main", "v1")])
    said = run(config, 2)
    assert "'main' and 'v1' have the same bench count, 1,000" in said
    assert "uncommitted changes to 'main.py' are left out" in said
    assert "1,000 nodes at 5,000 a second" in said
    engines = logged(config, "session")[0]["engines"]
    assert [(name, each["build"]["commit"]) for name, each in engines.items()] == [
        ("main", new),
        ("v1", old),
    ]
    assert [each["build"]["depth"] for each in engines.values()] == [2, 1]

    (tmp_path / "cache").rename(tmp_path / "lost")
    run(config, 4)
    assert len(logged(config)) == len(repo.builds) == 4
    assert verify(journal_of(config).parent).problems == ()

    repo.commit("Move on")
    with pytest.raises(OtherTerms, match=f"'main': it was commit {new[:7]}, and is now"):
        admitted(config)
    assert len(repo.builds) == 4
