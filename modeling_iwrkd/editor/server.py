"""The web server: the page's own files, and the calls that the page makes."""

from __future__ import annotations

import inspect
import json
import secrets
import socket
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from ..runtime.base.errors import IWRKDError
from .store import StaleError

HOST = "127.0.0.1"

Calls = Mapping[str, Callable[..., dict[str, Any]]]

_PAGE = Path(__file__).parent / "page"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Refuses whatever does not come from the page.

    The token is the first part of every path. A cookie would also go to the other ports of this machine.
    """

    def __init__(self, app: ASGIApp, *, host: str, token: str) -> None:
        self.app, self.host, self.token = app, host, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, origin = Headers(scope=scope), f"http://{self.host}"
        token = scope["raw_path"].removeprefix(b"/").partition(b"/")[0]
        is_own = headers.getlist("host") == [self.host] and set(headers.getlist("origin")) <= {origin}
        if is_own and secrets.compare_digest(token, self.token):
            await self.app(scope, receive, send)
        else:
            await PlainTextResponse("Use the address that iwrkd edit has printed.", 403)(scope, receive, send)


class Server:
    """A context that listens on loopback, on `port` or a free one. A browser's requests wait there until `run`."""

    def __init__(self, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((HOST, port))
        except (OSError, OverflowError) as error:
            cause = getattr(error, "strerror", None) or "there is no such port"
            raise IWRKDError(f"--port {port}: {cause.partition(' (')[0]}; choose another, or leave it out") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._host, self._token = f"{HOST}:{self._socket.getsockname()[1]}", secrets.token_urlsafe(24)
        self.address = f"http://{self._host}/{self._token}/"
        self._running: uvicorn.Server | None = None

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def run(self, calls: Calls) -> None:
        """Serves until Ctrl-C or `stop`."""
        app = _application(calls, self._host, self._token)
        config = uvicorn.Config(app, log_config=None, access_log=False, lifespan="off", ws="none", proxy_headers=False)
        self._running = uvicorn.Server(config)
        self._running.run([self._socket])

    def stop(self) -> None:
        if self._running is not None:
            self._running.should_exit = True


def _json(answer: dict[str, Any], status: int) -> Response:
    """In ASCII, which also holds a file name that is not UTF-8."""
    return Response(json.dumps(answer), status, _HEADERS, "application/json")


def _application(calls: Calls, host: str, token: str) -> Starlette:
    files = {path.name: (path.read_bytes(), _TYPES[path.suffix]) for path in _PAGE.iterdir() if path.suffix in _TYPES}

    async def page(request: Request) -> Response:
        if (found := files.get(request.path_params.get("name", "index.html"))) is None:
            return PlainTextResponse("There is no such page.", 404)
        return Response(found[0], headers=_HEADERS, media_type=found[1])

    async def api(request: Request) -> Response:
        try:
            call, arguments = calls[request.path_params["name"]], await request.json()
            inspect.signature(call).bind(**arguments)
        except (KeyError, TypeError, ValueError):
            return _json({"error": "The editor has no such call; reload the page."}, 400)
        try:
            return _json(await run_in_threadpool(call, **arguments), 200)
        except IWRKDError as error:
            return _json({"error": str(error)}, 409 if isinstance(error, StaleError) else 400)

    routes = [
        Route(f"/{token}/", page),
        Route(f"/{token}/{{name}}", page),
        Route(f"/{token}/api/{{name}}", api, methods=["POST"]),
    ]
    return Starlette(routes=routes, middleware=[Middleware(Guard, host=host, token=token)])
