"""Self-play PPO, from top to bottom: the loss, an update, and a rollout.

The method is that of Schulman et al., "Proximal Policy Optimization Algorithms" (2017), with a value for
each seat and a softmax over the legal actions alone.
"""

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...agents.policy.agent import PolicyAgent
from ...agents.weights.coverage import HOUSE_RULES, TRAINING_RANGE
from ...agents.weights.files import Weights
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.factories import gpu_named
from ...envs.util.checks import MAX_SEED, is_cuda
from ..neural.league import SnapshotLeague
from ..neural.learner import Block, Learner, Loss, Metrics, split
from ..neural.trainer import SNAPSHOTS, NeuralTrainer, summary
from ..trainer import Setup, Slice
from ..tuned import tuned, tuned_for_gpu
from .collector import Tables
from .gradients import ppo_gradients
from .settings import SelfplaySettings
from .shard import Backend, Shard

if TYPE_CHECKING:
    from torch import Tensor


class Targets(NamedTuple):
    """A row for each move: arrays, which a learner in torch turns into tensors."""

    chosen: Any  # where the action that was played stands in the list of legal actions
    log_probs: Any  # of that action, when it was played
    advantages: Any
    returns: Any  # (moves, players), the mover first


def ppo_loss(
    log_probs: "Tensor",
    values: "Tensor",
    targets: Targets,
    *,
    clip: float,
    entropy_weight: float,
    value_weight: float,
) -> tuple["Tensor", Metrics]:
    """`log_probs` has one for each legal action of each position, end to end."""
    log_ratio = log_probs[targets.chosen] - targets.log_probs
    ratio = log_ratio.exp()
    gain = (ratio * targets.advantages).minimum(ratio.clamp(1 - clip, 1 + clip) * targets.advantages).mean()
    entropy = -(log_probs.exp() * log_probs).sum() / len(values)
    value_loss = (values - targets.returns).square().mean()
    return value_weight * value_loss - gain - entropy_weight * entropy, {
        "policy_gradient_loss": -gain,
        "entropy": entropy,
        "approx_kl": (ratio - 1 - log_ratio).mean(),
        "clip_fraction": ((ratio - 1).abs() > clip).float().mean(),
        "value_loss": value_loss,
    }


class SelfplayTrainer(NeuralTrainer):
    settings: SelfplaySettings
    _backend = Backend()

    def __init__(self, setup: Setup, settings: SelfplaySettings) -> None:
        super().__init__(setup, settings)
        if settings.house_rules:
            TRAINING_RANGE.of(setup.game)  # a game that has none says so now
            self._learner.header[HOUSE_RULES] = True
        self._league = None
        if setup.game.players > 1 and settings.opponent_share:
            self._league = SnapshotLeague(
                dataclasses.replace(setup, threads=self._shard_threads),
                settings,
                settings.baseline_share / settings.opponent_share,
                self.weights,
                self._rival,
            )

    @classmethod
    def default_settings(cls, game: Game) -> SelfplaySettings:
        return SelfplaySettings(**tuned(game, "selfplay"))

    @classmethod
    def gpu_settings(cls, game: Game) -> dict[str, Any]:
        return tuned_for_gpu(game)

    def _new_learner(self) -> Learner:
        if not is_cuda(self.setup.device):
            return super()._new_learner()
        gpu = gpu_named(self.setup.device)
        from ..gpu.learner import GpuLearner
        from ..gpu.tables import gpu_backend

        self._backend = gpu_backend(gpu)
        return GpuLearner(gpu, self.setup, self.settings, self._payoff)

    def _update(self, progress: float, rng: np.random.Generator) -> Slice:
        settings = self.settings
        if self._league:
            self._league.refresh(
                self._updates, lambda: np.concatenate([shard.own.contested_tags() for shard in self._shards])
            )
        played, scores = zip(*self._on_each_shard(self._play_shard, rng), strict=True)
        blocks = [block for each in played for block in each]

        left = 1 - progress  # the learning rate and the entropy bonus fall in a straight line to 0
        terms = {
            "clip": settings.clip,
            "entropy_weight": settings.entropy * left,
            "value_weight": settings.value_weight,
        }
        loss, learning_rate = Loss(ppo_loss, ppo_gradients, terms), settings.learning_rate * left
        logged: list[Metrics] = []
        for _ in range(settings.epochs):
            shuffled = [blocks[index] for index in rng.permutation(len(blocks))]
            for minibatch in split(shuffled, settings.envs * settings.rollout // settings.batch):
                logged += self._learner.update(minibatch, loss, learning_rate)
        return Slice(sum(block.size for block in blocks), summary(logged, learning_rate, scores))

    def _play_shard(self, shard: Shard, rng: np.random.Generator) -> tuple[list[Block], Array]:
        """A rollout of each of its tables, and the final scores under the run's own options."""
        played, scores = zip(*(self._rollout(tables, rng) for tables in shard.next_tables()), strict=True)
        return [block for each in played for block in each], scores[0]

    def _rollout(self, tables: Tables, rng: np.random.Generator) -> tuple[list[Block], Array]:
        """Its arrays are numpy's, or tensors on a GPU."""
        learner, settings, backend = self._learner, self.settings, self._backend
        moves, seen = tables.blank_moves(settings.rollout), []
        for step in range(settings.rollout):
            for rows in self._blocks(tables.policy_rows(), len(tables)):
                inputs, seed = learner.inputs(*tables.observe(rows)), int(rng.integers(MAX_SEED))
                logits, moves.values[step, rows] = learner.predict(inputs, seed)
                chosen, moves.log_probs[step, rows] = backend.sample_actions(inputs.legal, logits, seed)
                moves.actions[step, rows] = inputs.legal.actions[chosen]
                seen.append((step, rows, inputs, chosen, seed))
            tables.step(moves, step)  # the opponent moves in the other rows
        moves.last_values[:] = learner.values(*tables.observe(), int(rng.integers(MAX_SEED)))

        advantages, returns = backend.paid_advantages(
            moves, self._payoff, settings.gamma, settings.gae_lambda
        )
        if len(own := advantages[moves.learned]):
            mean = own.mean()  # numpy and torch differ on what `std` means
            advantages = (advantages - mean) / (((own - mean) ** 2).mean() ** 0.5 + 1e-8)
        blocks = []
        for step, rows, inputs, chosen, seed in seen:
            targets = Targets(
                chosen, moves.log_probs[step][rows], advantages[step][rows], returns[step][rows]
            )
            blocks.append(Block(inputs, targets, seed))
        return blocks, moves.scores[moves.done]

    def _deal(self, games: int, seed: int) -> Shard:
        game, threads = self.setup.game, self._shard_threads
        return Shard(game, games, seed, threads, self.settings, self._league, self._backend.tables)

    def _rival(self, snapshot: Weights) -> PolicyAgent:
        return PolicyAgent(self._seed(SNAPSHOTS), snapshot, sample=True, module=self.setup.module)

    def state(self) -> dict[str, Array]:
        return super().state() | (self._league.state() if self._league else {})

    def restore(self, state: Mapping[str, Array]) -> None:
        super().restore(state)
        if self._league:
            self._league.restore(state)
