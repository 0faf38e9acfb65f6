"""`tourney bisect`, on a repository of mock engines."""

import json
from types import SimpleNamespace

import pytest

from tests.helpers import tourney
from tests.repositories import BUILD, PROGRAM, Repo, needs_git
from tourney.builds import build
from tourney.builds.repository import Repository
from tourney.errors import InputError
from tourney.log.reading import read_log
from tourney.runner.pool import Pool
from tourney.tools.bisection import commits_between

pytestmark = needs_git
STRONG, WEAK = (["--only", "usi", "--resign-at", moves] for moves in (6, 3))
FLAGS = "--build", BUILD, "--program", PROGRAM, "--concurrency", 1


def bisect(repo, *args, expect, limit=("--depth", 1)):
    done = tourney("bisect", *args, *FLAGS, *limit, "--json", cwd=repo.folder, expect=expect)
    return SimpleNamespace(said=done.stderr, **json.loads(done.stdout or "{}"))


def logs(repo):
    return sorted((repo.folder / "logs").iterdir())


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    """a - b - merge - d on main, with `side` merged in from a, and `apart` from b."""
    made = Repo(tmp_path_factory.mktemp("graph") / "repo")
    made.commit("a", tag="a")
    made.git("checkout", "-b", "side")
    made.commit("side")
    made.git("checkout", "main")
    made.commit("b", tag="b")
    made.git("checkout", "-b", "apart")
    made.commit("apart")
    made.git("checkout", "main")
    made.git("merge", "--no-ff", "side", "--message", "merge")
    made.commit("d")
    made.git("checkout", "--orphan", "orphan")
    made.commit("orphan")
    return Repository.at(made.folder)


def test_it_follows_first_parents(graph):
    assert [c.subject for c in commits_between(graph, "a", "main")] == ["a", "b", "merge", "d"]
    assert [c.subject for c in commits_between(graph, "a", "b")] == ["a", "b"]


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("main", "a", "the older one comes first: tourney bisect a main"),
        ("main", "main~0", "are the same commit"),
        ("side", "main", "not among the first parents of 'main'.*: tourney bisect {a} main"),
        ("apart", "main", "not among the first parents of 'main'.*: tourney bisect {b} main"),
        ("orphan", "main", "descends from none"),
        ("--all", "main", "no revision '--all'"),
    ],
)
def test_ends_that_give_no_history_are_explained(graph, good, bad, message):
    shorts = {name: graph.resolve(name).short for name in "ab"}
    with pytest.raises(InputError, match=message.format(**shorts)):
        commits_between(graph, good, bad)


@pytest.mark.parametrize("setting", ["swap = false", "repeat = true"])
def test_openings_that_would_mislead_are_refused_before_any_build(repo, setting):
    for subject in "ab":
        repo.commit(subject)
    repo.write("c.toml", f"[openings]\n{setting}\n")
    assert "a bisection needs" in bisect(repo, "main~", "main", "--config", "c.toml", expect=2).said
    assert not repo.builds


@pytest.mark.slow
def test_it_is_continued_on_a_clock_to_the_commit_although_the_branch_moves(repo, monkeypatch):
    repo.commit("good", tag="v1", args=STRONG)
    repo.commit("harmless", args=STRONG)
    culprit = repo.commit("[red]Resign</b> sooner", args=WEAK)
    bad = repo.commit("bad", args=WEAK)
    pools, start, make = [], Pool.used_by, build._Builder._make
    monkeypatch.setattr(Pool, "used_by", lambda pool, user: pools.append(pool) or start(pool, user))

    def make_alone(builder):
        assert not pools or pools[-1].is_paused
        return make(builder)

    monkeypatch.setattr(build._Builder, "_make", make_alone)
    clock = "--byoyomi", 0.2
    first = bisect(repo, "v1", "main", "--max-games", 9, limit=clock, expect=3)
    assert (first.state, first.commit, first.games) == ("budget", None, 9)
    assert culprit in first.suspects

    repo.commit("later", in_build="sys.exit('never built')")
    second = bisect(repo, "v1", "main", limit=clock, expect=0)
    assert "main has moved on" in second.said
    assert "continuing from game 9" in second.said
    assert (second.commit, second.suspects, second.bad) == (culprit, [culprit], bad)
    assert second.drop["elo_at_most"] < 0
    assert len(repo.builds) == 4
    (log,) = logs(repo)
    assert "Verified" in tourney("verify", log).stdout
    assert "Found:" in (log / "report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_commits_that_cannot_play_are_stepped_over_once_and_named(repo):
    repo.commit("good", tag="v1", args=STRONG)
    unbuilt = repo.commit("does not build", in_build="sys.exit('no such header')")
    unfit = repo.commit(
        "fails its check", args=[*WEAK, "--fault", "crash", "--in-probe", "--at", 1]
    )
    bad = repo.commit("bad", args=WEAK)
    result = bisect(repo, "v1", "main", expect=3)
    assert (result.verdict, result.commit) == ("range", None)
    assert result.suspects == [unbuilt, unfit, bad]
    assert "no such header" in result.said
    assert len(read_log(*logs(repo)).bisection.stepped_over) == 2

    builds, again = repo.builds, bisect(repo, "v1", "main", expect=3)
    assert (again.games, again.suspects, repo.builds) == (result.games, result.suspects, builds)
    other = bisect(repo, "v1", "main~", "--log", *logs(repo), expect=2)
    assert "holds the bisection from" in other.said


@pytest.mark.slow
def test_a_stronger_bad_ends_the_run(repo):
    repo.commit("good", args=WEAK)
    repo.commit("bad", args=STRONG)
    result = bisect(repo, "main~", "main", expect=3)
    assert (result.state, result.verdict, result.suspects) == ("certified", "no_loss", [])
    assert result.games < 40
    assert not repo.git("status", "--porcelain")
