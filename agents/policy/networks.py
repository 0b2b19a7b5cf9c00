"""The two networks of `ppo`, without torch. Arrays have the names and shapes of torch's `Linear` layers."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from ...envs.compiler.jit import kernel
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.util.checks import one_of, whole_number
from ...envs.util.formats import at
from ..weights.files import Weights
from .inputs import Describer, Legal

ACTIVATIONS = ("relu", "tanh")
MAX_LAYERS = 100


@kernel
def _accumulate(inputs: Array, weights: Array, outputs: Array, rectify: bool) -> None:
    """`outputs += inputs @ weights`, in one fixed order. BLAS would round a row by the size of its batch."""
    for row in range(len(inputs)):
        total = outputs[row]
        for source in range(len(weights)):
            value, fan = inputs[row, source], weights[source]
            if value > 0 or (value < 0 and not rectify):  # most are zero
                for unit in range(len(total)):
                    total[unit] += value * fan[unit]


class _Layer:
    def __init__(self, weights: Weights, name: str, inputs: int, outputs: int | None = None) -> None:
        self._weights = np.ascontiguousarray(weights.array(f"{name}.weight", (outputs, inputs)).T)
        self.width: int = self._weights.shape[1]
        self._bias = weights.array(f"{name}.bias", (self.width,))

    def __call__(self, inputs: Array, rectify: bool = False, plus: Array | None = None) -> Array:
        """With `rectify`, the inputs go through a ReLU first."""
        outputs: Array = (
            np.repeat(self._bias[None], len(inputs), axis=0) if plus is None else plus + self._bias
        )
        _accumulate(inputs, self._weights, outputs, rectify)
        return outputs


class Network(Protocol):
    def logits(self, observations: Array, legal: Legal) -> Array:
        """One for each legal action, as float32."""


class RowNetwork:
    """Scores every legal action with the same weights, from its row and its game's context."""

    def __init__(self, weights: Weights, game: Game) -> None:
        self._describe = Describer(game)
        with at(weights.source):
            one_of("its features", weights.network.get("features"), [self._describe.version])
        self._context = _Layer(weights, "context", self._describe.context_width)
        self._query = _Layer(weights, "query", self._context.width)
        self._row = _Layer(weights, "row", self._describe.row_width, self._query.width)
        self._mix = _Layer(weights, "mix", self._row.width)
        self._logit = _Layer(weights, "logit", self._mix.width, 1)

    def logits(self, observations: Array, legal: Legal) -> Array:
        contexts, rows = self._describe(observations, legal)
        queries = self._query(self._context(contexts), rectify=True)
        hidden = self._mix(self._row(rows, plus=queries[legal.games]), rectify=True)
        return self._logit(hidden, rectify=True).ravel()


class FlatNetwork:
    """A plain MLP from the unscaled observation to one logit an action."""

    def __init__(self, weights: Weights, game: Game) -> None:
        with at(weights.source):
            self._tanh = one_of("its activation", weights.network.get("activation"), ACTIVATIONS) == "tanh"
            count = whole_number("its number of layers", weights.network.get("layers"), 1, MAX_LAYERS)
        self._layers: list[_Layer] = []
        for index in range(count):
            inputs = self._layers[-1].width if self._layers else game.layout.size
            self._layers.append(
                _Layer(weights, f"layer{index}", inputs, game.num_actions if index == count - 1 else None)
            )

    def logits(self, observations: Array, legal: Legal) -> Array:
        values = self._layers[0](observations.astype(np.float32))
        for layer in self._layers[1:]:
            values = layer(np.tanh(values)) if self._tanh else layer(values, rectify=True)
        logits: Array = values[legal.games, legal.actions]
        return logits


_NETWORKS: dict[str, Callable[[Weights, Game], Network]] = {"rows": RowNetwork, "mlp": FlatNetwork}
POLICIES = tuple(_NETWORKS)


def network(weights: Weights, game: Game) -> Network:
    weights.check("ppo", game)
    with at(weights.source):
        policy = one_of("its policy", weights.network.get("policy"), POLICIES)
    return _NETWORKS[policy](weights, game)
