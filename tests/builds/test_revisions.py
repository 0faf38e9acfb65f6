"""Families of revisions, from the config to the log."""

import contextlib
import html
import re
import tomllib

import pytest

from tests.helpers import Heard, admitted, journal_of, logged, wait_for, write_config
from tests.repositories import needs_git
from tests.runner.test_follow import in_background
from tourney.admission import examiner
from tourney.config.loading import ConfigSource, load
from tourney.errors import InputError, OtherTerms
from tourney.runner import follow
from tourney.runner.pool import Pool
from tourney.runner.run import run_ranking
from tourney.runner.setup import RunOptions
from tourney.tools.estimate import estimate
from tourney.tools.verify import verify
from tourney.views.report import families, render_report

pytestmark = needs_git


def run(config, games):
    heard = Heard()
    result = run_ranking(config, RunOptions({"max_games": games, "concurrency": 1}), heard)
    assert not result.fault
    return result.standings, "\n".join(heard.said)


def test_each_revision_is_an_engine_and_no_commit_of_a_range_is_there_twice(repo, tmp_path):
    hashes = [repo.commit(tag, tag=tag) for tag in "abcd"]

    def names(*revisions, **keys):
        config = load(write_config(tmp_path, [repo.section(*revisions, **keys)]))
        return [spec.name for spec in config.engines]

    assert names("main", "a..", "a..c", "a") == ["main", hashes[1][:7], hashes[2][:7], "a"]
    swept = names("a", name="{revision} {commit} {Hash}", sweep={"Hash": [1, 2]})
    assert swept == [f"a {hashes[0][:7]} {size}" for size in (1, 2)]
    assert not repo.builds


def test_mistakes_in_a_family_of_revisions(repo, tmp_path):
    repo.commit("Begin", tag="v1")
    repo.commit("Go on")
    mistakes = {
        "revisions: no revision 'v2'": {"revisions": ["v2"]},
        "'main..v1' has no commit": {"revisions": ["main..v1"]},
        "should be a range such as": {"revisions": ["v1...main"]},
        "revisions: name the commits": {"revisions": []},
        "repository: .*git says: ": {"repository": "nowhere"},
        "clone it first": {"repository": "https://example.org/engine.git"},
        "command: missing": {"command": None},
        "build: missing": {"build": None},
        "put {revision} in the name": {"name": "same"},
    }
    for message, keys in mistakes.items():
        section = {k: v for k, v in (repo.section("v1", "main") | keys).items() if v is not None}
        with pytest.raises(InputError, match=message):
            load(write_config(tmp_path, [section]))


@pytest.mark.slow
def test_a_log_names_its_commits_and_outlives_the_cache_but_never_mixes_two(repo, tmp_path):
    old = repo.commit("<b>Begin\n\nBench: 1000", tag="1.9", args=["--resign", 0.3])
    new = repo.commit("Resign less", args=["--resign", 0.1])
    repo.git("branch", "1.10")
    repo.write("main.py", "unsaved work")
    section = repo.section("1.10", "1.9")
    section["build"] += " TOKEN=hunter22"
    config = write_config(tmp_path, [section])
    standings, said = run(config, 2)
    assert "'1.10' and '1.9' have the same bench count, 1,000" in said
    assert "uncommitted changes to 'main.py' are left out" in said
    assert "1,000 nodes at 5,000 a second" in said
    engines = logged(config, "session")[0]["engines"]
    assert {name: e["build"]["commit"] for name, e in engines.items()} == {"1.10": new, "1.9": old}
    (family,) = families.plotted(standings)
    assert [label for _, label in sorted(family.x_ticks)] == ["1.9", "1.10"]
    page = render_report(standings)
    assert "&lt;b&gt;Begin" in page
    assert "hunter22" not in page + journal_of(config).read_text(encoding="utf-8")
    repeated = tomllib.loads(html.unescape(re.search(r'(?s)id="config".*?>(.*?)</pre>', page)[1]))
    again, problems = ConfigSource(config, repeated).load()
    assert ([spec.source.commit.hash for spec in again.engines], problems) == ([new, old], [])

    (tmp_path / "cache").rename(tmp_path / "lost")
    run(config, 4)
    assert len(logged(config)) == len(repo.builds) == 4
    assert verify(journal_of(config).parent).problems == ()

    repo.commit("Move on")
    repo.git("branch", "--force", "1.10")
    repo.git("tag", "--force", "1.9")
    with pytest.raises(OtherTerms, match=f"'1.10': it was commit {new[:7]}, and is now"):
        admitted(config)
    assert len(repo.builds) == 4


