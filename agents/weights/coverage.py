"""Whether weights were trained for a game's deck and rules."""

import shlex
import warnings
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from ...envs.engine.game import Game
from ...envs.engine.parts import Part
from ...envs.registry import flags_for
from ...envs.util.checks import listing
from .choice import SHIPPED_SOURCE
from .files import Weights

HOUSE_RULES = "house_rules"  # true in a header's `network`, if some of the training was with them
_HARMLESS = ("players", "reward")  # the first is refused if it differs, and agents do not read the second
# For each kind of weights, the trainer and the settings that tune them. td's defaults would undo too much.
TUNING: dict[str, tuple[str, dict[str, float]]] = {
    "value": ("td", {"learning_rate": 0.002, "building_bonus": 0}),
    "ppo": ("selfplay", {"learning_rate": 0.002, "entropy": 0.02}),
}


class UntrainedWarning(UserWarning):
    """A `UserWarning` that an agent is playing a deck or rule outside its training, and so may be weak.

    The message gives the command that fine-tunes the agent for those options.
    """


class TrainingRange(Protocol):
    """Without this part, any option that differs from the training's lies outside it."""

    def covers(self, game: Game, option: str, trained: Mapping[str, Any], house_rules: bool) -> bool:
        """Whether training with the options `trained` prepares for the game's other value of `option`."""

    def house_rules(self, game: Game, random: np.random.Generator) -> dict[str, Any]:
        """Some options, drawn at random, for a share of the training."""

    def new_rules(self, game: Game) -> list[str]:
        """The game's options that the first release's networks have no input for."""


TRAINING_RANGE = Part[TrainingRange]("training_range")


def _named(game: Game, options: list[str]) -> str:
    shown = {name: str(game.options[name]) for name in options}
    return listing(f"{name}={text}" if len(text) <= 40 else f"these {name}" for name, text in shown.items())


def new_rules(game: Game) -> list[str]:
    return TRAINING_RANGE.of(game).new_rules(game) if TRAINING_RANGE.is_in(game.name) else []


def refuse_new_rules(weights: Weights, game: Game) -> None:
    if options := new_rules(game):
        raise ValueError(f"{weights.source} has no input for {_named(game, options)}: use newer weights")


def untrained_options(weights: Weights, game: Game) -> list[str]:
    trained = type(game)().options | weights.options  # an option that they lack had its default
    others = [
        name for name, value in game.options.items() if value != trained[name] and name not in _HARMLESS
    ]
    if not TRAINING_RANGE.is_in(game.name):
        return others
    house_rules = weights.network.get(HOUSE_RULES) is True
    return [name for name in others if not TRAINING_RANGE.of(game).covers(game, name, trained, house_rules)]


def shortfall(weights: Weights, game: Game) -> str | None:
    """A sentence that names what the weights were not trained for, if there is any such thing."""
    options = untrained_options(weights, game)
    return f"{weights.source} was not trained for {_named(game, options)}." if options else None


def warn_if_untrained(weights: Weights, game: Game) -> None:
    if lack := shortfall(weights, game):
        init = "shipped" if weights.source.startswith(SHIPPED_SOURCE) else weights.source
        algo, settings = TUNING[weights.kind]
        words = ["meadowgym", "train", game.name, *flags_for(game), "--init", init, "--algo", algo]
        words += [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
        # From one place, so that it is shown once.
        warnings.warn(f"{lack} To tune it: {shlex.join(words)}", UntrainedWarning, stacklevel=1)
