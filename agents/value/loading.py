"""Value networks in weights files, and the agents that think with one."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...envs.compiler.jit import kernel
from ...envs.engine.core import RUNNING, Array
from ...envs.engine.game import Game
from ...envs.util.files import PathLike
from ..compiled import Choices, CompiledAgent
from ..parts import VALUE_FEATURES
from ..weights.choice import chosen, weights_for
from ..weights.coverage import HOUSE_RULES, refuse_new_rules, warn_if_untrained
from ..weights.files import Weights
from . import afterstates
from .features import Design
from .network import aligned_zeros, forecast

KIND = "value"
_STORED = np.float16  # half the size, and no measurable loss of strength


def to_weights(game: Game, network: Array, house_rules: bool = False) -> Weights:
    design = VALUE_FEATURES.of(game).DESIGNS[-1]
    arrays = {name: network[name][0].astype(_STORED) for name in design.shape.network.names or ()}
    header = {"features": design.signature} | ({HOUSE_RULES: True} if house_rules else {})
    return Weights(KIND, game.env_id, [game.players], game.options, arrays, header)


def widened(arrays: Mapping[str, Array], old: Design, new: Design) -> Array:
    """A network of the new design that works out what these arrays of the old one do."""
    network = aligned_zeros(new.shape.network)
    for name, array in arrays.items():
        network[name][0][tuple(map(slice, array.shape))] = array
    first = network["w1"][0]
    first[:, old.inputs :] = 0
    first[old.shape.contexts :] = first[: old.shape.contexts].mean(axis=0)
    return network


def design_of(game: Game, weights: Weights) -> Design:
    for design in VALUE_FEATURES.of(game).DESIGNS:
        if weights.network.get("features") == design.signature:
            return design
    raise ValueError(f"{weights.source} holds no value network for the features of {game.env_id}")


def to_network(game: Game, weights: Weights) -> Array:
    """The network of any value weights that read this game's features, or earlier ones."""
    design, layers = design_of(game, weights), design_of(game, weights).shape.network
    arrays = {name: weights.array(name, layers[name].shape, _STORED) for name in layers.names or ()}
    return widened(arrays, design, VALUE_FEATURES.of(game).DESIGNS[-1])


@kernel
def _remove_common_part(
    states: Array, actions: Array, values: Array, evaluator: afterstates.Evaluator
) -> None:
    for i in range(len(states)):
        s = states[i]
        if s.status != RUNNING:
            continue
        evaluator.actions[0] = actions[i]
        afterstates.weigh(evaluator, s, 1)
        common = 0.0
        for place in range(s.players):
            common += forecast(evaluator.activations[0], place) / s.players
        for action in range(values.shape[1]):
            values[i, action] -= common


class NetworkAgent(CompiledAgent):
    """`weights` is a run's folder, a weights file or loaded weights. The default is the shipped ones."""

    def __init__(
        self, seed: int = 0, weights: PathLike | Weights | None = None, threads: int | None = None
    ) -> None:
        super().__init__(seed, threads)
        self._weights = chosen(weights)
        self._networks: dict[tuple[str, str], tuple[Array, int]] = {}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"_networks": {}}  # building one also imports the game's features

    def _prepare(self, game: Game) -> None:
        self._loaded(game)

    def _weights_for(self, game: Game) -> Weights:
        return weights_for(self._weights, KIND, game)

    def _loaded(self, game: Game) -> tuple[Array, int]:
        """The game's network, and how many features it reads."""
        key = game.env_id, str(game.options)
        if key not in self._networks:
            designs, weights = VALUE_FEATURES.of(game).DESIGNS, self._weights_for(game)
            weights.check(KIND, game)
            if design_of(game, weights) == designs[0] != designs[-1]:  # only the first lacks the rules
                refuse_new_rules(weights, game)
            warn_if_untrained(weights, game)
            # Only the last is kept, as each takes megabytes.
            self._networks = {key: (to_network(game, weights), design_of(game, weights).inputs)}
        return self._networks[key]

    def _evaluator(self, game: Game) -> afterstates.Evaluator:
        network, inputs = self._loaded(game)
        return afterstates.new_evaluator(game, network, inputs=inputs)

    def _as_leads(self, game: Game, choices: Choices) -> None:
        """Take the cost of the rounds out of the values. All seats pay it alike, and their leads sum to 0."""
        if game.players > 1 and VALUE_FEATURES.of(game).A_ROUND:
            _remove_common_part(*choices, self._evaluator(game))

    def _choose_and_value(self, game: Game, choices: Choices) -> None:
        self._choose(game, choices)
        self._as_leads(game, choices)
