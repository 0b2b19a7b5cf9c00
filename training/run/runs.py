"""Start or resume a training run."""

import dataclasses
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ... import envs
from ...agents.policy.module import ModuleSpec
from ...agents.weights.choice import FIRST_RELEASE, shipped_weights
from ...agents.weights.files import Weights, load_weights
from ...envs.engine.core import MAX_SEATS
from ...envs.engine.game import Game
from ...envs.util.checks import real_number, whole_number
from ...envs.util.extras import require
from ...envs.util.files import PathLike
from ...envs.util.formats import at
from ..trainer import Setup, Trainer, trainer_class
from . import ladder
from .configs import command_line, new_config, resumed_config, settings_of, warn_of_idle_settings
from .curves import plot_curves
from .folder import Config, RunFolder, Tally
from .loop import Loop, Pace, progress, save

DEFAULT_PACE = Pace(evaluations=10, eval_games=300, checkpoint_seconds=30.0, progress_bar=True)
_FEWEST_EVAL_GAMES = 2 * MAX_SEATS  # an interval needs two deals
_SHIPPED = "shipped"


@dataclass(frozen=True)
class Run:
    """A finished run. `agents.load(run.folder)` plays its agent."""

    folder: Path
    steps: int
    minutes: float  # of learning alone: no compiling, evaluation or saving
    history: list[dict[str, float]]  # the rows of progress.csv
    passed_greedy: dict[str, float] | None  # the row from which every evaluation beat greedy


def _first_weights(init: str, algo: str, game: Game) -> Weights:
    if init == _SHIPPED and not Path(init).exists():
        # `ppo` keeps its first network, which the later weights have outgrown.
        return shipped_weights(trainer_class(algo).kind, game, FIRST_RELEASE if algo == "ppo" else None)
    return load_weights(init)


def _module_name(module: ModuleSpec) -> str:
    if isinstance(module, str):
        return module
    return f"FILE.py:{getattr(module, '__name__', type(module).__name__)}"


def _trainer(config: Config, module: ModuleSpec | None, resuming: bool) -> Trainer:
    if config.module is not None and module is None:
        raise ValueError(
            f"this run stores only the arrays of your module, so give --module {config.module!s:.200} again"
        )
    game = envs.game(config.game, **config.options)
    init = None if resuming or config.init is None else _first_weights(config.init, config.algo, game)
    setup = Setup(game, config.seed, config.device, config.threads, init, module)
    return trainer_class(config.algo)(setup, settings_of(config, game))


def _start(config: Config, folder: RunFolder, module: ModuleSpec | None) -> tuple[Trainer, Tally]:
    # A trainer may refuse its settings, so no file is touched before there is one.
    trainer = _trainer(config, module, resuming=False)
    tally = Tally(
        init=trainer.setup.init.training if trainer.setup.init else {}, command=command_line(config)
    )
    with folder.replaced() as draft:
        draft.write_config(config)
        save(trainer, tally, draft)
    return trainer, tally


def _resume(
    saved: Config, config: Config, folder: RunFolder, module: ModuleSpec | None
) -> tuple[Trainer, Tally]:
    if folder.files() == [folder.config]:  # it was killed before its first checkpoint
        return _start(config, folder, module)
    trainer = _trainer(config, module, resuming=True)
    tally, state = folder.read_checkpoint(trainer)
    trainer.restore(state)
    tally.command = tally.command or command_line(saved)
    if progress(config, tally) < 1:
        tally.resumed.append({"steps": tally.steps, "command": f"{command_line(config)} --resume"})
    elif (config.steps, config.minutes) != (saved.steps, saved.minutes):
        warnings.warn("the run is that long already: steps and minutes give its whole length", stacklevel=3)
    save(trainer, tally, folder)
    folder.write_config(config)
    return trainer, tally


