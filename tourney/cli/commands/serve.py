"""`tourney serve`."""

import contextlib
import time
from pathlib import Path

import click

from tourney import system
from tourney.cli import options, output
from tourney.log.folder import is_running
from tourney.tools.target import find_log, is_folder_of_logs, logs_in


@click.command()
@options.target
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 8064, or else a free one.")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Default: this machine only.")
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="Answer to this name.")
def serve(target: Path, port: int | None, host: str, names: tuple[str, ...]) -> None:
    """Show the standings and the games in a browser.

    It also works while a run is going. A folder of logs gets a list, from which each can be opened.
    """
    from tourney.views.web.folder_server import FolderServer
    from tourney.views.web.server import Server

    if not host.strip():
        raise click.BadParameter("give an address, such as 127.0.0.1", param_hint="--host")
    server: Server | FolderServer
    if is_folder_of_logs(target):
        system.lower_priority()  # a run may begin in it at any time
        server = FolderServer(target, lambda: logs_in(target), host, port, names)
    else:
        folder = find_log(target)
        if is_running(folder):
            system.lower_priority()
        server = Server(folder, host, port, names)
    with contextlib.closing(server):
        if isinstance(server, Server):
            server.watcher.current(patience=1)  # a short damaged log is refused before the URL
        click.echo(server.url)
        if server.is_public:
            output.tell("Whoever has this address can read the tournament. It is not encrypted.")
        output.tell("Ctrl-C stops the server.", "dim")
        if isinstance(server, Server):
            server.watcher.current()
        while True:
            time.sleep(60)
