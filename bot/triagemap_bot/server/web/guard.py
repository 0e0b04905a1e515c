"""The check of the server's token, which every route but the webhook and the health check passes through."""

import hmac
from base64 import b64decode
from contextlib import suppress

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

OPEN_PATHS = ("/webhook", "/healthz")
MAX_BODY = 2**20


class Guard:
    """Stands before the routes, so that a new one is closed by default and no stranger's body is ever parsed."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope["type"] != "http" or scope["path"] in OPEN_PATHS
        refusal = None if is_open else self._refusal(Request(scope))
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, request: Request) -> Response | None:
        if not self._token:
            return JSONResponse({"detail": "Not found. Without TRIAGEMAP_API_TOKEN only the webhook is served."}, 404)
        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        # A browser asks for the token as a password, which keeps it out of addresses and logs. It then sends it
        # whichever site makes the request, so that form opens only the maps, which change nothing.
        for_browser = request.scope["path"].startswith("/maps/")
        given = credentials.encode() if scheme.lower() == "bearer" else b""
        if for_browser and scheme.lower() == "basic":
            with suppress(ValueError):
                given = b64decode(credentials).partition(b":")[2]
        if not hmac.compare_digest(given, self._token):
            challenge = 'Basic realm="triagemap", charset="UTF-8"' if for_browser else "Bearer"
            return JSONResponse({"detail": "Give the server's API token."}, 401, {"WWW-Authenticate": challenge})
        if "transfer-encoding" in request.headers:
            return JSONResponse({"detail": "Send the body with a Content-Length."}, 411)
        if int(request.headers.get("content-length", 0)) > MAX_BODY:
            return JSONResponse({"detail": "The body is larger than 1 MiB."}, 413)
        return None
