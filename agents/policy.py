"""`ppo`: a policy network that was trained by MaskablePPO. It runs without torch."""

import numpy as np

from ..envs.base import Game
from ..envs.core import Array
from ..envs.files import PathLike
from ..envs.view import View
from .base import Agent
from .policy_networks import Network, network
from .weights import Weights, load_weights, shipped_weights

_FRACTION_BITS = 53


class PolicyAgent(Agent):
    """Plays the policy's likeliest move or, with `sample`, draws one from its probabilities.

    `weights` is a weights file or a run's folder. By default, the package's weights play each game.
    """

    def __init__(
        self, seed: int = 0, weights: Weights | PathLike | None = None, sample: bool = False
    ) -> None:
        super().__init__(seed)
        if sample not in (True, False):
            raise ValueError(f"sample must be true or false, not {sample!r:.60}")
        self._weights = weights if weights is None or isinstance(weights, Weights) else load_weights(weights)
        self._sample = sample
        self._built: tuple[Game, Network] | None = None

    def _network(self, game: Game) -> Network:
        built = self._built
        if built is None or (built[0] is not game and built[0].options != game.options):
            built = self._built = game, network(self._weights or shipped_weights("ppo", game), game)
        return built[1]

    def _logits(self, view: View) -> Array:
        logits = self._network(view.game).logits(view.observations, view.masks)
        return np.where(view.masks, np.nan_to_num(logits, copy=False), -np.inf)

    def _odds(self, view: View) -> Array:
        """The probabilities, times a number for each game."""
        logits = self._logits(view)
        odds = np.zeros(logits.shape)
        games, actions = np.nonzero(view.masks)
        odds[games, actions] = np.exp(logits[games, actions].astype(float) - logits.max(axis=1)[games])
        return odds

    def act(self, view: View) -> Array:
        if not self._sample:
            best: Array = self._logits(view).argmax(axis=1)
            return best
        totals = self._odds(view).cumsum(axis=1)
        draws = (view.keys(self.seed) >> np.uint64(64 - _FRACTION_BITS)) * 2.0**-_FRACTION_BITS
        drawn: Array = (totals > (draws * totals[:, -1])[:, None]).argmax(axis=1)
        return drawn

    def values(self, view: View) -> Array:
        odds = self._odds(view)
        return np.divide(
            odds, odds.sum(axis=1, keepdims=True), out=np.full(odds.shape, np.nan), where=view.masks
        )

    def value_unit(self, view: View) -> str:
        return "probability"