@pytest.mark.slow
def test_a_rebuild_that_searches_otherwise_is_another_engine(repo, tmp_path, monkeypatch):
    seed = "settings['args'] = ['--resign', 0.3, '--seed', os.environ.get('SEED', '')]"
    repo.commit("Begin", in_build=seed)
    config = write_config(tmp_path, [repo.section("main", "HEAD")])
    run(config, 2)
    (tmp_path / "cache").rename(tmp_path / "lost")
    monkeypatch.setenv("SEED", "other")
    with pytest.raises(OtherTerms, match="give other results"):
        admitted(config)


def test_every_bad_commit_is_refused_at_once(repo, tmp_path):
    repo.commit("Begin\n\nBench: 999", tag="miscounted")
    repo.commit("Break it", in_build="sys.exit('no semicolon')")
    broken = repo.section("main", sweep={"Hash": [1, 2]})
    with pytest.raises(InputError) as caught:
        admitted(write_config(tmp_path, [repo.section("miscounted"), broken]))
    assert "'miscounted' has `Bench: 999`" in str(caught.value)
    assert str(caught.value).count("no semicolon") == 1
    assert len(repo.builds) == 2


@pytest.mark.slow
def test_one_commit_is_not_taken_to_load_what_another_does(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(examiner, "LARGE_FIELD", 0)
    monkeypatch.setattr(examiner, "FULL_CHECKS", 1)
    repo.commit("Begin", tag="v1")
    repo.commit("Break its start\n\nBench: 999", args=["--fault", "no-network"])
    with pytest.raises(InputError, match="'main' does not start"):
        admitted(write_config(tmp_path, [repo.section("v1", "main", force=True)]))


@pytest.mark.slow
def test_only_a_commit_inside_a_range_is_stepped_over_for_not_building(repo, tmp_path):
    repo.commit("Begin", tag="v1")
    broken = repo.commit("Break it", tag="v2", in_build="sys.exit('no semicolon')")[:7]
    last = repo.commit("Mend it")[:7]
    whole = repo.section("v1", "v1..main")
    field = admitted(write_config(tmp_path, [whole]))
    assert (field.names, field.absent) == (["v1", last], {})
    assert f"commits that do not build are not ranked: '{broken}'" in field.warnings
    for section, keys in (
        (repo.section("v1", "main", "v1..v2"), {}),
        (whole, {"ratings": {"anchor": broken}}),
    ):
        with pytest.raises(InputError, match="no semicolon"):
            admitted(write_config(tmp_path, [section], **keys))


def test_an_estimate_builds_one_commit(repo, tmp_path):
    for tag in "abc":
        repo.commit(tag, tag=tag)
    config = write_config(tmp_path, [repo.section(*"abc")], limits={"byoyomi": 1})
    assert estimate(config, {}).games_per_hour
    assert len(repo.builds) == 1


@pytest.mark.slow
def test_new_commits_join_and_are_built_between_games_on_a_clock(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(follow, "POLL_SECONDS", 0.05)
    builds_in_pauses, paused = [], Pool.paused

    @contextlib.asynccontextmanager
    async def noting(pool):
        async with paused(pool):
            before = len(repo.builds)
            yield
            builds_in_pauses.append(len(repo.builds) - before)

    def field():
        return list(logged(config, "session")[-1]["engines"])

    monkeypatch.setattr(Pool, "paused", noting)
    quick = ["--resign", 0.5]
    first = repo.commit("Begin", args=quick)
    repo.git("branch", "dev")
    engines = [repo.section("dev", first, f"{first}..main", name="{revision}")]
    ranking = {"sorter": "round-robin", "rounds": 1}
    config = write_config(tmp_path, engines, limits={"byoyomi": 1}, ranking=ranking, concurrency=1)
    with in_background(config, follow=True) as running:
        wait_for(lambda: running.done() or logged(config))
        repo.git("switch", "--detach")
        repo.commit("Break it", in_build="sys.exit(1)")
        last = repo.commit("Mend it", args=quick)
        tip = repo.commit("Break it again", in_build="sys.exit(1)")
        repo.git("push", ".", "HEAD:main", "HEAD~:dev")
        wait_for(lambda: running.done() or field() == ["dev@2", first])
    assert logged(config, "session")[-1]["engines"]["dev@2"]["build"]["commit"] == last
    assert sum(builds_in_pauses) == 3 == len(repo.builds) - 1
    assert list(logged(config, "absent")[-1]["engines"]) == [tip[:7]]
