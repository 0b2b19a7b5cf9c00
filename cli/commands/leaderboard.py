"""meadowgym leaderboard"""

from pathlib import Path

import click

from ...envs.util.files import check_writable_file, replacing
from ..tournaments import with_cores

_PATH = click.Path(path_type=Path)


@click.command("leaderboard")
@click.option("--out", type=_PATH, metavar="FILE", help="Write the page here, in place of printing it.")
@click.option("--size", default=1.0, metavar="X", help="Scale the games: 1 is 20 minutes on two cores.")
@click.option("--seed", default=0, metavar="S", help="Fixes the deals and the agents' own chance.")
@click.option("--pieces", type=_PATH, metavar="DIR", help="Save games here as they finish, and resume.")
@with_cores
def command(
    out: Path | None, size: float, seed: int, pieces: Path | None, threads: int | None, ray: str | None
) -> None:
    """Rank the built-in agents in every game, as a page of Markdown."""
    from ...benchmarks.tournament.leaderboard import leaderboard
    from ...benchmarks.tournament.runner import Runner

    if out:
        check_writable_file(out)
    page = leaderboard(size, seed, Runner(threads, ray, pieces, progress=True))
    if out:
        with replacing(out) as draft:
            draft.write_text(page, encoding="utf-8")
    else:
        click.echo(page, nl=False)
