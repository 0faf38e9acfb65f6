"""Who is answered: which Host headers, and on a public address only those who have its token.

A web page elsewhere can point its own name at this machine and then read our pages. The browser
still sends that name, so only names that the user knows of are accepted.
"""

import hmac
import ipaddress
import re
import secrets
import socket
from collections.abc import Iterable

from flask import Flask, Response, request

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+?)\.?)(?::\d{1,5})?", re.ASCII)
_PARAMETER = "token"
_REFUSAL = "This page needs its token. Open the whole address that `tourney serve` printed.\n"


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name.lower() == "localhost"


class AllowedHosts:
    def __init__(self, listening_on: str = "127.0.0.1", names: Iterable[str] = ()) -> None:
        self._is_public = not is_loopback(listening_on)
        if self._is_public:
            names = [*names, listening_on, socket.gethostname(), f"{socket.gethostname()}.local"]
        self._names = {_name(name) for name in names} - {None}

    def __contains__(self, header: str) -> bool:
        """Any port will do, since a tunnel may change it."""
        name = _name(header)
        if not name:
            return False
        is_address = _address(name) is not None
        return is_loopback(name) or name in self._names or (self._is_public and is_address)


def _name(header: str) -> str | None:
    found = _HOST.fullmatch(header.lower())
    return (found[1] or found[2]) if found else None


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
