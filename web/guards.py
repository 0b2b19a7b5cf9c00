"""Keep out other sites and those who lack the key, and keep requests small.

Any page that the user visits can send requests to a local port, directly or through a name that it
points at this machine. So a request must be addressed to us, and must come from our own page.
Any account on the machine can connect too, so even a request from loopback needs the key.
"""

import ipaddress
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..envs.util.formats import MIB
from .access import Access
from .network import EVERYWHERE, LOOPBACK
from .refusals import Refusal

MAX_REQUEST = 2 * MIB
MAX_UPLOAD = 64 * MIB  # of a file of records
STATIC = Path(__file__).with_name("static")
_NEEDS_KEY = "This table needs its key. Open the address that meadowgym play printed, or scan its QR code."
_KEY_PAGE_FILES = ("/base.css", "/icon.svg")  # the only paths that need no key
_COOKIE_SECONDS = 365 * 24 * 3600
# No form can send these, so another site's page would have to ask first, and is told no.
_BODY_TYPES = ("application/json", "application/octet-stream")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _key_page(wrong_key: bool) -> Response:
    page = (STATIC / "key.html").read_text(encoding="utf-8")
    return HTMLResponse(page.replace(" hidden>", ">") if wrong_key else page, 403)


class AccessGuard:
    """Middleware that checks every request."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    def _is_ours(self, address: str) -> bool:
        try:
            name = urlsplit(f"//{address}").hostname or ""
            if name in (*LOOPBACK, self._access.host.lower()):
                return True
            ipaddress.ip_address(name)  # no other site can pass for a numeric address
        except ValueError:
            return False
        return self._access.host in EVERYWHERE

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

    def _reply_about_key(self, request: HTTPConnection) -> Response | None:
        """The reply to a request that brings the key in its address, or lacks it. None lets it through."""
        access, path = self._access, request.scope["path"]
        # The key page's field also takes the whole address.
        given = request.query_params.get("key", "").rpartition("?key=")[2].strip()
        if path == "/" and access.is_key(given):
            welcome = RedirectResponse("/", 303)  # so that the key does not stay in the address bar
            welcome.set_cookie(access.cookie_name, given, _COOKIE_SECONDS, httponly=True, samesite="lax")
            return welcome
        if access.is_key(request.cookies.get(access.cookie_name, "")) or path in _KEY_PAGE_FILES:
            return None
        return _key_page(wrong_key=bool(given)) if path == "/" else JSONResponse({"error": _NEEDS_KEY}, 403)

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
            if not (reply := self._reply_about_key(request)):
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
