"""Listens on a port, and answers in threads of its own."""

import contextlib
import logging
import socket
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from flask import Flask, g, request
from waitress import wasyncore
from waitress.server import create_server

from tourney.errors import InputError
from tourney.log.phase import phase_of
from tourney.views.web.access import AllowedHosts, is_loopback, require_token
from tourney.views.web.app import create_app
from tourney.views.web.pages import compile_templates
from tourney.views.web.phase import WAITS_FOR, OpenPages
from tourney.views.web.watcher import LogWatcher

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8064


class Listener(ABC):
    """The access rules are the same whatever is served."""

    def __init__(self, host: str, port: int | None, names: Iterable[str]) -> None:
        """With no port, it takes the usual one or else any that is free."""
        listener = _listen(host, port)
        self.url = _url(listener)
        app = self._create_app(AllowedHosts(host, names))
        address, own_port, *_ = listener.getsockname()
        self.is_public = not is_loopback(address)
        if self.is_public:
            self.url += require_token(app, own_port)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every wait
        self._sockets: dict[int, Any] = {}
        self._server: Any = create_server(
            app, self._sockets, sockets=[listener], ident="tourney", max_request_body_size=1024
        )
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self._thread.start()
        threading.Thread(target=compile_templates, daemon=True).start()

    def close(self) -> None:
        self._server.task_dispatcher.shutdown(timeout=1)
        self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._sockets))
        self._thread.join(timeout=1)

    @abstractmethod
    def _create_app(self, hosts: AllowedHosts) -> Flask: ...


class Server(Listener):
    """Of one log."""

    def __init__(
        self, folder: Path, host: str = LOOPBACK, port: int | None = None, names: Iterable[str] = ()
    ) -> None:
        self._folder, self.open_pages = folder, OpenPages()
        super().__init__(host, port, names)

    def await_end(self, patience: float) -> None:
        self.open_pages.await_end(self._folder, patience)

    def close(self) -> None:
        self.watcher.close()
        super().close()

    def _create_app(self, hosts: AllowedHosts) -> Flask:
        self.watcher = LogWatcher(self._folder)
        app = create_app(self.watcher, hosts)
        app.before_request(self._note_request)
        app.teardown_request(self._note_answer)
        return app

    def _note_request(self) -> None:
        """Our pages say what they show. Any other client has seen what it was last sent."""
        g.page = request.headers.get("Page-Id", "")
        g.shown = request.headers.get("Page-Phase") or str(phase_of(self.watcher.folder))
        self.open_pages.note(g.page, request.headers.get("Page-Phase", ""), WAITS_FOR)

    def _note_answer(self, _error: BaseException | None) -> None:
        if "shown" in g:
            self.open_pages.note(g.page, g.shown)


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with contextlib.suppress(OSError, TypeError):
            return socket.create_server((host, USUAL_PORT), family=family)
    try:
        return socket.create_server((host, port or 0), family=family)
    except (OSError, TypeError) as error:  # TypeError is for a name that cannot be encoded
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        where = f"{host}, port {port}" if port else host
        raise InputError(f"cannot listen on {where}: {cause}") from error


def _url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
