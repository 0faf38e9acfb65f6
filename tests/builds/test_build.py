import asyncio
import contextlib
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from tests.helpers import ONE_PLY, Background, needs, wait_for
from tests.repositories import BUILD, PROGRAM, Repo, needs_git
from tourney import system
from tourney.builds import bench, steps
from tourney.builds.build import build
from tourney.builds.cache import Cache
from tourney.builds.counts import Bench
from tourney.builds.repository import Repository
from tourney.engines import locate
from tourney.engines.spec import EngineSpec, Recipe, Source
from tourney.errors import BuildError, InputError

pytestmark = needs_git
RECIPE = Recipe(BUILD, PROGRAM)
# As `make -j` does, it leaves the work to a child.
SLOW_CHILD = (
    "import subprocess; subprocess.run([sys.executable, '-S', '-c', "
    "'import os, time; print(os.getpid(), file=open(%r, \"a\"), flush=True); time.sleep(200)' "
    "% settings['tally']])"
)


def spec_of(folder, /, revision="HEAD", recipe=RECIPE, **more):
    repository = Repository.at(folder)
    source = Source(str(repository.folder), ".", repository.resolve(revision), recipe)
    return EngineSpec(revision, "", ONE_PLY, source=source, **more)


def built(folder, /, *args, **more):
    return system.run(build(spec_of(folder, *args, **more), lambda _: None))


def read(result, name):
    return Path(result.spec.folder, name).read_text(encoding="utf-8")


def is_alive(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def test_the_users_repository_is_left_as_it_was(repo, monkeypatch):
    asks_git = "os.system('git describe --tags --dirty > version.txt && git add --all')"
    repo.commit("Begin\n\nBench: 1000", tag="v1", in_build=asks_git)
    repo.commit("Go on")
    repo.write("main.py", "staged")
    repo.git("add", "main.py")
    repo.write("make.py", "unsaved")
    repo.write("hooks/post-checkout", f"#!/bin/sh\necho ran > '{repo.folder}/hook'")
    (repo.folder / "hooks/post-checkout").chmod(0o755)
    repo.write("user.config", f"[core]\nhooksPath = {repo.folder.as_posix()}/hooks")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(repo.folder / "user.config"))
    for name, path in {"DIR": ".git", "INDEX_FILE": ".git/index", "WORK_TREE": "."}.items():
        monkeypatch.setenv(f"GIT_{name}", str(repo.folder / path))

    def state():
        files = {path: path.is_file() and path.read_bytes() for path in repo.folder.rglob("*")}
        return files, (repo.folder / ".git/index").stat().st_mtime_ns

    before = state()
    result = built(repo.folder / "hooks", "v1")
    assert Repository.at(repo.folder).uncommitted() == ["main.py", "make.py"]
    assert state() == before
    assert read(result, "version.txt").strip() == "v1"
    assert (result.bench, result.objection) == (Bench(1000, 5000), None)


@pytest.mark.parametrize("kind", ["worktree", "bare", "shallow", "partial"])
def test_any_kind_of_repository_builds(repo, tmp_path, kind):
    repo.commit("Begin", nodes=1)
    repo.commit("Go on", nodes=2, in_build="assert not os.system('git log')")
    repo.git("config", "uploadpack.allowFilter", "true")
    other, url = tmp_path / "other place", repo.folder.as_uri()
    commands = {
        "worktree": ("worktree", "add", "--detach"),
        "bare": ("clone", "--bare", url),
        "shallow": ("clone", "--depth=1", url),
        "partial": ("clone", "--filter=blob:none", "--no-checkout", url),
    }
    repo.git(*commands[kind], other)
    assert built(other).bench.nodes == 2


