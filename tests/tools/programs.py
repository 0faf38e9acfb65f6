"""Mock engines as programs of their own, which can be named on a command line and rebuilt."""

import shlex
import sys

import pytest

from tests.helpers import MOCK

posix = pytest.mark.skipif(sys.platform == "win32", reason="the programs are shell scripts")


def program(path, *args):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(
        f'#!/bin/sh\nexec {shlex.join([sys.executable, MOCK, *map(str, args)])} "$@"\n',
        encoding="utf-8",
    )
    path.chmod(0o755)
    return path
