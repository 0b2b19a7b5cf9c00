"""AlphaZero, from top to bottom: the loss, an update, and a rollout that is played by search.

By default it is Gumbel AlphaZero: Danihelka et al., "Policy improvement by planning with Gumbel" (2022).
"""

from collections import deque
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...agents.policy.inputs import Legal
from ...agents.search.tree.search import search
from ...agents.search.tree.settings import new_settings, paying
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.engine.view import View
from ...envs.util.checks import MAX_SEED
from ..neural.learner import Block, Loss, Metrics
from ..neural.trainer import NeuralTrainer, summary
from ..selfplay.collector import Tables
from ..selfplay.estimates import paid_advantages
from ..trainer import Setup, Slice
from ..tuned import tuned
from .settings import AzSettings

if TYPE_CHECKING:
    from torch import Tensor

_ROOT_NOISE = {"gumbel": 1.0, "puct": 0.25}  # as in their papers
_TINY = 1e-30


class Targets(NamedTuple):
    """Arrays, which a learner in torch turns into tensors."""

    policy: Any  # the search's, for each legal action of each position, end to end
    values: Any  # (positions, players), the mover first


def az_loss(
    log_probs: "Tensor", values: "Tensor", targets: Targets, *, value_weight: float
) -> tuple["Tensor", Metrics]:
    policy_loss = -(targets.policy * log_probs).sum() / len(values)
    value_loss = (values - targets.values).square().mean()
    return policy_loss + value_weight * value_loss, {"policy_loss": policy_loss, "value_loss": value_loss}


def az_gradients(
    legal: Legal, logits: Array, values: Array, targets: Targets, *, value_weight: float
) -> tuple[Array, Array, Metrics]:
    """The gradients of `az_loss`, for the fast path."""
    policy, errors = legal.softmax(logits).astype(np.float32), values - targets.values
    metrics = {
        "policy_loss": -(targets.policy @ np.log(policy + _TINY)) / len(values),
        "value_loss": np.vdot(errors, errors) / errors.size,
    }
    return policy - targets.policy, errors * (2 * value_weight / values.shape[1]), metrics


class AzTrainer(NeuralTrainer):
    settings: AzSettings

    def __init__(self, setup: Setup, settings: AzSettings) -> None:
        super().__init__(setup, settings)
        self._window: deque[list[Block]] = deque(maxlen=settings.window)  # the latest rollouts

    @classmethod
    def default_settings(cls, game: Game) -> AzSettings:
        return AzSettings(**tuned(game, "az"))

    def _update(self, progress: float, rng: np.random.Generator) -> Slice:
        settings, moves = self.settings, self.settings.envs * self.settings.rollout
        played, scores = zip(*self._on_each_shard(self._rollout, rng), strict=True)
        self._window.append([block for each in played for block in each])
        blocks = [block for rollout in self._window for block in rollout]

        learning_rate = settings.learning_rate * (1 - progress)
        loss = Loss(az_loss, az_gradients, {"value_weight": settings.value_weight})
        fresh = len(self._window[-1])  # blocks in a rollout
        count = min(max(round(fresh * settings.batch / moves), 1), len(blocks))  # and in a minibatch
        logged: list[Metrics] = []
        for _ in range(-(-settings.epochs * fresh // count)):
            drawn = rng.choice(len(blocks), count, replace=False)
            minibatch = [blocks[index]._replace(seed=int(rng.integers(MAX_SEED))) for index in drawn]
            logged += self._learner.update(minibatch, loss, learning_rate)
        return Slice(moves, summary(logged, learning_rate, scores))

    def _evaluate(self, leaves: View) -> tuple[Array, Array]:
        inputs = self._learner.inputs(leaves.game, leaves.observations, leaves.masks)
        logits, values = self._learner.predict(inputs)
        return inputs.legal.spread(logits, leaves.game.num_actions, 0), values

    def _rollout(self, tables: Tables, rng: np.random.Generator) -> tuple[list[Block], Array]:
        learner, settings, method = self._learner, self.settings, self.settings.method
        noisy = new_settings(
            settings.simulations, int(rng.integers(MAX_SEED)), method, noise=_ROOT_NOISE[method]
        )
        moves, seen = tables.blank_moves(settings.rollout), []
        for step in range(settings.rollout):
            found = search(tables.view(), self._evaluate, paying(noisy, *self._payoff), self._shard_threads)
            for rows in self._blocks(tables.policy_rows(), len(tables)):
                inputs = learner.inputs(*tables.observe(rows))
                seen.append(
                    (step, rows, inputs, found.policy[rows[inputs.legal.games], inputs.legal.actions])
                )
            moves.values[step], moves.actions[step] = found.values, found.actions
            if method == "puct":  # Gumbel's choice is a sample already, and this one is drawn by the visits
                visit = rng.integers(found.visits.sum(axis=1, keepdims=True))
                moves.actions[step] = (found.visits.cumsum(axis=1) > visit).argmax(axis=1)
            tables.step(moves, step)
        moves.last_values[:] = learner.values(*tables.observe())

        _, returns = paid_advantages(moves, self._payoff, 1.0, settings.td_lambda)
        values = settings.td_lambda * returns + (1 - settings.td_lambda) * moves.values
        blocks = [Block(inputs, Targets(policy, values[step][rows])) for step, rows, inputs, policy in seen]
        return blocks, moves.scores[moves.done]

    def _deal(self, games: int, seed: int) -> Tables:
        return Tables(self.setup.game, games, seed=seed, threads=self._shard_threads)

    def restore(self, state: Mapping[str, Array]) -> None:
        super().restore(state)
        self._window.clear()
