"""A small git repository of a mock engine, whose build needs only Python."""

import json
import subprocess
import sys

import pytest

from tests.helpers import MOCK, needs
from tourney.builds import git

needs_git = needs("git")
BUILD = f'"{sys.executable}" -S make.py'
PROGRAM = "bin/engine.bat" if sys.platform == "win32" else "bin/engine"

# It notes each build beside the repository, and no two builds give the same bytes.
MAKE = """
import json, os, sys, time
settings = json.load(open("settings.json"))
with open(settings["tally"], "a") as tally:
    print(os.getpid(), file=tally)
exec(settings.get("in_build", ""))
os.makedirs("bin", exist_ok=True)
with open("bin/engine.py", "w", encoding="utf-8") as script:
    script.write(f"settings = {settings!r}  # {os.urandom(8).hex()}\\n" + open("main.py").read())
with open("bin/engine.bat", "w") as program:
    print(f'@"{sys.executable}" "%~dp0engine.py" %*', file=program)
with open("bin/engine", "w") as program:
    print(f'#!/bin/sh\\nexec "{sys.executable}" "$0.py" "$@"', file=program)
os.chmod("bin/engine", 0o755)
"""
MAIN = f"""
import runpy, sys
if sys.argv[-1] == "bench":
    exec(settings.get("in_bench", ""))
    print(settings.get("nodes", 1000), "nodes 5000 nps")
else:
    sys.argv += map(str, settings.get("args", ()))
    runpy.run_path({MOCK!r})
"""


class Repo:
    def __init__(self, folder):
        self.folder, self._tally = folder, folder.with_suffix(".builds")
        folder.mkdir(parents=True)
        self.git("init", "--initial-branch=main", "--template=")
        self.write("make.py", MAKE)
        self.write("main.py", MAIN)

    def git(self, *args):
        who = "-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgSign=false"
        command = ["git", *who, "-c", "protocol.file.allow=always", *map(str, args)]
        done = subprocess.run(
            command, cwd=self.folder, env=git.environment(), capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def commit(self, message, tag=None, **settings):
        """Returns the hash. `args` are the mock's, and `nodes` is what its bench counts.

        `in_build` and `in_bench` are Python code that runs first, such as "sys.exit('error')".
        """
        self.write("settings.json", json.dumps({"tally": str(self._tally), **settings}))
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        if tag:
            self.git("tag", tag)
        return self.git("rev-parse", "HEAD")

    @property
    def builds(self):
        """The process id of each build that has begun."""
        return list(map(int, self._tally.read_bytes().split())) if self._tally.exists() else []

    def section(self, *revisions, **keys):
        """An [[engine]] table."""
        recipe = {"build": BUILD, "command": PROGRAM}
        return {"repository": str(self.folder), "revisions": list(revisions), **recipe, **keys}


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """With no commit yet, and with a cache of its own."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return Repo(tmp_path / "repo")
