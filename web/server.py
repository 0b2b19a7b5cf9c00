"""Run the table on a port."""

import socket

import uvicorn

from .app import create_app
from .catalogue import Catalogue


class Server:
    """Listens once it is made, so `url` can be opened before `run` is called. Port 0 picks a free one."""

    def __init__(self, catalogue: Catalogue, host: str, port: int) -> None:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family)
        except OSError as error:
            cause = (error.strerror or str(error)).partition(" (while")[0]
            raise OSError(
                f"cannot listen on {host}, port {port}: {cause}; try another --port or --host"
            ) from None
        # Accepted sockets inherit this. Without it, each reply can wait 40 ms for an acknowledgement.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://{f'[{name}]' if ':' in name else name}:{self._socket.getsockname()[1]}/"
        config = uvicorn.Config(
            create_app(catalogue, host), log_level="warning", lifespan="off", ws="none", proxy_headers=False
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True
