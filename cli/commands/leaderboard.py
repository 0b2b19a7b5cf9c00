"""meadowgym leaderboard"""

from pathlib import Path

import click

from ...benchmarks.leaderboard.page import leaderboard
from ...benchmarks.tournament.runner import Runner
from ...envs.util.files import write_file
from ..options import check_outputs
from ..tournaments import PATH, PIECES, with_seed_and_cores


@click.command("leaderboard")
@click.option("--out", type=PATH, metavar="FILE", help="Write the page here, in place of printing it.")
@click.option("--size", default=1.0, metavar="X", help="Scale the games: 1 is about two CPU hours.")
@PIECES
@with_seed_and_cores
def command(
    out: Path | None, size: float, seed: int, pieces: Path | None, threads: int | None, ray: str | None
) -> None:
    """Rank the built-in agents in every game, as a page of Markdown."""
    check_outputs(out)
    page = leaderboard(size, seed, Runner(threads, ray, pieces, progress=True))
    if out:
        write_file(out, page)
    else:
        click.echo(page, nl=False)
