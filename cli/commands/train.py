"""`meadowgym train`"""

import shlex
import warnings
from pathlib import Path
from typing import Any

import click

from ...envs.engine.game import Game
from ...envs.gpu.driver import first_card
from ...envs.registry import flag_text
from ...training.run import configs, runs
from ...training.run.folder import RunFolder
from ...training.run.initial import initial_weights, settings_from
from ...training.run.seeds import seed_folders, seeds_report, train_seeds
from ...training.settings import changed, described
from ...training.trainer import ALGORITHMS, usual_settings
from ..options import with_game

_PACE = runs.DEFAULT_PACE
_INTERRUPTED = 130


def _settings(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"expected NAME=VALUE, not {pair!r}")
        if settings.setdefault(name, value) != value:
            warnings.warn(f"the setting {name} is given twice, and the last counts", stacklevel=1)
            settings[name] = value
    return settings


def _passing(row: dict[str, float] | None) -> str:
    if row is None:
        return "did not pass greedy"
    return f"passed greedy by {row['minutes']:.2f} minutes ({row['cpu_minutes']:.2f} of CPU time)"


def _default_folder(game: Game, algo: str) -> Path:
    return Path("runs", f"{game.name}-{algo}")


def _refuse_resuming_elsewhere(game: Game, seeds: int | None, asked: dict[str, Any]) -> None:
    """For a bare --resume: if its folder lacks the run, name the runs in every trainer's default folder."""
    usual = _default_folder(game, configs.DEFAULTS["algo"])
    wanted = usual if seeds is None else usual / f"seed-{asked['seed'] or 0}"
    if RunFolder(wanted).files():
        return
    advice = []
    for algo in ALGORITHMS:
        out = _default_folder(game, algo)
        found: list[tuple[str, RunFolder, dict[str, Any]]] = []
        if RunFolder(out).config.exists():
            found.append(("a run", RunFolder(out), {}))
        if folders := seed_folders(out):
            first = min(folders)  # some of the seeds may have yet to start, and so have no folder
            count = max(max(folders) - first + 1, seeds or 0)
            found.append(("a run of seeds", folders[first], {"seeds": count, "seed": first or None}))
        for what, folder, flags in found:
            flags |= {
                "module": folder.read_config().module,
                "minutes": asked["minutes"],
                "steps": asked["steps"],
            }
            words = ["meadowgym", "train", game.name, "--out", str(out), "--resume"]
            for name, value in flags.items():
                words += [] if value is None else [f"--{name}", flag_text(value)]
            advice.append(f"{out} holds {what}, which `{shlex.join(words)}` resumes.")
    if advice:
        raise ValueError(f"{wanted} holds no run to resume. {' '.join(advice)}")


def _list_settings(game: Game, algo: str, device: str, init: str | None, given: dict[str, Any]) -> None:
    usual = usual_settings(algo, game, device)
    if init is not None:
        given = settings_from(initial_weights(init, algo, game), usual, given)
    for name, value, doc in described(changed(usual, given)):
        click.echo(f"{f'{name}={value}':28} {doc}")


@click.command()
@with_game
@click.option(
    "--algo", type=click.Choice(ALGORITHMS), help=f"The trainer ({configs.DEFAULTS['algo']} by default)."
)
@click.option("--out", type=click.Path(path_type=Path), help="The run's folder (runs/GAME-ALGO by default).")
@click.option(
    "--minutes", type=float, help=f"Length, in minutes of learning ({configs.DEFAULT_MINUTES:g} by default)."
)
@click.option("--steps", type=int, help="Length, in the learner's moves. Such a run repeats from its seed.")
@click.option("--seed", type=int, help="Fixes the deals and the learner's random choices (0 by default).")
@click.option(
    "--set", "settings", multiple=True, callback=_settings, metavar="NAME=VALUE", help="Change a setting."
)
@click.option("--list-settings", is_flag=True, help="Show the trainer's settings for this game, and stop.")
@click.option("--init", metavar="PATH", help="Start from the network of a weights file, a run, or 'shipped'.")
@click.option("--module", metavar="FILE.py:CLASS", help="Train your own torch.nn.Module.")
@click.option(
    "--device",
    metavar="NAME",
    help="auto (the default, which is the CPU), cpu, cuda, or another torch device.",
)
@click.option("--threads", type=int, help="Every core by default.")
@click.option("--resume", is_flag=True, help="Go on from the folder's checkpoint.")
@click.option("--overwrite", is_flag=True, help="Replace the run in the folder.")
@click.option(
    "--evaluations", default=_PACE.evaluations, help="Evaluations against random and greedy; 0 for none."
)
@click.option("--eval-games", default=_PACE.eval_games, help="Games against each, on the validation split.")
@click.option("--checkpoint-seconds", default=_PACE.checkpoint_seconds, help="Time between checkpoints.")
@click.option("--seeds", type=int, help="Train this many seeds, from --seed on, and give their mean results.")
@click.option("--quiet", is_flag=True, help="No progress bar.")
def command(
    game: Game, out: Path | None, list_settings: bool, seeds: int | None, quiet: bool, **asked: Any
) -> None:
    """Train an agent for GAME."""
    algo = asked["algo"] or configs.DEFAULTS["algo"]
    device = asked["device"] or configs.DEFAULTS["device"]
    if list_settings:
        _list_settings(game, algo, device, asked["init"], asked["settings"])
        return
    if asked["resume"] and out is None and asked["algo"] is None:
        _refuse_resuming_elsewhere(game, seeds, asked)
    # A resumed run has a trainer and a device of its own.
    if (algo, device, asked["resume"]) == ("selfplay", "auto", False) and (card := first_card()):
        click.echo(f"Training on the CPU. To train on the {card}, add --device cuda.", err=True)
    out = out or _default_folder(game, algo)
    # A resumed run keeps its own options, so pass on only those that were typed.
    typed = click.get_current_context().params
    asked |= {name: value for name, value in game.options.items() if typed.get(name) is not None}
    try:
        if seeds is None:
            finished = [runs.train(game.name, out=out, progress_bar=not quiet, **asked)]
        else:
            by_seed = train_seeds(game.name, seeds, out=out, progress_bar=not quiet, **asked)
            finished = list(by_seed.values())
    except KeyboardInterrupt:
        how = "give --resume in place of --overwrite" if asked["overwrite"] else "add --resume"
        click.echo(f"Stopped. To go on from the last checkpoint in {out}, {how}.", err=True)
        raise SystemExit(_INTERRUPTED) from None
    for run in finished:
        verdict = f"; {_passing(run.passed_greedy)}" if asked["evaluations"] else ""
        click.echo(f"{run.folder}: {run.steps:,} steps in {run.minutes:.2f} minutes{verdict}")
    if seeds is not None:
        click.echo(f"\n{seeds_report(out, by_seed)}")
