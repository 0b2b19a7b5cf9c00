"""The two built-in policies, without torch. Arrays have the names and shapes of torch's `Linear` layers."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from ...envs.compiler.jit import kernel
from ...envs.engine.core import MAX_SEATS, Array
from ...envs.engine.game import Game
from ...envs.util.checks import one_of, whole_number
from ...envs.util.formats import at
from ..weights.coverage import refuse_new_rules, warn_if_untrained
from ..weights.files import Weights
from .inputs import Describer, Legal
from .module import ModuleNetwork, ModuleSpec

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

    def judge(self, observations: Array, legal: Legal) -> tuple[Array, Array]:
        """The logits, and values (games, players), the mover first. Only weights with a payoff have those."""


class RowNetwork:
    """Scores every legal action with the same weights, from its row and its game's context."""

    def __init__(self, weights: Weights, game: Game) -> None:
        with at(weights.source):
            self._describe = Describer(game, weights.network.get("features") or "")
        if not self._describe.is_newest:
            refuse_new_rules(weights, game)
        self._context = _Layer(weights, "context", self._describe.context_width)
        self._query = _Layer(weights, "query", self._context.width)
        self._row = _Layer(weights, "row", self._describe.row_width, self._query.width)
        self._mix = _Layer(weights, "mix", self._row.width)
        self._logit = _Layer(weights, "logit", self._mix.width, 1)
        if "payoff" in weights.network:
            self._critic, self._players = _Layer(weights, "critic", self._context.width), game.players
            self._value = _Layer(weights, "value", self._critic.width, MAX_SEATS)

    def _look(self, observations: Array, legal: Legal) -> tuple[Array, Array]:
        contexts, rows = self._describe(observations, legal)
        context = self._context(contexts)
        queries = self._query(context, rectify=True)
        hidden = self._mix(self._row(rows, plus=queries[legal.games]), rectify=True)
        return self._logit(hidden, rectify=True).ravel(), context

    def logits(self, observations: Array, legal: Legal) -> Array:
        return self._look(observations, legal)[0]

    def judge(self, observations: Array, legal: Legal) -> tuple[Array, Array]:
        logits, context = self._look(observations, legal)
        values = self._value(self._critic(context, rectify=True), rectify=True)
        return logits, np.ascontiguousarray(values[:, : self._players])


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
        if "payoff" in weights.network:
            self._value = _Layer(weights, "value", inputs, game.players)

    def _heads(self, observations: Array, *heads: _Layer) -> list[Array]:
        """Each head reads what the last layer does."""
        values, rectify = observations.astype(np.float32), False
        for layer in self._layers[:-1]:
            values = layer(values, rectify)
            values, rectify = (np.tanh(values), False) if self._tanh else (values, True)
        return [head(values, rectify) for head in heads]

    def logits(self, observations: Array, legal: Legal) -> Array:
        logits: Array = self._heads(observations, self._layers[-1])[0][legal.games, legal.actions]
        return logits

    def judge(self, observations: Array, legal: Legal) -> tuple[Array, Array]:
        logits, values = self._heads(observations, self._layers[-1], self._value)
        return logits[legal.games, legal.actions], values


_NETWORKS: dict[str, Callable[[Weights, Game], Network]] = {"rows": RowNetwork, "mlp": FlatNetwork}
POLICIES = tuple(_NETWORKS)


def network(weights: Weights, game: Game, module: ModuleSpec | None = None) -> Network:
    weights.check("ppo", game)
    with at(weights.source):
        policy = one_of("its policy", weights.network.get("policy"), (*POLICIES, "module"))
        if policy == "module" and module is None:
            raise ValueError(
                "it holds only the arrays of your module, so add :module=FILE.py:Class to its name"
            )
        if policy != "module" and module is not None:
            raise ValueError(f"it holds the built-in policy {policy}, so it takes no module")
    built = ModuleNetwork(weights, game, module) if policy == "module" else _NETWORKS[policy](weights, game)
    warn_if_untrained(weights, game)
    return built
