"""The server for `run --serve`. It has a process of its own, so no request delays the games.

That process ends when its standard input closes, so it cannot outlive a run that is killed.
"""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from tourney import system
from tourney.errors import RunError

_LAST_REFRESH = 2.5  # seconds in which an open page fetches the final standings


@contextlib.contextmanager
def serving(folder: Path) -> Iterator[str]:
    """Gives the URL. The log need not exist yet."""
    with subprocess.Popen(
        system.python_command(__name__, str(folder.absolute())),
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
                process.wait(2 * _LAST_REFRESH)
        finally:
            process.kill()


def _serve_until_input_ends(folder: str) -> None:
    from tourney.views.web.server import Server

    system.lower_priority()
    server = Server(Path(folder))
    print(server.url, flush=True)
    sys.stdin.read()
    if time.monotonic() - server.last_request < _LAST_REFRESH:
        time.sleep(_LAST_REFRESH)
    server.close()


if __name__ == "__main__":
    _serve_until_input_ends(sys.argv[1])