@pytest.mark.slow
def test_submodules_are_taken_from_the_repository_and_else_fetched(repo, tmp_path):
    inner, library = Repo(tmp_path / "inner"), Repo(tmp_path / "library")
    inner.write("net.txt", "weights")
    inner.commit("Begin")
    library.git("submodule", "add", "../inner", "nets")
    library.commit("Begin")
    repo.git("submodule", "add", "../library", "third party/library")
    repo.git("submodule", "update", "--init", "--recursive")
    repo.commit("Begin", tag="v1")
    (tmp_path / "clones").mkdir()
    repo.git("clone", repo.folder, tmp_path / "clones/plain")
    net = "third party/library/nets/net.txt"
    assert read(built(tmp_path / "clones/plain"), net) == "weights"

    repo.git("rm", "third party/library")
    repo.commit("Do without it")
    for each in (inner, library):
        each.folder.rename(each.folder.with_suffix(".gone"))
    assert read(built(repo.folder, "v1", Recipe(f"{BUILD} again", PROGRAM)), net) == "weights"
    with pytest.raises(BuildError, match="fetching the submodule 'third party/library'"):
        built(tmp_path / "clones/plain", "v1", Recipe(f"{BUILD} once more", PROGRAM))


@needs("make", "sh")
def test_openbenchs_convention_needs_no_recipe(repo):
    repo.write("src/engine.sh", "#!/bin/sh\necho $(cat net.txt) nodes 5 nps")
    repo.write("src/net.txt", "77")
    repo.write("src/Makefile", "EXE = x\nall:\n\tcp engine.sh $(EXE)\n\tchmod +x $(EXE)\n")
    repo.commit("Begin\n\nBench: 77")
    assert built(repo.folder, recipe=None).bench == Bench(77, 5)


def test_a_commit_is_built_once_even_by_two_runs_and_again_if_it_is_damaged(repo):
    repo.commit("Begin")
    spec, paused = spec_of(repo.folder), []

    def quiet():
        paused.append(True)
        return contextlib.nullcontext()

    async def twice():
        return await asyncio.gather(*(build(spec, lambda _: None, quiet) for _ in range(2)))

    one, other = system.run(twice())
    assert one == other
    paused.clear()
    assert system.run(twice())[0] == one
    assert (len(repo.builds), paused) == (1, [])
    Path(locate.argv(one.spec)[0]).write_bytes(b"")
    assert built(repo.folder).time > one.time


def test_a_failed_build_shows_its_end_and_is_not_taken_for_a_good_one(repo):
    repo.commit("Begin")
    noise = f'"{sys.executable}" -S -c "print(*range(99), chr(27), sep=chr(10))"'
    for _ in range(2):
        with pytest.raises(BuildError, match=r"(?s)status 3\n.* 97\n    98\n") as caught:
            built(repo.folder, recipe=Recipe(f"{BUILD} && {noise} && exit 3", PROGRAM))
    assert "\x1b" not in str(caught.value)
    output = Path(str(caught.value).rpartition("Its whole output is in ")[2])
    assert output.read_bytes().split()[:99] == [b"%d" % n for n in range(99)]
    assert len(repo.builds) == 2


def test_the_program_must_come_from_the_commit(repo):
    repo.write("nets/a.txt", "")
    repo.commit("Begin")
    repo.write("big.nnue", "")
    with pytest.raises(BuildError, match=f"no program 'engine'. It has '{PROGRAM}'"):
        built(repo.folder, recipe=Recipe(BUILD, "engine"))
    with pytest.raises(BuildError, match="is not in its copy"):
        built(repo.folder, recipe=Recipe(BUILD, sys.executable))
    assert built(repo.folder, recipe=Recipe(BUILD, sys.executable), args=("bin/engine.py",)).bench
    options = {"Own": "nets/a.txt", "Other": "big.nnue", "Word": "nets"}
    spec = built(repo.folder, folder=str(repo.folder), options=options).spec
    beside = (repo.folder / "big.nnue").as_posix()
    assert (spec.cwd, spec.options) == ("bin", options | {"Own": "../nets/a.txt", "Other": beside})
    assert len(repo.builds) == 1