def train(
    game: str | Game,
    /,
    *,
    out: PathLike,
    algo: str | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    init: PathLike | None = None,
    module: ModuleSpec | None = None,
    device: str | None = None,
    threads: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    evaluations: int = DEFAULT_PACE.evaluations,
    eval_games: int = DEFAULT_PACE.eval_games,
    checkpoint_seconds: float = DEFAULT_PACE.checkpoint_seconds,
    progress_bar: bool = True,
    **options: Any,
) -> Run:
    """Train an agent into the folder `out`, for `minutes` (5) or for `steps`.

    `algo` is "ppo" (the default), "selfplay", "az" or "td", and `settings` changes its settings by name.
    `init` names weights, a run's folder or "shipped" to start from. `module` is your own `torch.nn.Module`,
    its class or "file.py:Class". The defaults are seed 0, device "auto" and every core. Other keywords are
    the game's options. With `resume`, what is not given comes from the saved run, except `module`, and
    only the length, `device` and `threads` may differ from it.
    """
    require("train")
    if resume and overwrite:
        raise ValueError("choose one of resume and overwrite")
    pace = Pace(
        whole_number("evaluations", evaluations, 0, 10_000),
        whole_number("eval_games", eval_games, _FEWEST_EVAL_GAMES, 1_000_000),
        real_number("checkpoint_seconds", checkpoint_seconds, 0, 1e6),
        progress_bar,
    )
    if not evaluations and eval_games != DEFAULT_PACE.eval_games:
        warnings.warn("eval_games has no effect, since evaluations is 0", stacklevel=2)
    given: dict[str, Any] = {"algo": algo, "minutes": minutes, "steps": steps, "seed": seed, "device": device}
    given |= {"threads": threads, "settings": dict(settings or {}), "init": init and os.fspath(init)}
    given["module"] = None if module is None else _module_name(module)
    asked = {name: value for name, value in given.items() if value is not None}
    options = {name: value for name, value in options.items() if value is not None}
    if isinstance(game, Game):
        options, game = game.options | options, game.name

    folder = RunFolder(out)
    if resume:
        saved = folder.read_config()
        with at(folder.config):  # so that a fault in the file is not taken for one in the call
            resumed_config(saved, saved.game, {}, {})
        config = resumed_config(saved, game, options, asked)
    else:
        config = new_config(envs.game(game, **options), asked)
        warn_of_idle_settings(config, envs.game(game, **options))
    with folder.claimed():
        if not resume and not overwrite:
            folder.refuse_existing()
        trainer, tally = _resume(saved, config, folder, module) if resume else _start(config, folder, module)
        Loop(trainer, config, folder, tally, pace).run()
    passed = ladder.passing(tally.history, trainer.setup.game.players)
    return Run(folder.path, tally.steps, tally.seconds / 60, tally.history, passed)


def train_seeds(
    game: str, count: int, /, *, out: PathLike, seed: int | None, resume: bool, **asked: Any
) -> list[Run]:
    """Train `count` seeds, each in its own folder under `out`, and plot their curves together there."""
    first = seed or 0
    seeds = range(first, first + whole_number("seeds", count, 1, 1000))
    folders = {number: RunFolder(Path(out, f"seed-{number}")) for number in seeds}
    if not resume and not asked.get("overwrite"):
        for folder in folders.values():
            folder.refuse_existing()
    runs = []
    for number, folder in folders.items():
        if (
            resume and number != first and not folder.files()
        ):  # it has yet to start, and does so as the first did
            folder.path.mkdir(exist_ok=True)
            folder.write_config(dataclasses.replace(folders[first].read_config(), seed=number))
        runs.append(
            train(game, out=folder.path, seed=number, resume=resume and bool(folder.files()), **asked)
        )
    config = folders[first].read_config()
    rules = envs.game(config.game, **config.options)
    if all(ladder.evaluated(run.history, rules.players) for run in runs):
        plot_curves(Path(out, "curves.png"), rules, config.algo, [run.history for run in runs])
    return runs
