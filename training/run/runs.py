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
    """What `train` returns. `agents.load(run.folder)` loads the trained agent.

    Attributes:
        folder: The run's folder, a `pathlib.Path`.
        steps: How many moves the run has learned from, counting those before any resume.
        history: The rows of `progress.csv`, as a list of dicts from a metric's name to its number. Only the
            rows with an evaluation have the keys `eval/...`.
    """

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
    """Train an agent, or resume its training, and save the run in a folder.

    With `resume`, an argument that is `None` takes the saved run's value, except that `module` must be given
    again. Only the length, `device` and `threads` may then change.

    Your own `module` is called as `module(observations, masks)`. `observations` is an unscaled tensor of
    shape `(n, size)`. Its dtype is that of the module's parameters if they all share one, and float32
    otherwise. `masks` is a bool tensor of shape `(n, actions)`. The module returns logits of shape
    `(n, actions)` and values of shape `(n, players)`, with the seat to move first and the others in turn
    order.

    Args:
        game: A game's name, or a game from `envs.game`.
        out: The path of the run's folder.
        algo: The trainer, `"selfplay"`, `"az"`, `"td"` or `"ppo"`. `None` means `"selfplay"`.
        minutes: The run's total length, in minutes of learning. Compiling, evaluating and saving do not
            count. It is 5 if neither `minutes` nor `steps` is given.
        steps: The run's total length in the learner's moves, in place of `minutes`. It is rounded up to whole
            updates.
        seed: An integer of 0 or more, which seeds the deals and the learner. `None` means 0.
        settings: A dict of the trainer's settings to change, such as `{"learning_rate": 0.003}`.
        init: The weights to start from. Give the path of a run's folder or of a weights file, or `"shipped"`.
            They also fix the network's size.
        module: Your own `torch.nn.Module`, for `"selfplay"` and `"az"`. Give its class, a `functools.partial`
            of the class, an instance, or `"file.py:Class:name=value"`. A class receives `game` if its
            constructor has that parameter.
        device: The name of a torch device, such as `"cuda"`. `None` and `"auto"` mean the CPU.
        threads: The most threads to use. `None` means every core.
        resume: If True, continue the run in `out`.
        overwrite: If True, replace the run in `out`. The old run stays until the new one's first checkpoint.
        evaluations: How many times during the run to measure the agent against `random` and `greedy`, on
            validation deals. One more evaluation comes before any learning. 0 turns them all off.
        eval_games: How many games an evaluation plays against each opponent, 8 or more.
        checkpoint_seconds: The time between checkpoints, in seconds.
        progress_bar: If True, show a progress bar.
        callback: A function that is called after each update with a dict of metrics. The keys are `steps`,
            `minutes`, `cpu_minutes`, `progress` (0 to 1), `train/...` and, after an evaluation, `eval/...`.
            Numbers that it adds to the dict are logged. It returns True to end the run, and False or `None`
            to go on.
        **options: The game's options, such as `players=3`.

    Returns:
        The run, with its `folder`, `steps` and `history`.

    Raises:
        FileExistsError: `out` holds a run, and neither `resume` nor `overwrite` is True.
        FileNotFoundError: `init` names a path that does not exist.
        ValueError: An argument or setting is invalid, there is no run to resume, an argument contradicts the
            saved run, or another run is training in `out`. Or `callback` returns or logs an invalid value.
        ImportError: The trainer `"ppo"`, a module or a GPU is asked for, and the `train` extra is not
            installed.
        KeyboardInterrupt: Ctrl-C was pressed. The run is saved first, as it is when `callback` raises an
            exception.

    Warns:
        UserWarning: A setting or argument that you gave has no effect in this run.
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
