"""`meadowgym play`: the browser table."""

import contextlib
import io
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

import click
import platformdirs
from click.core import ParameterSource

from ...envs.util.extras import require

FOLDER_VARIABLE = "MEADOWGYM_TABLE_DIR"


def _open_in_browser(url: str) -> None:
    # On a thread, since some browsers do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def _invite(addresses: Sequence[str]) -> None:
    import segno

    code = io.StringIO()
    segno.make_qr(addresses[0]).terminal(code, compact=True)
    click.echo(f"On a phone on the same network, scan this or open {addresses[0]}")
    # Bright on black, since the code is drawn for a dark terminal.
    click.echo("\n".join(click.style(line, "bright_white", "black") for line in code.getvalue().splitlines()))
    for address in addresses[1:]:
        click.echo(f"If that does not open, try {address}")


@click.command()
@click.option(
    "--agent", "specs", multiple=True, metavar="SPEC", help="Also offer this run, weights file or agent."
)
@click.option("--cards", "decks", multiple=True, metavar="FILE", help="Also offer this Concoction deck.")
@click.option("--adviser", default="champion", metavar="SPEC", help="The agent that gives hints and reviews.")
@click.option("--lan", is_flag=True, help="Serve the local network too: the same as --host 0.0.0.0.")
@click.option(
    "--folder",
    type=click.Path(path_type=Path),
    envvar=FOLDER_VARIABLE,
    metavar="DIR",
    help="Keep games and decks here, not in your data folder.",
)
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", default=8642, type=click.IntRange(0, 65535), help="0 picks a free one.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def command(
    specs: tuple[str, ...],
    decks: tuple[str, ...],
    adviser: str,
    lan: bool,
    folder: Path | None,
    host: str,
    port: int,
    no_browser: bool,
) -> None:
    """Play the games in a browser, against people or agents, or beside the real box."""
    require("web")
    from ...web.catalogue import Catalogue
    from ...web.network import LOOPBACK
    from ...web.server import Server

    if lan and click.get_current_context().get_parameter_source("host") == ParameterSource.DEFAULT:
        host = "0.0.0.0"
    folder = folder or platformdirs.user_data_path("meadowgym", appauthor=False) / "table"
    catalogue = Catalogue(folder, specs, decks, adviser)
    server = Server(catalogue, host, port)
    click.echo(f"The table is at {server.url}")
    click.echo(f"The address ends in the table's key. Games are kept in {folder}. Ctrl+C stops the table.")
    if server.invitations:
        _invite(server.invitations)
    elif host not in LOOPBACK:
        click.echo("No address on a network was found. Connect to one, or give --host.", err=True)
    if notice := catalogue.decks.damage_notice():
        click.echo(notice, err=True)
    with contextlib.ExitStack() as stack, contextlib.suppress(KeyboardInterrupt):
        if not no_browser:
            _open_in_browser(stack.enter_context(server.redirect_file()).as_uri())
        server.run()
