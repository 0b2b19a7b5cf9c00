"""`ppo`: a policy network from `ppo`, `selfplay` or `az`. The built-in ones run without torch."""

from functools import cached_property
from typing import Any

import numpy as np

from ...envs import registry
from ...envs.compiler.jit import kernel
from ...envs.engine.chance import uniform
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.engine.threads import run_rows, thread_count
from ...envs.engine.view import View
from ...envs.util.checks import seed_number
from ...envs.util.files import PathLike
from ...envs.util.formats import at
from ..base import Agent
from ..search.tree.root import SearchResult
from ..search.tree.search import search
from ..search.tree.settings import new_settings, paying
from ..weights.choice import chosen, weights_for
from ..weights.files import Weights
from .inputs import Legal, legal_list
from .module import ModuleSpec
from .networks import Network, network
from .payoff import Payoff
from .stored import checked_positions, trained_game

_GRAIN = 128  # the fewest games whose search repays a thread
_BLOCK = 1024  # stored positions that the network reads at once, which bounds its memory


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
    """An agent that plays a policy network trained by `selfplay`, `az` or `ppo`.

    `agents.load` returns one for the spec `"ppo"` and for a run of those trainers. To pass your own module as
    a Python class, import this class from `meadowgym.agents.policy.agent` and construct it yourself. Its
    `values` are the probabilities of the legal actions.

    Your module is called as `module(observations, masks)`. `observations` is an unscaled tensor of shape
    `(n, size)`. Its dtype is that of the module's parameters if they all share one, and float32 otherwise.
    `masks` is a bool tensor of shape `(n, actions)`. The module returns logits of shape `(n, actions)` and
    values of shape `(n, players)`.

    Args:
        seed: An integer of 0 or more, which seeds the sampling and the search.
        weights: The path of a run's folder or of a weights file, or `"v0"`. `None` means the shipped weights
            for whichever game is played.
        sample: If True, draw each move from the policy. If False, play the most probable move.
        module: Needed for a run that trained your own `torch.nn.Module`. Give its class, a
            `functools.partial` of the class, an instance, or `"file.py:Class"`.
        simulations: The simulations of tree search per move, an integer of 1 or more. `None` means no search.
        method: The search's rule, `"gumbel"` or `"puct"`. `None` means `"gumbel"`. It needs `simulations`.
        threads: The most threads that the search may use. `None` means every core. With `module`, it uses
            one.

    Raises:
        ValueError: An argument is out of range, or the weights file is damaged.
        FileNotFoundError: `weights` names a path that does not exist.
    """

    def __init__(
        self,
        seed: int = 0,
        weights: Weights | PathLike | None = None,
        sample: bool = False,
        module: ModuleSpec | None = None,
        simulations: int | None = None,
        method: str | None = None,
        threads: int | None = None,
    ) -> None:
        super().__init__(seed)
        if sample not in (True, False):
            raise ValueError(f"sample must be true or false, not {sample!r:.60}")
        self._search: Array | None = None
        if simulations is not None:
            self._search = new_settings(simulations, seed, method or "gumbel", noise=0)
        elif method is not None:
            raise ValueError("method is the rule of a search, so it needs simulations")
        self._weights = chosen(weights)
        self._sample, self._module = bool(sample), module
        self._threads = 1 if module is not None else thread_count(threads)  # a module may not bear threads
        self._built: tuple[Game, Network] | None = None

    def _weights_for(self, game: Game) -> Weights:
        return weights_for(self._weights, "ppo", game)

    def _network(self, game: Game) -> Network:
        built = self._built
        if built is None or (built[0].env_id, built[0].options) != (game.env_id, game.options):
            built = self._built = game, network(self._weights_for(game), game, self._module)
        return built[1]

    def _game(self, game: str | Game | None) -> Game:
        return self._trained_game if game is None else registry.game(game)

    @cached_property
    def _trained_game(self) -> Game:
        if not isinstance(self._weights, Weights):
            raise ValueError(
                'each game has its own shipped weights, so pass game=, such as "sour_solo" or '
                'envs.game("dandelions", players=3)'
            )
        return trained_game(self._weights)

    def predict(
        self, observations: Any, masks: Any, game: str | Game | None = None
    ) -> tuple[Array, Array | None]:
        """Compute the policy's probabilities and values for stored observations, without a running game.

        The inputs may be numpy arrays, tensors or lists. `...` stands for any leading axes, or none.

        Args:
            observations: The unscaled observations of the seat to move, of shape `(..., size)`, in any
                integer or float dtype.
            masks: The masks, of shape `(..., actions)`, which are True or 1 for each legal action.
            game: The observations' game, from `envs.game`, or its name if it had the default options. `None`
                means the game that the weights were trained on. The shipped weights need this argument.

        Returns:
            A pair of numpy arrays, `(probabilities, values)`. `probabilities` is float64 of shape
            `(..., actions)`, and 0 for illegal actions. `values` is float32 of shape `(..., players)`, with
            the seat to move first and the others in turn order. A value is the training reward still to come,
            which `payoff` describes. `values` is `None` for weights from the trainer `ppo`, and for `v0`.

        Raises:
            ValueError: A shape is wrong, an observation is scaled or is not that of the seat to move, a mask
                has no legal action, `game` is needed or does not fit the weights, or the agent has
                `simulations`.
        """
        if self._search is not None:
            raise ValueError(
                "a search needs a live game, so predict cannot search stored observations: "
                "load the agent without simulations"
            )
        game = self._game(game)
        policy, has_values = self._network(game), "payoff" in self._weights_for(game).network
        observations, masks = checked_positions(game, observations, masks)
        batch = masks.shape[:-1]
        observations, masks = observations.reshape(-1, game.layout.size), masks.reshape(-1, game.num_actions)
        probabilities, values = np.empty(masks.shape), np.empty((len(masks), game.players), np.float32)
        for start in range(0, len(masks), _BLOCK):
            rows = slice(start, start + _BLOCK)
            block, legal = np.array(observations[rows], order="C"), legal_list(masks[rows])
            if has_values:
                logits, values[rows] = policy.judge(block, legal)
            else:
                logits = policy.logits(block, legal)
            probabilities[rows] = legal.spread(legal.softmax(logits), game.num_actions, 0)
        return (
            probabilities.reshape(*batch, game.num_actions),
            values.reshape(*batch, game.players) if has_values else None,
        )

    def payoff(self, game: str | Game | None = None) -> Payoff:
        """Describe the reward that the policy's values estimate.

        Args:
            game: The game, as for `predict`.

        Returns:
            A payoff, with the attributes `reward`, `scale` and `lead`.

        Raises:
            ValueError: The weights have no values, or `game` is needed or does not fit the weights.
        """
        weights = self._weights_for(self._game(game))
        with at(weights.source):
            if "payoff" not in weights.network:
                raise ValueError(
                    "it has no value for each seat; --algo selfplay or az trains weights that do"
                )
            return Payoff.read(weights.network["payoff"])

    def evaluate(self, view: View) -> tuple[Array, Array]:
        """Run the network on a view. You can pass this method to `tree_search` as its `evaluate`.

        Args:
            view: An `envs.View` of the games.

        Returns:
            A pair of float32 arrays, `(logits, values)`. `logits` has shape `(games, actions)`, and is 0 for
            illegal actions. `values` has shape `(games, players)`, and is as for `predict`.

        Raises:
            ValueError: The weights have no values, or do not fit the game.
        """
        self.payoff(view.game)
        legal = legal_list(view.masks)
        logits, values = self._network(view.game).judge(view.observations, legal)
        return legal.spread(logits, view.game.num_actions, 0), values

    def _searched(self, view: View, settings: Array) -> SearchResult:
        """Each thread searches its own games, so that the network's work is shared too."""
        self._network(view.game)
        settings = paying(settings, *self.payoff(view.game))
        settings["seed"] = seed_number(self.seed)

        def share(start: int, stop: int) -> SearchResult:
            return search(view[start:stop], self.evaluate, settings, threads=1)

        shares = run_rows(share, len(view), self._threads, _GRAIN)
        return SearchResult(*map(np.concatenate, zip(*shares, strict=True)))

    def _probabilities(self, view: View) -> tuple[Legal, Array]:
        legal = legal_list(view.masks)
        if self._search is None:
            return legal, legal.softmax(self._network(view.game).logits(view.observations, legal))
        return legal, self._searched(view, self._search).policy[legal.games, legal.actions].astype(float)

    def act(self, view: View) -> Array:
        if self._search is not None and not self._sample:
            return self._searched(view, self._search).actions
        legal, probabilities = self._probabilities(view)
        chosen = np.zeros(len(view), np.int64)
        keys = view.keys(self.seed).view(np.int64)
        _choose(legal.starts, legal.actions, probabilities, keys, self._sample, chosen)
        return chosen

    def values(self, view: View) -> Array:
        legal, probabilities = self._probabilities(view)
        return legal.spread(probabilities, view.game.num_actions, np.nan)

    def value_unit(self, view: View) -> str:
        return "probability"
