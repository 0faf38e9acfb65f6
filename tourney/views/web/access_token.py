"""Keeps out whoever lacks the address that `serve` printed."""

import hmac
import secrets

from flask import Flask, Response, request

_PARAMETER = "token"
_REFUSAL = "This page needs its token. Open the whole address that `tourney serve` printed.\n"


def require_token(app: Flask, port: int) -> str:
    """Guards every route, and returns the query that opens them. A cookie then stands in for it."""
    token = secrets.token_urlsafe(18)
    cookie = f"tourney-{port}"  # a browser shares a host's cookies among its ports

    def is_token(given: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), token.encode())

    @app.before_request
    def check_token() -> Response | None:
        if is_token(request.args.get(_PARAMETER, "")) or is_token(request.cookies.get(cookie, "")):
            return None
        return Response(_REFUSAL, 403, mimetype="text/plain")

    @app.after_request
    def set_cookie(response: Response) -> Response:
        if is_token(request.args.get(_PARAMETER, "")):
            response.set_cookie(cookie, token, httponly=True, samesite="Lax")
        return response

    return f"?{_PARAMETER}={token}"
