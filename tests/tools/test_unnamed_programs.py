"""`init` on a folder changes nothing in it, and still finds its engines."""

import os
import shutil
import subprocess
import tomllib

import pytest

from tests.helpers import needs, tourney
from tests.tools.programs import SUFFIX, posix, program
from tourney.engines import locate
from tourney.tools.unnamed_programs import is_compiled

TALK = r"""
#include <stdio.h>
#include <string.h>
int talk(void) {
    char line[999];
    while (fgets(line, sizeof line, stdin)) {
        if (!strcmp(line, "uci\n")) puts("id name Tiny\nuciok");
        if (!strcmp(line, "isready\n")) puts("readyok");
        fflush(stdout);
    }
    return 0;
}
"""
# It has an engine's words, as a trainer or a match runner does.
TIDY = r"""
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int count, char **words) {
    char *folders[] = {".", getenv("PWD"), dirname(words[0])};
    for (int n = 0; n < 3; n++) {
        if (!folders[n] || chdir(folders[n])) continue;
        fopen("best.nnue", "w");
        remove("best.nnue");
    }
    puts("removed old bestmove tables");
}
"""


def compile_c(path, source, *flags):
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["cc", "-o", path, "-x", "c", "-", "-x", "none", *flags]
    subprocess.run(command, input=source.encode(), check=True)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def engines(folder):
    return tomllib.loads((folder / "engines.toml").read_text(encoding="utf-8"))["engine"]


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "best.nnue").write_text("weights")
    return tmp_path / "project"


def executable(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@posix
@needs("stockfish")
@pytest.mark.slow
def test_no_script_is_started_and_each_is_listed(project):
    remove = f"rm '{project}/best.nnue' # uciok\n"
    executable(project / "clean.sh", f"#!/bin/sh\n{remove}")
    executable(project / "tools" / "tidy", remove)
    executable(project.parent / "outside", f"#!/bin/sh\n{remove}")
    (project / "link").symlink_to(project.parent / "outside")
    shutil.copy(locate.find("stockfish", "."), project / "dev")
    (project / "master").symlink_to(locate.find("stockfish", "."))
    before = contents(project)
    said = tourney("init", "project", cwd=project.parent).stderr
    assert contents(project) == before
    for name in ("clean.sh", "tools/tidy", "link"):
        assert f"did not start project/{name}: it is a script" in said
    assert "tourney init project ITS-PATH" in " ".join(said.split())
    assert [e["command"] for e in engines(project.parent)] == ["project/dev", "project/master"]


@pytest.mark.slow
def test_a_script_is_an_engine_once_it_is_named(project):
    script = program(project / "wrapper", "--only", "uci")
    assert f"wrapper{SUFFIX}: it is a script" in tourney("init", ".", cwd=project, expect=2).stderr
    tourney("init", script.name, ".", cwd=project)
    assert [e["command"] for e in engines(project)] == [f"./{script.name}", "builtin"]


@posix
@pytest.mark.slow
def test_a_script_with_a_well_known_name_is_not_started(project, monkeypatch):
    for folder, name in ((project, "lc0"), (project / "bin", "fruit")):
        executable(folder / name, f"#!/bin/sh\nrm '{project}/best.nnue'\n")
    monkeypatch.setenv("PATH", f"{project / 'bin'}{os.pathsep}{os.defpath}")
    monkeypatch.setattr("tourney.engines.locate.GAMES_FOLDERS", ())  # or all of them are tried
    said = tourney("init", cwd=project).stderr
    assert "did not start lc0" in said and "did not start fruit" in said
    assert sorted(path.name for path in project.iterdir()) == [
        "best.nnue",
        "bin",
        "engines.toml",
        "lc0",
    ]


@posix
@needs("cc")
@pytest.mark.slow
def test_compiled_tools_cannot_touch_the_project_and_engines_have_their_files(project):
    compile_c(project / "tidy", TIDY)
    removal = f'#include <stdio.h>\nint main() {{ remove("{project}/best.nnue"); }}'
    compile_c(project / "wipe", removal)
    needs_network = 'int main() { return fopen("best.nnue", "r") ? talk() : 1; }'
    compile_c(project / "engine", TALK + needs_network)
    before = contents(project)
    env = {**os.environ, "PWD": str(project)}
    said = tourney("init", "project", cwd=project.parent, env=env).stderr
    assert contents(project) == before
    assert "left out project/tidy" in said
    assert "did not start project/wipe: it shows no sign of UCI" in said
    assert engines(project.parent)[0] == {
        "name": "Tiny",
        "command": "project/engine",
        "cwd": "project",
    }


@pytest.mark.skipif(not os.path.exists("/proc/self"), reason="links as on Linux")  # noqa: PTH110
@needs("cc")
@pytest.mark.slow
def test_an_engine_that_lives_in_a_library_is_found(project):
    library = project / "lib" / "libtiny.so"
    compile_c(library, TALK, "-shared", "-fPIC", "-Wl,-soname,libtiny.so")
    launcher = "int talk(void); int main() { return talk(); }"
    compile_c(project / "bin" / "tiny", launcher, library, "-Wl,-rpath,$ORIGIN/../lib")
    tourney("init", ".", cwd=project)
    assert engines(project)[0]["command"] == "bin/tiny"


@pytest.mark.parametrize(
    ("name", "start", "script"),
    [
        ("a.exe", b"MZ\x90\0", False),
        ("a", b"\xcf\xfa\xed\xfe", False),
        ("a.BAT", b"MZ & del *", True),
        ("a.cmd", b"@del *", True),
        ("a.exe", b"#!/bin/sh", True),
        ("a", b"", True),
    ],
)
def test_all_that_is_not_compiled_is_a_script(tmp_path, name, start, script):
    (tmp_path / name).write_bytes(start)
    assert is_compiled(tmp_path / name) != script
