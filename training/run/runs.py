"""Start or resume a training run."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ... import envs
from ...agents.policy.module import ModuleSpec, given_arguments, module_name, recorded_arguments
from ...agents.weights.files import Weights
from ...envs.engine.core import MAX_SEATS
from ...envs.engine.game import Game
from ...envs.util.checks import real_number, whole_number
from ...envs.util.files import PathLike
from ...envs.util.formats import at
from ..trainer import Setup, Trainer, trainer_class, usual_settings
from . import ladder
from .callbacks import Callback
from .configs import DEFAULTS, command_line, new_config, resumed_config, settings_of, warn_of_idle_settings
from .folder import Config, RunFolder, Tally
from .initial import initial_weights, settings_from
from .loop import Loop, Pace, progress, save, start_folder

DEFAULT_PACE = Pace(evaluations=10, eval_games=300, checkpoint_seconds=30.0, progress_bar=True)
_FEWEST_EVAL_GAMES = 2 * MAX_SEATS  # an interval needs two deals


@dataclass(frozen=True)
class Run:
    """A finished run. `agents.load(run.folder)` plays its agent."""

    folder: Path
    steps: int
    minutes: float  # of learning alone: no compiling, evaluation or saving
    history: list[dict[str, float]]  # the rows of progress.csv
    passed_greedy: dict[str, float] | None  # the row from which every evaluation beat greedy


def plan(game: Game, asked: dict[str, Any]) -> tuple[Config, Weights | None]:
    """A new run's configuration, and the weights that it starts from, whose network it takes."""
    asked, init = DEFAULTS | asked, None
    if asked["init"] is not None:
        init = initial_weights(asked["init"], asked["algo"], game)
        if init.network.get("policy") == "module" and asked["module"] is None:
            raise ValueError(f"{init.source} holds only the arrays of your module, so give --module too")
        usual = usual_settings(asked["algo"], game, asked["device"])
        asked["settings"] = settings_from(init, usual, asked.get("settings", {}))
        asked["module_arguments"] = recorded_arguments(init) | asked["module_arguments"]
    return new_config(game, asked), init


def new_trainer(config: Config, module: ModuleSpec | None, init: Weights | None) -> Trainer:
    if config.module is not None and module is None:
        raise ValueError(
            f"this run stores only the arrays of your module, so give --module {config.module!s:.200} again"
        )
    game = envs.game(config.game, **config.options)
    setup = Setup(game, config.seed, config.device, config.threads, init, module, config.module_arguments)
    return trainer_class(config.algo)(setup, settings_of(config, game))


def _start(config: Config, module: ModuleSpec | None, init: Weights | None) -> tuple[Trainer, Tally]:
    trainer = new_trainer(config, module, init)
    return trainer, Tally(init=init.training if init else {}, command=command_line(config))


def _resume(
    saved: Config, config: Config, folder: RunFolder, module: ModuleSpec | None
) -> tuple[Trainer, Tally]:
    if folder.files() == [folder.config]:  # it was killed before its first checkpoint
        game = envs.game(config.game, **config.options)
        init = None if config.init is None else initial_weights(config.init, config.algo, game)
        trainer, tally = _start(config, module, init)
        start_folder(trainer, config, tally, folder)
        return trainer, tally
    trainer = new_trainer(config, module, init=None)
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
    callback: Callback | None = None,
    **options: Any,
) -> Run:
    """Train an agent into the folder `out`, for `minutes` (5) or for `steps`.

    `algo` is "selfplay" (the default), "az", "td" or "ppo", and `settings` changes its settings by name.
    `init` names weights, a run's folder or "shipped" to start from, and the network's settings come from
    those weights. `module` is your own `torch.nn.Module`, its class, a `functools.partial` of that, or
    "file.py:Class:name=value,...". The defaults are seed 0, device "auto" and every core. Other keywords are
    the game's options. With `resume`, what is not given comes from the saved run, except `module`, and only
    the length, `device` and `threads` may differ from it. With `overwrite`, the folder's earlier run stays
    until the new one reaches a checkpoint or its end.

    `callback(metrics)` is called after each update, with a dict of `steps`, `minutes`, `cpu_minutes`,
    `progress` (0 to 1), the update's `train/...` and, if an evaluation followed it, `eval/...`. Numbers that
    it adds to the dict are logged. If it returns True, the run ends. If it raises, the run is saved first.
    """
    if callback is not None and not callable(callback):
        raise ValueError(f"callback must be a function of the run's metrics, not {callback!r:.60}")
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
    if module is not None:
        given |= {"module": module_name(module), "module_arguments": given_arguments(module)}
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
        config, weights = plan(envs.game(game, **options), asked)
        warn_of_idle_settings(config, envs.game(game, **options))
    with folder.claimed():
        replacing = overwrite and bool(folder.files())
        if resume:
            trainer, tally = _resume(saved, config, folder, module)
        else:
            if not overwrite:
                folder.refuse_existing()
            trainer, tally = _start(config, module, weights)  # it may refuse its settings
            if not replacing:
                start_folder(trainer, config, tally, folder)
        Loop(trainer, config, folder, tally, pace, callback, replacing).run()
    passed = ladder.passing(tally.history, trainer.setup.game.players)
    return Run(folder.path, tally.steps, tally.seconds / 60, tally.history, passed)
