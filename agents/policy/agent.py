"""`ppo`: a policy network from `ppo` or `selfplay`. The built-in ones run without torch."""

import math

import numpy as np

from ...envs.compiler.jit import kernel
from ...envs.engine.chance import uniform
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.engine.view import View
from ...envs.util.files import PathLike
from ...envs.util.formats import at
from ..base import Agent
from ..weights.choice import chosen, weights_for
from ..weights.files import Weights
from .inputs import Legal, legal_list
from .module import ModuleSpec
from .networks import Network, network
from .payoff import Payoff


@kernel
def _softmax(starts: Array, logits: Array, probabilities: Array) -> None:
    for game in range(len(starts) - 1):
        own, top, total = range(starts[game], starts[game + 1]), -math.inf, 0.0
        for index in own:
            top = max(top, logits[index])
        for index in own:
            probabilities[index] = math.exp(logits[index] - top)
            total += probabilities[index]
        for index in own:
            probabilities[index] /= total


@kernel
def _choose(
    starts: Array, actions: Array, probabilities: Array, keys: Array, sample: bool, chosen: Array
) -> None:
    for game in range(len(chosen)):
        best, left = starts[game], uniform(keys[game])
        for index in range(starts[game], starts[game + 1]):
            if left >= 0 if sample else probabilities[index] > probabilities[best]:
                best = index
            left -= probabilities[index]
            chosen[game] = actions[best]


class PolicyAgent(Agent):
    """Plays the policy's likeliest move or, with `sample`, draws one from its probabilities.

    `weights` is a weights file or a run's folder. By default, the package's weights play each game.
    `module` names the class of a run that trained your own `torch.nn.Module`.
    """

    _module: ModuleSpec | None = None  # release 0.1.0's pickles lack it

    def __init__(
        self,
        seed: int = 0,
        weights: Weights | PathLike | None = None,
        sample: bool = False,
        module: ModuleSpec | None = None,
    ) -> None:
        super().__init__(seed)
        if sample not in (True, False):
            raise ValueError(f"sample must be true or false, not {sample!r:.60}")
        self._weights = chosen(weights)
        self._sample, self._module = bool(sample), module
        self._built: tuple[Game, Network] | None = None

    def _weights_for(self, game: Game) -> Weights:
        return weights_for(self._weights, "ppo", game)

    def _network(self, game: Game) -> Network:
        built = self._built
        if built is None or (built[0] is not game and built[0].options != game.options):
            built = self._built = game, network(self._weights_for(game), game, self._module)
        return built[1]

    def _probabilities(self, view: View) -> tuple[Legal, Array]:
        legal = legal_list(view.masks)
        probabilities = np.empty(len(legal.games))
        _softmax(legal.starts, self._network(view.game).logits(view.observations, legal), probabilities)
        return legal, probabilities

    def payoff(self, game: Game) -> Payoff:
        """What the values of `evaluate` predict."""
        weights = self._weights_for(game)
        with at(weights.source):
            if "payoff" not in weights.network:
                raise ValueError("it has no value for each seat; --algo selfplay trains weights that do")
            return Payoff.read(weights.network["payoff"])

    def evaluate(self, view: View) -> tuple[Array, Array]:
        """Logits (games, actions), 0 where illegal, and values (games, players), the mover first."""
        self.payoff(view.game)
        legal, logits = legal_list(view.masks), np.zeros(view.masks.shape, np.float32)
        logits[legal.games, legal.actions], values = self._network(view.game).judge(view.observations, legal)
        return logits, values

    def act(self, view: View) -> Array:
        legal, probabilities = self._probabilities(view)
        chosen = np.zeros(len(view), np.int64)
        keys = view.keys(self.seed).view(np.int64)
        _choose(legal.starts, legal.actions, probabilities, keys, self._sample, chosen)
        return chosen

    def values(self, view: View) -> Array:
        legal, probabilities = self._probabilities(view)
        values = np.full(view.masks.shape, np.nan)
        values[legal.games, legal.actions] = probabilities
        return values

    def value_unit(self, view: View) -> str:
        return "probability"
