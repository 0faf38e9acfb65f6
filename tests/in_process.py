"""The `tourney` command in the tests' own process, with the output that a user would see."""

import contextlib
import logging
import os
import signal
import subprocess
import sys
import tempfile
import threading

import pytest

from tourney import system
from tourney.cli.app import invoke


def run_command(args):
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        with _redirected("stdout", 1, out), _redirected("stderr", 2, err), _as_a_program():
            status = invoke(args)
        return subprocess.CompletedProcess(args, status, _text(out), _text(err))


@contextlib.contextmanager
def _redirected(name, descriptor, file):
    """Also for the processes that inherit the descriptor."""
    saved = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    try:
        with (
            open(descriptor, "w", buffering=1, encoding="utf-8", closefd=False) as stream,
            pytest.MonkeyPatch.context() as patch,
        ):
            patch.setattr(sys, name, stream)
            yield
    finally:
        os.dup2(saved, descriptor)
        os.close(saved)


@contextlib.contextmanager
def _as_a_program():
    """Errors in tasks and threads go to standard error, where pytest would keep them."""
    handlers = {number: signal.getsignal(number) for number in system.STOP_SIGNALS}
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(logging.root, "handlers", [])
            patch.setattr(threading, "excepthook", threading.__excepthook__)
            yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _text(file):
    file.seek(0)
    return file.read().decode().replace("\r\n", "\n")
