"""The server for `--serve`. It has a process of its own, so no request delays the games.

That process ends when its standard input closes, so it outlives a run that is killed only until
the open pages have been told.
"""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from tourney import system
from tourney.errors import RunError

_LONGEST_STAY = 20.0  # seconds that open pages have to fetch the final standings


@contextlib.contextmanager
def serving(*logs: Path) -> Iterator[str]:
    """Gives the URL. Several logs get a list, and none need exist yet."""
    with subprocess.Popen(
        system.python_command(__name__, *(str(log.absolute()) for log in logs)),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        text=True,
        # Ctrl-C is for the run, whose final standings the page should still show.
        **system.OWN_GROUP,
    ) as process:
        assert process.stdin and process.stdout
        try:
            url = process.stdout.readline().strip()
            if not url:
                raise RunError("the web server did not start")
            yield url
            process.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                process.wait(_LONGEST_STAY + 2)
        finally:
            process.kill()


def _serve_until_input_ends(logs: list[Path]) -> None:
    from tourney.log import journal
    from tourney.views.web.folder_server import FolderServer
    from tourney.views.web.server import Server

    def begun() -> dict[str, Path]:
        return {log.name: log for log in logs if (log / journal.NAME).exists()}

    system.lower_priority()
    folder = Path(os.path.commonpath(logs))
    server = Server(folder) if len(set(logs)) == 1 else FolderServer(folder, begun)
    print(server.url, flush=True)
    sys.stdin.read()
    server.await_end(_LONGEST_STAY)
    server.close()


if __name__ == "__main__":
    _serve_until_input_ends([Path(log) for log in sys.argv[1:]])
