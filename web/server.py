"""Run the table on a port."""

import contextlib
import html
import socket
import threading
from collections.abc import Iterator
from pathlib import Path

import uvicorn

from .access import Access, kept_key
from .app import create_app
from .catalogue import Catalogue
from .folder import write_private
from .network import EVERYWHERE, addresses_for_other_devices

_GRACE_SECONDS = 2  # for the requests that are under way at a stop
_REDIRECT_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url={url}">
<title>MeadowGym</title>
<a href="{url}">Open the table</a>
"""


def _listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise OSError(
            f"cannot listen on {host}, port {port}: {cause}; try another --port or --host"
        ) from None
    # Accepted sockets inherit this. Without it, each reply can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server:
    """Listens once it is made, so `url` can be opened before `run` is called. Port 0 picks a free one.

    `url` is the address for this machine, and `invitations` are those for other devices. All hold the key.
    """

    def __init__(self, catalogue: Catalogue, host: str, port: int) -> None:
        self._folder, key = catalogue.folder, kept_key(catalogue.folder)
        self._socket = _listening(host, port)
        self._port = self._socket.getsockname()[1]

        def url(name: str) -> str:
            return f"http://{f'[{name}]' if ':' in name else name}:{self._port}/?key={key}"

        self.url = url(EVERYWHERE.get(host, host))
        self.invitations = [url(name) for name in addresses_for_other_devices(host)]
        app = create_app(catalogue, Access(host, key, self.invitations))
        # uvicorn's own logging set-up would close every other handler in the process.
        config = uvicorn.Config(
            app, log_config=None, log_level="warning", lifespan="off", ws="none", proxy_headers=False
        )
        self._server = uvicorn.Server(config)

    @contextlib.contextmanager
    def redirect_file(self) -> Iterator[Path]:
        """A private page that leads to `url`, for starting a browser.

        Every account can read a browser's command line, so `url` itself must not be put there.
        """
        path = self._folder.path.absolute() / f"open-{self._port}.html"
        write_private(path, _REDIRECT_PAGE.format(url=html.escape(self.url)).encode())
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def run(self) -> None:
        """Serve until `stop` or Ctrl-C. The server has a thread, which is left behind if an agent hangs."""
        ended = threading.Event()

        def serve() -> None:
            try:
                with self._socket:
                    self._server.run([self._socket])
            finally:
                ended.set()

        threading.Thread(target=serve, daemon=True).start()
        try:
            while not (ended.wait(0.2) or self._server.should_exit):  # on Windows, Ctrl-C ends no wait
                pass
        finally:
            self.stop()
            ended.wait(_GRACE_SECONDS)

    def stop(self) -> None:
        self._server.should_exit = True
