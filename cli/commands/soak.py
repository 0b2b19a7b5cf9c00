"""`meadowgym soak`: random play with bounds checks and invariants on."""

import os
import subprocess
import sys
import time

import click

from ...envs import Game
from ..options import with_game

_CHECKED = {"NUMBA_BOUNDSCHECK": "1", "PYTHONOPTIMIZE": ""}


class _CheckedCommand(click.Command):
    """Bounds checks cannot be added to code that is already loaded, so a new process does the work."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["soak_arguments"] = args.copy()
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        if __debug__ and os.environ.get("NUMBA_BOUNDSCHECK") == "1":
            return super().invoke(ctx)
        again = [sys.executable, "-P", "-m", "meadowgym", "soak", *ctx.meta["soak_arguments"]]
        ctx.exit(subprocess.call(again, env=os.environ | _CHECKED))


@click.command("soak", cls=_CheckedCommand)
@with_game
@click.option("--moves", type=int, metavar="N", default=10_000_000, help="How many moves to play.")
@click.option("--seed", type=int, metavar="S", default=0, help="Fixes the deals and the moves.")
@click.option(
    "--device",
    metavar="NAME",
    default="cpu",
    help="With cuda, a GPU plays too, and must give the CPU's bits.",
)
def command(game: Game, moves: int, seed: int, device: str) -> None:
    """Test the engine on random moves, with bounds checks and invariants on."""
    from rich.console import Console
    from rich.progress import Progress

    from ...envs.testing.soak import soak

    console, start = Console(stderr=True), time.perf_counter()
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("soaking", total=moves)
        for progress in soak(game, moves, seed, device):
            bar.update(task, completed=progress.moves)
    click.echo(
        f"{game.env_id} for {game.players}: no fault in {progress.moves:,} moves "
        f"({progress.games:,} whole games, {time.perf_counter() - start:.0f} s), with bounds checks on"
        + ("" if device == "cpu" else f", and the same bits on {device} as on the CPU")
    )
