"""One core's share of a run's games, played by search, and the targets from its latest rollouts."""

import dataclasses
from collections import deque
from typing import NamedTuple

import numpy as np

from ...agents.policy.inputs import Legal
from ...agents.policy.payoff import Payoff
from ...agents.search.tree.search import search
from ...agents.search.tree.settings import new_settings, paying
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.engine.view import View
from ..neural.learner import Learner
from ..neural.store import Store
from ..selfplay.collector import Tables
from ..selfplay.estimates import advantages
from .settings import AzSettings

_ROOT_NOISE = {"gumbel": 1.0, "puct": 0.25}  # as in their papers
_NEVER = 1e-30  # the chance of a move that is not to be played


class Targets(NamedTuple):
    """What one rollout teaches. Its positions are in `store`."""

    store: Store
    policy: Array  # for each legal action of each position
    values: Array  # (positions, players), the mover first


class Shard:
    def __init__(
        self, game: Game, games: int, seed: int, learner: Learner, settings: AzSettings, payoff: Payoff
    ) -> None:
        self._learner, self._settings, self._payoff = learner, settings, payoff
        self._tables = Tables(game, games, seed=seed, threads=1)
        noisy = new_settings(settings.simulations, seed, settings.method, noise=_ROOT_NOISE[settings.method])
        self._search = paying(noisy, *payoff)
        self.window: deque[Targets] = deque(maxlen=settings.window)

    def _judge(self, observations: Array, masks: Array) -> tuple[Legal, Array, Array]:
        inputs = self._learner.inputs(observations, masks)
        return inputs.legal, *self._learner.judge(inputs)

    def _evaluate(self, leaves: View) -> tuple[Array, Array]:
        legal, logits, values = self._judge(leaves.observations, leaves.masks)
        return legal.spread(logits, leaves.game.num_actions, 0), values

    def play(self) -> Array:
        """Play a rollout, and add its targets to the window. Return the final scores."""
        store, policies, settings = Store(), [], self._settings

        def think(observations: Array, masks: Array) -> tuple[Legal, Array, Array]:
            inputs = self._learner.inputs(observations, masks)
            legal, found = inputs.legal, search(self._tables.view(), self._evaluate, self._search, threads=1)
            store.add(inputs)
            policies.append(found.policy[legal.games, legal.actions])
            # Gumbel's choice is a sample already. PUCT's is drawn by the visits.
            odds = (
                legal.actions == found.actions[legal.games] if settings.method == "gumbel" else policies[-1]
            )
            return legal, np.log(odds + _NEVER), found.values

        moves = self._tables.play(think, settings.rollout, last_judge=self._judge)
        paid = dataclasses.replace(moves, rewards=self._payoff.paid(moves.rewards, moves.points))
        _, returns = advantages(paid, gae_lambda=settings.td_lambda)
        values = settings.td_lambda * returns + (1 - settings.td_lambda) * moves.values
        self.window.append(Targets(store, np.concatenate(policies), values.reshape(len(store), -1)))
        scores: Array = moves.scores[moves.done]
        return scores
