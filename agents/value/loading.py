"""Value networks in weights files, and the agents that think with one."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.util.files import PathLike
from ..compiled import CompiledAgent
from ..parts import VALUE_FEATURES
from ..weights.choice import chosen, weights_for
from ..weights.coverage import HOUSE_RULES, refuse_new_rules, warn_if_untrained
from ..weights.files import Weights
from .features import Design
from .network import aligned_zeros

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


class NetworkAgent(CompiledAgent):
    """`weights` is a run's folder, a weights file or loaded weights. The default is the shipped ones."""

    def __init__(
        self, seed: int = 0, weights: PathLike | Weights | None = None, threads: int | None = None
    ) -> None:
        super().__init__(seed, threads)
        self._weights = chosen(weights)
        self._networks: dict[tuple[str, str], Array] = {}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"_networks": {}}  # building one also imports the game's features

    def _prepare(self, game: Game) -> None:
        self._network(game)

    def _weights_for(self, game: Game) -> Weights:
        return weights_for(self._weights, KIND, game)

    def _network(self, game: Game) -> Array:
        key = game.env_id, str(game.options)
        if key not in self._networks:
            newest, weights = VALUE_FEATURES.of(game).DESIGNS[-1], self._weights_for(game)
            weights.check(KIND, game)
            if design_of(game, weights) != newest:
                refuse_new_rules(weights, game)
            warn_if_untrained(weights, game)
            self._networks = {key: to_network(game, weights)}  # only the last, as each takes megabytes
        return self._networks[key]
