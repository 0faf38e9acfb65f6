"""The URLs. Each answers only GET, and none takes the path of a file."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

from flask import Flask, Response, abort, jsonify, make_response, request
from werkzeug.exceptions import HTTPException

from tourney.errors import TourneyError
from tourney.games.record import GameRecord
from tourney.log.live_games import LiveGame, read_live_games
from tourney.log.phase import phase_of
from tourney.views.export.formats import formats_of
from tourney.views.export.games import file_name, write_game
from tourney.views.json_output import as_json
from tourney.views.report import render_report
from tourney.views.web import pages
from tourney.views.web.access import AllowedHosts
from tourney.views.web.game_page import principal_variation
from tourney.views.web.log_view import LogView
from tourney.views.web.watcher import LogWatcher

_HEADERS = {
    # python-chess styles its pieces inline.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
_OF_A_STEP = ("position", "squares", "check", "sent")  # in a PV
_NEW_GAME_PATIENCE = 2.0  # seconds


class NotReadYet(Exception):
    """The log is not there, or its first reading has not ended."""


def guarded_app(hosts: AllowedHosts) -> Flask:
    """With no page yet."""
    app = Flask(__name__, static_folder=None, template_folder=None)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    _add_guards(app, hosts)
    _add_assets(app)
    return app


def create_app(watcher: LogWatcher, hosts: AllowedHosts) -> Flask:
    app = guarded_app(hosts)
    _add_error_pages(app, watcher)
    _add_standings(app, watcher)
    _add_games(app, watcher)
    return app


def _ready(view: LogView | None) -> LogView:
    if not view:
        raise NotReadYet
    return view


def _add_guards(app: Flask, hosts: AllowedHosts) -> None:
    @app.before_request
    def check_host() -> Response | None:
        if request.headers.get("Host", "") in hosts:
            return None
        text = "This host name is not allowed. `tourney serve --allow-host NAME` allows one.\n"
        return Response(text, 403, mimetype="text/plain")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if response.status_code == 200:
            response.add_etag()
            response.make_conditional(request)
        return response


def _add_error_pages(app: Flask, watcher: LogWatcher) -> None:
    def answer(status: int, heading: str, text: str, **more: Any) -> Response:
        if request.path.startswith("/api/"):
            return make_response(jsonify(error=text), status)
        return Response(pages.message(heading, text, phase_of(watcher.folder), **more), status)

    @app.errorhandler(NotReadYet)
    def not_read_yet(_: NotReadYet) -> Response:
        if share := watcher.share_read():
            text = f"{share:.0%} of the log has been read."
            return answer(503, "Reading the log", text, waiting=True, share=share)
        return answer(503, "Waiting for the run", "No run has begun yet.", waiting=True)

    @app.errorhandler(TourneyError)
    def unreadable(error: TourneyError) -> Response:
        return answer(500, "The log cannot be read", str(error), waiting=True)

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Response:
        return answer(error.code or 500, error.name, error.description or "")


def _add_assets(app: Flask) -> None:
    def sender(text: str, mimetype: str) -> Callable[[], Response]:
        return lambda: Response(text, mimetype=mimetype)

    folder = files(__package__) / "static"
    style = pages.stylesheet() + "\n" + (folder / "web.css").read_text("utf-8")
    app.add_url_rule("/style.css", "style", sender(style, "text/css"))
    for name in ("board.js", "filters.js", "game.js", "refresh.js", "timer.js"):
        script = (folder / name).read_text("utf-8")
        app.add_url_rule(f"/{name}", name, sender(script, "text/javascript"))


def _add_standings(app: Flask, watcher: LogWatcher) -> None:
    @app.get("/")
    def home() -> str:
        return pages.home(_ready(watcher.recent()))

    @app.get(f"/fragments/<any({', '.join(pages.FRAGMENTS)}):name>")
    def fragment(name: str) -> str:
        return pages.FRAGMENTS[name](_ready(watcher.recent()))

    @app.get("/phase")
    def phase() -> Response:
        return Response(str(phase_of(watcher.folder)), mimetype="text/plain")

    @app.get("/report")
    def report() -> str:
        return pages.full_report(_ready(watcher.recent()))

    @app.get("/report.html")
    def report_file() -> Response:
        page = render_report(_ready(watcher.current()).standings)
        return _download(page.encode(), "report.html")

    @app.get("/api/status")
    def status() -> Response:
        return jsonify(as_json(_ready(watcher.current()).standings))


def _add_games(app: Flask, watcher: LogWatcher) -> None:
    def find(game_id: str) -> tuple[LogView, GameRecord | LiveGame, int | None]:
        view = _ready(watcher.recent())
        row = view.index.find(game_id)
        if row is None:
            for live in read_live_games(view.folder) if view.phase.running else ():
                if live.id == game_id:
                    return view, live, None
            view = _ready(watcher.current(_NEW_GAME_PATIENCE))  # it may have just ended
            row = view.index.find(game_id)
            if row is None:
                abort(404, "The log has no such game. It may have been interrupted or voided.")
        return view, view.game(row), row

    @app.get("/games")
    def games() -> tuple[str, int]:
        page = request.args.get("page", 1, int)
        html, is_valid = pages.games(_ready(watcher.recent()), request.args, page)
        return html, 200 if is_valid else 400

    @app.get("/games/<game_id>")
    def game(game_id: str) -> str:
        return pages.game(*find(game_id), request.args, whole=True)

    @app.get("/fragments/games/<game_id>")
    def game_fragment(game_id: str) -> tuple[str, dict[str, str]]:
        view, found, row = find(game_id)
        html = pages.game(view, found, row, request.args, whole=False)
        return html, {} if row is None else {"Refresh-Done": "1"}

    @app.get("/games/<game_id>/pv/<int:ply>")
    def pv(game_id: str, ply: int) -> Response:
        view, found, _ = find(game_id)
        steps = [
            {"name": name} | {key: getattr(each, key) for key in _OF_A_STEP}
            for name, each in principal_variation(view.rules, found, ply)
        ]
        return jsonify(steps)

    @app.get("/games/<game_id>/record.<format>")
    def record(game_id: str, format: str) -> Response:
        view, found, _ = find(game_id)
        if not isinstance(found, GameRecord) or format not in formats_of(view.rules.game):
            abort(404, "The game has no record in that format.")
        name = file_name(found.id, format)
        return _download(write_game(format, found, view.standings.title), name)


def _download(data: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(data, headers=headers, mimetype="application/octet-stream")
