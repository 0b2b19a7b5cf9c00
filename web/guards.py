"""Keep other sites out, and requests small.

Any page that the user visits can send requests to a local port, directly or through a name that it
points at this machine. So a request must be addressed to us, and must come from our own page.
"""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..envs.util.formats import MIB
from .matches import Refusal

MAX_UPLOAD = 2 * MIB
LOOPBACK = ("localhost", "127.0.0.1", "::1")
_EVERYWHERE = ("0.0.0.0", "::")
# No form can send these, so another site's page would have to ask first, and is told no.
_BODY_TYPES = ("application/json", "application/octet-stream")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """Middleware for a server that listens on `host`."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app, self._host = app, host.lower()

    def _is_ours(self, address: str) -> bool:
        try:
            name = urlsplit(f"//{address}").hostname or ""
            if name in (*LOOPBACK, self._host):
                return True
            ipaddress.ip_address(name)  # no other site can pass for a numeric address
        except ValueError:
            return False
        return self._host in _EVERYWHERE

    def _check(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        address = headers.get("host", "")
        if not self._is_ours(address):
            raise Refusal(403, "This table answers only to its own address.")
        foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        # A link from elsewhere may open the page, which does nothing by itself.
        if headers.get("origin") not in (None, f"http://{address}") or (foreign and scope["path"] != "/"):
            raise Refusal(403, "This table answers only to its own page.")
        if scope["method"] == "POST" and headers.get("content-type", "").partition(";")[0] not in _BODY_TYPES:
            raise Refusal(415, f"A request's body must be {' or '.join(_BODY_TYPES)}.")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":  # the server speaks no WebSocket, so this is its start or stop
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            self._check(scope)
            waiting = [await _whole_body(receive)]
        except Refusal as refusal:
            await JSONResponse({"error": str(refusal)}, refusal.status)(scope, receive, send_with_headers)
            return

        async def receive_again() -> Message:
            return waiting.pop() if waiting else await receive()

        await self._app(scope, receive_again, send_with_headers)


async def _whole_body(receive: Receive) -> Message:
    """Counts the bytes as they come, since a request need not state its length truly."""
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > MAX_UPLOAD:
            raise Refusal(413, f"An upload may take at most {MAX_UPLOAD // MIB} MiB.")
        if not message.get("more_body"):
            return {"type": "http.request", "body": bytes(body)}
    return message
