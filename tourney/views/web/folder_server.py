"""Serves the list of a folder's logs, and each log's own pages under /logs/NAME/.

A log is read for its pages when one is asked for, and only the latest few stay in memory.
"""

import threading
import time
from collections import OrderedDict, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from flask import Flask, Response, jsonify, redirect, request
from werkzeug.exceptions import HTTPException, NotFound
from werkzeug.wrappers import Response as AnyResponse

from tourney.text.commands import command_line
from tourney.views.formatting import local_minute
from tourney.views.listing import rows_as_json
from tourney.views.web import pages
from tourney.views.web.access import AllowedHosts
from tourney.views.web.app import create_app, guarded_app
from tourney.views.web.folder_watcher import FindLogs, FolderWatcher, phase_of_rows
from tourney.views.web.phase import OpenPages
from tourney.views.web.server import LOOPBACK, Listener
from tourney.views.web.watcher import LogWatcher

_MOST_OPEN = 6  # logs


class _OpenLog(NamedTuple):
    watcher: LogWatcher
    app: Flask


class FolderServer(Listener):
    def __init__(
        self,
        folder: Path,
        find: FindLogs,
        host: str = LOOPBACK,
        port: int | None = None,
        names: Iterable[str] = (),
    ) -> None:
        self._folder, self._watcher = folder, FolderWatcher(folder, find)
        self._logs = find()
        self._open: OrderedDict[Path, _OpenLog] = OrderedDict()  # the latest last
        self._lock = threading.Lock()
        self._open_pages: defaultdict[Path | None, OpenPages] = defaultdict(OpenPages)  # by log
        super().__init__(host, port, names)

    def await_end(self, patience: float) -> None:
        """Until each open page has seen how its runs ended."""
        deadline = time.monotonic() + patience
        for log, shown in list(self._open_pages.items()):
            if log:
                shown.await_end(log, deadline - time.monotonic())
            else:
                shown.await_phase(
                    lambda: phase_of_rows(self._watcher.rows()), deadline - time.monotonic()
                )

    def close(self) -> None:
        for each in list(self._open.values()):
            each.watcher.close()
        super().close()

    def _create_app(self, hosts: AllowedHosts) -> Flask:
        app = guarded_app(hosts)

        @app.get("/")
        def home() -> str:
            return self._render("folder.html")

        @app.get("/fragments/logs")
        def fragment() -> str:
            return self._render("folder_logs.html")

        @app.get("/phase")
        def phase() -> Response:
            self._note_page(None)
            return Response(str(phase_of_rows(self._watcher.rows())), mimetype="text/plain")

        @app.get("/api/status")
        def status() -> Response:
            return jsonify(rows_as_json(self._watcher.listing.rows(self._watcher.find())))

        @app.get("/logs/<path:path>")
        def of_a_log(path: str) -> AnyResponse:
            name = self._name_in(path)
            if path == name:
                return redirect(f"{pages.log_address(name)}/")
            self._note_page(self._logs[name])
            prefix = f"/logs/{name}".encode().decode("latin-1")  # as WSGI has a path
            rest = request.environ["PATH_INFO"].removeprefix(prefix)
            environ = request.environ | {"SCRIPT_NAME": prefix, "PATH_INFO": rest}
            return Response.from_app(self._app_of(self._logs[name], hosts), environ, buffered=True)

        @app.errorhandler(HTTPException)
        def refused(error: HTTPException) -> Response:
            phase = phase_of_rows(self._watcher.rows())
            page = pages.render("folder_message.html", error=error, phase=phase)
            return Response(page, error.code or 500)

        return app

    def _render(self, template: str) -> str:
        rows = self._watcher.rows()
        return pages.render(
            template,
            rows=rows,
            title=self._folder.absolute().name,
            phase=phase_of_rows(rows),
            restart=command_line("serve", self._folder.absolute()),
            local_minute=local_minute,
            log_address=pages.log_address,
        )

    def _name_in(self, path: str) -> str:
        """An address is only ever compared with the names of logs, and never opened as a path."""
        for _ in range(2):
            names = [name for name in self._logs if f"{path}/".startswith(f"{name}/")]
            if names:
                return max(names, key=len)
            self._logs = self._watcher.find()
        raise NotFound("The folder has no such log.")

    def _app_of(self, log: Path, hosts: AllowedHosts) -> Flask:
        with self._lock:
            if log not in self._open:
                watcher = LogWatcher(log)
                self._open[log] = _OpenLog(watcher, create_app(watcher, hosts))
            self._open.move_to_end(log)
            if len(self._open) > _MOST_OPEN:
                self._open.popitem(last=False)[1].watcher.close()
            return self._open[log].app

    def _note_page(self, log: Path | None) -> None:
        if "Page-Id" in request.headers:
            shown = request.headers.get("Page-Phase", "")
            self._open_pages[log].note(request.headers["Page-Id"], shown)
