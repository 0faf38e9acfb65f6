import pytest

from tests.repositories import needs_git
from tourney.builds.convention import conventional_recipe
from tourney.builds.repository import Repository
from tourney.engines.spec import Commit, Recipe
from tourney.errors import InputError

pytestmark = needs_git


def test_a_name_is_data(repo, tmp_path):
    first = repo.commit("Begin \x1b[2J日本\n\nBench: 77")
    repo.git("tag", "--annotate", "--message", "A release\n\nBench: 1", "v1")
    for name in ("fix;x", "--output=x", "$(x)"):
        repo.git("update-ref", f"refs/heads/{name}", first)
    repo.commit("Go on")
    found = Repository.at(repo.folder)
    for name in ("v1", "fix;x", "--output=x", "$(x)", "main~1", first[:8]):
        assert found.resolve(name) == Commit(first, "Begin  [2J日本", 77)
    for name in ("--all", "main\nv1", "", "main:make.py", "@{upstream}", "main v1", "^main"):
        assert found.find(name) is None
    with pytest.raises(InputError, match="did you mean 'main'"):
        found.resolve("mian")


def test_a_name_with_two_meanings_is_refused(repo, monkeypatch):
    tagged = repo.commit("Begin", tag="dev")
    branch = repo.commit("Go on")
    repo.git("branch", "dev")
    found = Repository.at(repo.folder)
    with pytest.raises(InputError, match="both a tag and a branch; write 'tags/dev' or 'heads/"):
        found.resolve("dev")
    assert [found.resolve(name).hash for name in ("tags/dev", "heads/dev")] == [tagged, branch]

    monkeypatch.chdir(repo.folder)
    repo.write("main", "")
    with pytest.raises(InputError, match="both a file and a revision"):
        found.revision_or_file("main")
    assert found.revision_or_file("./main") is None
    assert found.revision_or_file("main~0").hash == branch


def test_a_range_follows_first_parents(repo):
    repo.commit("Begin", tag="v1")
    repo.git("switch", "--create", "side")
    repo.commit("Aside")
    repo.git("switch", "main")
    repo.commit("Go on")
    repo.git("merge", "--no-ff", "--message", "Merge", "side")
    found = Repository.at(repo.folder)
    old, new = found.resolve("v1"), found.resolve("main")
    assert [commit.subject for commit in found.first_parents(old, new)] == ["Go on", "Merge"]
    assert found.is_ancestor(old, new) and not found.is_ancestor(new, old)


def test_uncommitted_changes_are_those_to_tracked_files(repo):
    repo.commit("Begin")
    repo.write("logs/journal.jsonl", "")
    found = Repository.at(repo.folder / "logs")
    assert found.uncommitted() == []
    repo.write("main.py", "changed")
    repo.write("new file.c", "")
    repo.git("add", "new file.c")
    assert found.uncommitted() == ["main.py", "new file.c"]


def test_the_convention_is_found_in_each_commit(repo):
    def recipe(path, text):
        repo.write(path, text)
        return conventional_recipe(repo.folder, Commit(repo.commit(path), "", None))

    assert recipe("Makefile", "all:\n\tcc main.c") is None
    assert recipe("lib/makefile", "EXE ?= x").program == "lib/built-engine"
    in_src = Recipe("make -j -C src EXE=built-engine", "src/built-engine")
    assert recipe("src/Makefile", "all:\n\tcc -o $(EXE) main.c") == in_src
    assert recipe("Makefile", "EXE = x") == Recipe("make -j EXE=built-engine", "built-engine")
