"""Value networks in weights files, and the agents that think with one."""

from typing import Any

import numpy as np

from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.util.files import PathLike
from ..compiled import CompiledAgent
from ..parts import VALUE_FEATURES
from ..weights.choice import chosen, weights_for
from ..weights.files import Weights
from .features import signature
from .network import NETWORK, aligned_zeros

KIND = "value"
_STORED = np.float16  # half the size, and no measurable loss of strength


def to_weights(game: Game, network: Array) -> Weights:
    arrays = {name: network[name][0].astype(_STORED) for name in NETWORK.names or ()}
    inputs = {"features": signature(VALUE_FEATURES.of(game).FEATURES)}
    return Weights(KIND, game.env_id, [game.players], game.options, arrays, inputs)


def to_network(game: Game, weights: Weights) -> Array:
    """The network of any value weights that read this game's features."""
    if weights.network.get("features") != signature(VALUE_FEATURES.of(game).FEATURES):
        raise ValueError(f"{weights.source} holds no value network for the features of {game.env_id}")
    network = aligned_zeros(NETWORK)
    for name in NETWORK.names or ():
        network[name][0] = weights.array(name, NETWORK[name].shape, _STORED)
    return network


class NetworkAgent(CompiledAgent):
    """`weights` is a run's folder, a weights file or loaded weights. The default is the shipped ones."""

    def __init__(
        self, seed: int = 0, weights: PathLike | Weights | None = None, threads: int | None = None
    ) -> None:
        super().__init__(seed, threads)
        self._weights = chosen(weights)
        self._networks: dict[tuple[str, int, str], Array] = {}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"_networks": {}}  # building one also imports the game's features

    def _prepare(self, game: Game) -> None:
        self._network(game)

    def _weights_for(self, game: Game) -> Weights:
        return weights_for(self._weights, KIND, game)

    def _network(self, game: Game) -> Array:
        key = game.env_id, game.players, str(game.options.get("cards"))
        if key not in self._networks:
            weights = self._weights_for(game)
            weights.check(KIND, game)
            self._networks[key] = to_network(game, weights)
        return self._networks[key]
