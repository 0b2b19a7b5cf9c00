"""`meadowgym play`: the browser table."""

import contextlib
import threading
import webbrowser

import click

from ...envs.util.extras import require


def _open_in_browser(url: str) -> None:
    # On a thread, since some browsers do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


@click.command()
@click.option(
    "--agent", "specs", multiple=True, metavar="SPEC", help="Also offer this run, weights file or agent."
)
@click.option("--cards", "decks", multiple=True, metavar="FILE", help="Also offer this Concoction deck.")
@click.option("--adviser", default="champion", metavar="SPEC", help="The agent that gives hints and reviews.")
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", default=8642, type=click.IntRange(0, 65535), help="0 picks a free one.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def command(
    specs: tuple[str, ...], decks: tuple[str, ...], adviser: str, host: str, port: int, no_browser: bool
) -> None:
    """Play the games in a browser, against people or agents."""
    require("web")
    from ...web.catalogue import Catalogue
    from ...web.guards import LOOPBACK
    from ...web.server import Server

    server = Server(Catalogue(specs, decks, adviser), host, port)
    click.echo(f"The table is at {server.url} (Ctrl+C stops it, and its unsaved games).")
    if host not in LOOPBACK:
        click.echo(f"There is no login: anyone who can reach {host} can play here.", err=True)
    if not no_browser:
        _open_in_browser(server.url)
    with contextlib.suppress(KeyboardInterrupt):
        server.run()
