"""Mock engines as programs of their own, which can be named on a command line and rebuilt."""

import shlex
import subprocess
import sys

import pytest

from tests.helpers import MOCK

SUFFIX = ".bat" if sys.platform == "win32" else ""
posix = pytest.mark.skipif(sys.platform == "win32", reason="for shell scripts and POSIX files")


def program(path, *args):
    """Returns the file, which on Windows is a batch file with a suffix."""
    argv = [sys.executable, MOCK, *map(str, args)]
    text = f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n'
    if SUFFIX:
        path, text = path.with_name(path.name + SUFFIX), f"@{subprocess.list2cmdline(argv)} %*\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(text, encoding="utf-8")
    path.chmod(0o755)
    return path
