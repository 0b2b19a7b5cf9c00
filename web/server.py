"""Run the table on a port."""

import socket

import uvicorn

from .app import create_app
from .catalogue import Catalogue
from .guards import EVERYWHERE, LOOPBACK, Door
from .network import kept_key, local_addresses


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

    `invitations` are the addresses for other devices, with the key. If `locked`, none gets in without it.
    """

    def __init__(self, catalogue: Catalogue, host: str, port: int, locked: bool = False) -> None:
        self._socket = _listening(host, port)
        port = self._socket.getsockname()[1]

        def url(name: str) -> str:
            return f"http://{f'[{name}]' if ':' in name else name}:{port}/"

        self.url, self.invitations, key = url(EVERYWHERE.get(host, host)), [], None
        if locked or host not in LOOPBACK:
            key = kept_key(catalogue.folder / "key")
            hosts = local_addresses() if host == "0.0.0.0" else [] if host in EVERYWHERE else [host]
            self.invitations = [f"{url(name)}?key={key}" for name in hosts]
        # At one address on the network, this machine's own browser needs the key too.
        self.own_url = self.url if host in EVERYWHERE or not key else self.invitations[0]
        self.is_open_to_all = key is not None and not locked
        app = create_app(catalogue, Door(host, key, locked, self.invitations))
        # uvicorn's own logging set-up would close every other handler in the process.
        config = uvicorn.Config(
            app, log_config=None, log_level="warning", lifespan="off", ws="none", proxy_headers=False
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True
