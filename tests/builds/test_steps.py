"""What needs no git, and so is tested on every system."""

import os
import stat
import sys

import pytest

from tourney import system
from tourney.builds.cache import Cache, Record
from tourney.builds.steps import StepFailed, Steps


def test_the_shell_gets_a_command_as_it_was_written(tmp_path):
    say = f'"{sys.executable}" -S -c "import sys; print(sys.argv[1])"'
    command = system.shell_command(f'{say} "a b&c" && {say} d 1>&2 && exit 3')
    output = tmp_path / "output"

    async def main():
        async with Steps(output, "working", print) as steps:
            await steps.run("it", command, tmp_path)

    with pytest.raises(StepFailed, match="status 3"):
        system.run(main())
    assert output.read_bytes().splitlines() == [b"a b&c", b"d"]


def test_only_what_is_neither_held_nor_newly_failed_is_deleted(tmp_path):
    cache = Cache(tmp_path, limit=0)
    held, free, failed, forgotten = map(cache.entry, ("held", "free", "failed", "forgotten"))
    for entry in (held, free, failed, forgotten):
        entry.copy.mkdir(parents=True)
        (entry.copy / "object").touch()
        (entry.copy / "object").chmod(stat.S_IREAD)
    for entry in (held, free):
        entry.write(Record(size=1))
    os.utime(forgotten.folder, (1e9, 1e9))
    hold = held.hold()
    cache.trim()
    assert {path.name for path in tmp_path.iterdir() if path.is_dir()} == {"held", "failed"}
    del hold
    cache.trim()
    assert not held.folder.exists()
