"""Keep other sites and strangers out, and requests small.

Any page that the user visits can send requests to a local port, directly or through a name that it
points at this machine. So a request must be addressed to us, and must come from our own page.
"""

import ipaddress
import secrets
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..envs.util.formats import MIB
from .refusals import Refusal

MAX_REQUEST = 2 * MIB
MAX_UPLOAD = 64 * MIB  # of a file of records
LOOPBACK = ("localhost", "127.0.0.1", "::1")
EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # and where this machine then finds the table
NEEDS_KEY = "This needs the table's key. Scan its QR code, or open the address that meadowgym play printed."
_COOKIE, _COOKIE_SECONDS = "meadowgym_key", 365 * 24 * 3600
# No form can send these, so another site's page would have to ask first, and is told no.
_BODY_TYPES = ("application/json", "application/octet-stream")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Door(NamedTuple):
    """Where the table listens, and who is at home there: this machine, and any device that has the key."""

    host: str = "127.0.0.1"
    key: str | None = None  # None where no other machine can connect
    locked: bool = False  # others get nothing. Otherwise they may play, but not see or change what is kept
    invitations: Sequence[str] = ()  # addresses that hold the key

    def fits(self, key: str | None) -> bool:
        return bool(self.key and key and secrets.compare_digest(key.encode(), self.key.encode()))

    def is_at_home(self, request: HTTPConnection) -> bool:
        local = request.client is not None and request.client.host in LOOPBACK
        return self.key is None or local or self.fits(request.cookies.get(_COOKIE))


class Guard:
    """Middleware."""

    def __init__(self, app: ASGIApp, door: Door) -> None:
        self._app, self._door = app, door

    def _is_ours(self, address: str) -> bool:
        try:
            name = urlsplit(f"//{address}").hostname or ""
            if name in (*LOOPBACK, self._door.host.lower()):
                return True
            ipaddress.ip_address(name)  # no other site can pass for a numeric address
        except ValueError:
            return False
        return self._door.host in EVERYWHERE

    def _check(self, request: HTTPConnection) -> None:
        headers, scope = request.headers, request.scope
        address = headers.get("host", "")
        if not self._is_ours(address):
            raise Refusal(403, "This table answers only to its own address.")
        foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        # A link from elsewhere may open the page, which does nothing by itself.
        if headers.get("origin") not in (None, f"http://{address}") or (foreign and scope["path"] != "/"):
            raise Refusal(403, "This table answers only to its own page.")
        if scope["method"] == "POST" and headers.get("content-type", "").partition(";")[0] not in _BODY_TYPES:
            raise Refusal(415, f"A request's body must be {' or '.join(_BODY_TYPES)}.")

    def _at_the_door(self, request: HTTPConnection) -> Response | None:
        """The reply for one who shows the key, or who needs it."""
        front = request.scope["path"] == "/"
        if front and self._door.fits(key := request.query_params.get("key", "")):
            welcome = RedirectResponse("/", 303)  # so that the key does not stay in the address bar
            welcome.set_cookie(_COOKIE, key, _COOKIE_SECONDS, httponly=True, samesite="lax")
            return welcome
        if self._door.locked and not self._door.is_at_home(request):
            return PlainTextResponse(NEEDS_KEY, 403) if front else JSONResponse({"error": NEEDS_KEY}, 403)
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":  # the server speaks no WebSocket, so this is its start or stop
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        async def receive_again() -> Message:
            return waiting.pop() if waiting else await receive()

        request, waiting = HTTPConnection(scope), list[Message]()
        try:
            self._check(request)
            if not (reply := self._at_the_door(request)):
                limit = MAX_UPLOAD if scope["path"].startswith("/api/records") else MAX_REQUEST
                waiting.append(await _whole_body(receive, limit))
        except Refusal as refusal:
            reply = JSONResponse({"error": str(refusal)}, refusal.status)
        await (reply or self._app)(scope, receive_again, send_with_headers)


async def _whole_body(receive: Receive, limit: int) -> Message:
    """Counts the bytes as they come, since a request need not state its length truly."""
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > limit:
            raise Refusal(413, f"This upload may take at most {limit // MIB} MiB.")
        if not message.get("more_body"):
            return {"type": "http.request", "body": bytes(body)}
    return message
