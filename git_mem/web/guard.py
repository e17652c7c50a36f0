"""Keeping other local users, and other web pages, away from the memories."""

import hmac
import re

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from git_mem.web import responses

ASSETS = "/static"  # the page's code, which holds no data; a module's imports cannot carry a token

# Any port, so that `ssh -L` works. It is the name that gives a rebound domain away.
_LOOPBACK = re.compile(r"(?i)(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # The browser itself then refuses to turn any string into markup.
    "require-trusted-types-for 'script'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Wraps the whole application, so that a new route is guarded without being told to be.

    It sets no cookie: a browser would send that to every other port on localhost.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._refusal(Request(scope)) or self._app
        await answer(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        if not _LOOPBACK.fullmatch(host):
            return responses.error(403, "the Host header must be 127.0.0.1 or localhost")
        if request.headers.get("origin") not in (None, f"http://{host}"):
            return responses.error(403, "the Origin header names another site")
        if request.scope["path"].startswith(f"{ASSETS}/") or self._has_token(request):
            return None
        challenge = {"WWW-Authenticate": "Bearer"}
        if request.scope["path"] == "/" and "text/html" in request.headers.get("accept", ""):
            return responses.file("expired.html", 401, challenge)
        return responses.error(
            401,
            "the token is missing or out of date; open the URL that `git mem serve` printed, "
            "or send its token as `Authorization: Bearer TOKEN`",
            challenge,
        )

    def _has_token(self, request: Request) -> bool:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        offered = bearer if scheme.lower() == "bearer" else request.query_params.get("token", "")
        return hmac.compare_digest(offered.strip().encode(), self._token)
