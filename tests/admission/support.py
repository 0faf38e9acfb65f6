"""Engines that use files in chosen ways, and their admission to a log that is only imagined."""

import sys

import pytest

from tests.helpers import MOCK, write_config
from tourney import system
from tourney.admission.admit import Purpose, Terms, admit
from tourney.admission.history import History
from tourney.admission.ready import Changed, ReadyEngine
from tourney.config.loading import ConfigSource
from tourney.log.logged_engine import LoggedEngine

traced = pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows what is opened")


def scripted(folder, first="", *args, name="e", **keys):
    """An [[engine]] table for the mock, in a script that first runs this code."""
    folder.mkdir(parents=True, exist_ok=True)
    imports = "import glob, os, random, runpy, sys, time"
    (folder / f"{name}.py").write_text(f"{imports}\n{first}\nrunpy.run_path({MOCK!r})\n")
    table = {"name": name, "command": sys.executable, "args": [f"{name}.py", *map(str, args)]}
    return table | keys


def admit_all(folder, engines, earlier=(), purpose=Purpose.RUN, **keys):
    """`earlier` are the engines that have played."""
    config, problems = ConfigSource(write_config(folder, engines, **keys)).load(growing=True)
    assert not problems
    logged = {e.name: LoggedEngine.model_validate_json(e.logged.model_dump_json()) for e in earlier}
    terms = Terms(config, History(logged), purpose)
    return list(system.run(admit(config.engines, terms, print)).values())


def first_time(folder, engine, **keys):
    (ready,) = admit_all(folder, [engine], **keys)
    assert isinstance(ready, ReadyEngine), ready
    return ready


def changes(folder, engine, earlier, **keys):
    (result,) = admit_all(folder, [engine], [earlier], **keys)
    assert isinstance(result, ReadyEngine | Changed), result
    return list(result.changes) if isinstance(result, Changed) else []
