"""The two built-in policies, without torch. Arrays have the names and shapes of torch's `Linear` layers."""

from typing import NamedTuple, Protocol

import numpy as np

from ...envs.engine.core import MAX_SEATS, Array
from ...envs.engine.game import Game
from ...envs.util.checks import one_of, whole_number
from ...envs.util.formats import at
from ..weights.coverage import refuse_new_rules, warn_if_untrained
from ..weights.files import Weights
from .inputs import Describer, Inputs, Legal
from .layers import Head, Linear, padded
from .module import ModuleNetwork, ModuleSpec

ACTIVATIONS = ("relu", "tanh")
MAX_LAYERS = 100


def _layer(weights: Weights, name: str, inputs: int, outputs: int | None = None) -> tuple[Array, Array]:
    weight = weights.array(f"{name}.weight", (outputs, inputs))
    return weight, weights.array(f"{name}.bias", (len(weight),))


class Outputs(NamedTuple):
    logits: Array  # one for each legal action
    values: Array  # (positions, players), the mover first
    hidden: list[Array]  # the hidden layers' outputs, for backpropagation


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
        self.context = Linear(*_layer(weights, "context", self._describe.context_width))
        self.query = Linear(*_layer(weights, "query", self.context.width))
        self.row = Linear(*_layer(weights, "row", self._describe.row_width, self.query.width))
        self.mix = Linear(*_layer(weights, "mix", self.row.width))
        self.logit = Head(*_layer(weights, "logit", self.mix.width, 1))
        if "payoff" in weights.network:
            self.critic, self._players = Linear(*_layer(weights, "critic", self.context.width)), game.players
            self.value = Head(*_layer(weights, "value", self.critic.width, MAX_SEATS))

    def _policy(self, inputs: Inputs) -> tuple[Array, list[Array]]:
        assert inputs.actions is not None
        context = self.context(inputs.positions)
        rows = self.row(inputs.actions, plus=self.query(context, relu=False), owners=inputs.legal.games)
        mixed = self.mix(rows)
        return self.logit(mixed), [context, rows, mixed]

    def forward(self, inputs: Inputs) -> Outputs:
        logits, hidden = self._policy(inputs)
        critic = self.critic(hidden[0])
        values = self.value(critic, units=self._players)
        return Outputs(logits, values.reshape(-1, self._players), [*hidden, critic])

    def logits(self, observations: Array, legal: Legal) -> Array:
        return self._policy(Inputs(legal, *self._describe(observations, legal)))[0]

    def judge(self, observations: Array, legal: Legal) -> tuple[Array, Array]:
        return self.forward(Inputs(legal, *self._describe(observations, legal)))[:2]


class FlatNetwork:
    """A plain MLP from the unscaled observation to one logit an action."""

    def __init__(self, weights: Weights, game: Game) -> None:
        with at(weights.source):
            self._tanh = one_of("its activation", weights.network.get("activation"), ACTIVATIONS) == "tanh"
            count = whole_number("its number of layers", weights.network.get("layers"), 1, MAX_LAYERS)
        self.layers: list[Linear] = []
        width, self._players = game.layout.size, game.players
        for index in range(count - 1):
            self.layers.append(Linear(*_layer(weights, f"layer{index}", width)))
            width = self.layers[-1].width
        self.logit = Head(*_layer(weights, f"layer{count - 1}", width, game.num_actions))
        if "payoff" in weights.network:
            self.value = Head(*_layer(weights, "value", width, game.players))

    def _policy(self, inputs: Inputs) -> tuple[Array, list[Array]]:
        hidden = [np.ascontiguousarray(inputs.positions) if self.layers else padded(inputs.positions)]
        for layer in self.layers:
            hidden.append(np.tanh(layer(hidden[-1], relu=False)) if self._tanh else layer(hidden[-1]))
        return self.logit(hidden[-1], inputs.legal), hidden

    def forward(self, inputs: Inputs) -> Outputs:
        logits, hidden = self._policy(inputs)
        values = self.value(hidden[-1], units=self._players)
        return Outputs(logits, values.reshape(-1, self._players), hidden)

    def logits(self, observations: Array, legal: Legal) -> Array:
        return self._policy(Inputs(legal, observations))[0]

    def judge(self, observations: Array, legal: Legal) -> tuple[Array, Array]:
        return self.forward(Inputs(legal, observations))[:2]


NETWORKS: dict[str, type[RowNetwork | FlatNetwork]] = {"rows": RowNetwork, "mlp": FlatNetwork}
POLICIES = tuple(NETWORKS)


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
    built = ModuleNetwork(weights, game, module) if policy == "module" else NETWORKS[policy](weights, game)
    warn_if_untrained(weights, game)
    return built
