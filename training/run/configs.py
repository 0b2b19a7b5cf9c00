"""From what a user asks for to a run's configuration, and from that back to a command."""

import dataclasses
import shlex
import warnings
from typing import Any

from ... import envs
from ...envs.engine.game import Game
from ...envs.engine.threads import thread_count
from ...envs.registry import flag_text, flags_for
from ...envs.util.checks import MAX_SEED, listing, real_number, seed_number, whole_number
from ..settings import changed
from ..trainer import trainer_class, usual_settings
from .folder import Config

DEFAULTS: dict[str, Any] = {
    "algo": "selfplay",
    "seed": 0,
    "minutes": None,
    "steps": None,
    "init": None,
    "device": "auto",
    "threads": None,
    "module": None,
    "module_arguments": {},
}
DEFAULT_MINUTES = 5.0
_MAX_MINUTES = 1e6
# With the options, the settings and a module's recorded arguments, these may not change on resuming.
_FIXED = ("game", "algo", "seed", "init")


def settings_of(config: Config, game: Game) -> Any:
    return changed(usual_settings(config.algo, game, config.device), config.settings)


def new_config(game: Game, asked: dict[str, Any]) -> Config:
    """Check the choices in `asked`, and fill in the rest."""
    asked = DEFAULTS | asked
    minutes, steps = asked["minutes"], asked["steps"]
    if steps is None:
        minutes = real_number("minutes", DEFAULT_MINUTES if minutes is None else minutes, 1e-4, _MAX_MINUTES)
    elif minutes is None:
        steps = whole_number("steps", steps, 1, MAX_SEED)
    else:
        raise ValueError("give the run's length in minutes or in steps, not in both")
    trainer = trainer_class(asked["algo"])
    if asked["module"] is not None and not trainer.takes_module:
        raise ValueError(f"{asked['algo']} cannot train your own module: use --algo selfplay or az")
    settings = changed(usual_settings(asked["algo"], game, asked["device"]), asked.get("settings", {}))
    return Config(
        game=game.name,
        env=game.env_id,
        options=game.options,
        algo=asked["algo"],
        settings=dataclasses.asdict(settings),
        seed=seed_number(asked["seed"]),
        minutes=minutes,
        steps=steps,
        init=asked["init"],
        device=str(asked["device"]),
        threads=thread_count(asked["threads"]),
        module=asked["module"],
        module_arguments=dict(asked["module_arguments"]),
    )


def resumed_config(saved: Config, name: str, options: dict[str, Any], asked: dict[str, Any]) -> Config:
    """The saved run with a new length, device or thread count. All else asked for must agree with it."""
    if name != saved.game:
        raise ValueError(f"this run plays {saved.game}, so it cannot resume on {name}")
    if asked.get("algo", saved.algo) != saved.algo:
        raise ValueError(f"this run has algo={saved.algo!r}, which cannot change on resuming")
    if "module" in asked and saved.module is None:
        raise ValueError("this run has a built-in policy, so it cannot resume with a module")
    kept = dataclasses.asdict(saved)
    if "minutes" in asked or "steps" in asked:
        kept |= {"minutes": None, "steps": None}
    game = envs.game(name, **saved.options | options)
    merged = {
        "settings": saved.settings | asked.get("settings", {}),
        "module_arguments": saved.module_arguments | asked.get("module_arguments", {}),
    }
    config = new_config(game, kept | asked | merged)
    if config.env != saved.env:
        raise ValueError(f"this run was on {saved.env}, and cannot resume on {config.env}")
    old, new = (
        {key: getattr(c, key) for key in _FIXED}
        | c.options
        | c.settings
        | {f"a module with {name}": value for name, value in c.module_arguments.items()}
        for c in (saved, config)
    )
    if differences := [f"{key}={old[key]!r:.60}" for key in old if old[key] != new.get(key)]:
        raise ValueError(f"this run has {listing(differences)}, which cannot change on resuming")
    return config


def warn_of_idle_settings(config: Config, game: Game) -> None:
    """They are not refused, as one dict of settings may serve several games."""
    trainer = trainer_class(config.algo)
    idle = trainer.idle_settings(game, settings_of(config, game))
    if config.module is not None:
        idle |= dict.fromkeys(("policy", "width", "row_width"), "the network is your own module")
    for name, reason in idle.items():
        if config.settings[name] != getattr(usual_settings(config.algo, game, config.device), name):
            warnings.warn(f"the setting {name} has no effect, since {reason}", stacklevel=3)


def command_line(config: Config) -> str:
    """The command that starts this run, less its folder."""
    game = envs.game(config.game, **config.options)
    usual = usual_settings(config.algo, game, config.device)
    flags = {name: getattr(config, name) for name in ("algo", "minutes", "steps", "seed", "threads", "init")}
    flags["module"] = config.module
    flags["device"] = None if config.device == DEFAULTS["device"] else config.device
    words = ["meadowgym", "train", config.game, *flags_for(game)]
    for name, value in flags.items():
        words += [] if value is None else [f"--{name}", flag_text(value)]
    for name, value in config.settings.items():
        words += [] if value == getattr(usual, name) else ["--set", f"{name}={flag_text(value)}"]
    return shlex.join(words)
