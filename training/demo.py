"""`make demo`: train two policies by self-play PPO, and play each against random play."""

import itertools
import shlex
import sysconfig
from pathlib import Path

import click

from ..benchmarks import evaluate
from ..envs.util.files import check_writable
from .run.runs import train

GAMES = 2000


def _free_folder(parent: Path) -> Path:
    """An earlier demo's agents are kept."""
    folders = (parent / ("demo" if number == 1 else f"demo-{number}") for number in itertools.count(1))
    return next(folder for folder in folders if not folder.exists())


def _command(*words: str | Path) -> str:
    """With the program's whole path, as `make demo` leaves its environment inactive."""
    return shlex.join(map(str, [Path(sysconfig.get_path("scripts"), "meadowgym"), *words]))


@click.command()
@click.option("--minutes", default=1.0, type=click.FloatRange(min=0.001), help="Of learning, for each game.")
@click.option("--out", default="runs", type=click.Path(path_type=Path), help="Where to save the agents.")
def main(minutes: float, out: Path) -> None:
    """Train a Dandelions opponent and a Sour Solo player, and compare them with random play."""
    folder = _free_folder(out)
    try:
        check_writable(folder)
    except OSError as error:
        raise click.ClickException(f"{folder}: {error.strerror}") from None
    click.echo(f"Training a Dandelions opponent and a Sour Solo player by self-play PPO, into {folder}")
    opponent, player = (
        train(game, out=folder / game, minutes=minutes, evaluations=6, eval_games=200).folder
        for game in ("dandelions", "sour_solo")
    )
    duel = evaluate("dandelions", opponent, opponent="random", games=GAMES)
    learned, random = (evaluate("sour_solo", agent, games=GAMES) for agent in (player, "random"))
    click.echo(
        f"\n{GAMES:,} games each on the test split, with 95% intervals:\n"
        f"  Dandelions  wins {duel.win_share:.1%} against random play\n"
        f"  Sour Solo   scores {learned.score:.1f}; random play scores {random.score:.1f}\n"
        f"              (standard deck, all 25 pairings)\n\n"
        f"To play against them: {_command('play', '--agent', opponent, '--agent', player)}"
    )


if __name__ == "__main__":
    main()