@pytest.mark.parametrize(
    ("in_bench", "objection"),
    [
        ("", "its build counts 1000"),
        ("sys.exit()", "its bench prints no count"),
        ("sys.exit('no network')", "its bench ended with status 1\n    no network"),
        ("import time; time.sleep(200)", "its bench did nothing for"),
        ("while True: pass", "its bench did n"),
        ("while True: print('?' * 99999)", "its bench "),
    ],
)
def test_a_bench_must_count_what_the_message_states(repo, monkeypatch, in_bench, objection):
    if "while" in in_bench or "sleep" in in_bench:
        monkeypatch.setattr(bench, "IDLE_SECONDS", 0.2)
    if "while" in in_bench:
        monkeypatch.setattr(bench, "BENCH_SECONDS", 0.1)
    repo.commit("Begin\n\nBench: 999", in_bench=in_bench)
    assert f"but {objection}" in built(repo.folder).objection


def test_a_bench_has_the_engines_environment_and_device_but_not_its_arguments(repo):
    repo.commit(
        "Begin", in_bench="import os; settings['nodes'] = os.environ['GPU'] * len(sys.argv)"
    )
    spec = spec_of(repo.folder, args=("--uci",), env={"GPU": "{device}"})
    result = system.run(build(spec, lambda _: None, device="7"))
    assert (result.bench.nodes, result.spec.env) == (77, spec.env)


def test_a_program_needs_no_bench(repo):
    repo.commit("Begin", in_bench="while input() != 'quit': pass\nsys.exit()")
    result = built(repo.folder)
    assert (result.bench, result.objection) == (None, None)


def test_a_cancelled_build_shows_progress_and_leaves_no_process(repo, monkeypatch):
    monkeypatch.setattr(steps, "PROGRESS_SECONDS", 0.05)
    repo.commit("Begin", in_build=SLOW_CHILD)
    said = []

    async def main():
        task = asyncio.create_task(build(spec_of(repo.folder), said.append))
        await asyncio.to_thread(wait_for, lambda: len(repo.builds) == 2 and said[1:])
        task.cancel()
        await asyncio.wait([task])
        assert task.cancelled()

    system.run(main())
    assert str(said[1]).startswith("still building 'HEAD'")
    wait_for(lambda: not any(map(is_alive, repo.builds)))


@pytest.mark.slow
def test_a_killed_build_leaves_no_process_and_is_begun_again(repo):
    repo.commit("Begin", in_build=f"if os.environ.get('SLOW'): {SLOW_CHILD}")
    spec = spec_of(repo.folder)
    code = (
        "from tourney import system; from tourney.builds.build import build;"
        "from tourney.engines.spec import *;"
        f"system.run(build(EngineSpec('x', '', Limits(), source={spec.source!r}), print))"
    )
    with Background([sys.executable, "-c", code], env={"SLOW": "1"}) as run:
        wait_for(lambda: len(repo.builds) == 2)
        run.process.kill()
        wait_for(lambda: not any(map(is_alive, repo.builds)))
    assert built(repo.folder).bench
    assert len(repo.builds) == 3


def test_the_cache_drops_the_least_recently_used_and_never_one_in_use(repo, monkeypatch):
    for tag in "abc":
        repo.commit(tag, tag=tag)
    held = built(repo.folder, "a")
    folders = [Path(held.spec.folder), *(Path(built(repo.folder, t).spec.folder) for t in "bc")]
    for age, folder in enumerate(folders):
        os.utime(folder.parent, (age, age))
    built(repo.folder, "b")
    cache = Cache.of_user()
    size = sum(cache.entry(folder.parent.name).read().size for folder in folders)
    replace(cache, limit=size - 1).trim()
    assert [folder.exists() for folder in folders] == [True, True, False]

    monkeypatch.setenv("TOURNEY_CACHE_GB", "0")
    newest = built(repo.folder, "c")
    assert [folder.exists() for folder in folders] == [True, False, True]
    del held, newest
    Cache.of_user().trim()
    assert not any(folder.exists() for folder in folders)


def test_trouble_with_the_cache_is_not_the_commits(repo, tmp_path, monkeypatch):
    repo.commit("Begin")
    shutil.copy(repo.folder / "make.py", tmp_path / "cache")
    with pytest.raises(InputError, match="cannot keep builds in") as caught:
        built(repo.folder)
    assert not isinstance(caught.value, BuildError)
    monkeypatch.setenv("TOURNEY_CACHE_GB", "lots")
    with pytest.raises(InputError, match="TOURNEY_CACHE_GB should be a number"):
        built(repo.folder)
