"""Self-play PPO. `_update` is the whole algorithm, and `_gradients` is its loss."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch

from ...agents.policy.agent import PolicyAgent
from ...agents.weights.coverage import HOUSE_RULES, TRAINING_RANGE
from ...agents.weights.files import Weights
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ..neural.league import SnapshotLeague
from ..neural.trainer import LEARNING, SNAPSHOTS, Measures, ShardedTrainer, Share, summary
from ..trainer import Setup, Slice
from ..tuned import tuned
from .loss import policy_loss
from .settings import SelfplaySettings
from .shard import Shard

_EPSILON = 1e-8


class SelfplayTrainer(ShardedTrainer[Shard]):
    settings: SelfplaySettings

    def __init__(self, setup: Setup, settings: SelfplaySettings) -> None:
        if settings.house_rules:
            TRAINING_RANGE.of(setup.game)  # a game that has none says so now
        super().__init__(setup, settings)
        self._league = None
        if setup.game.players > 1 and settings.opponent_share:
            baseline_share = settings.baseline_share / settings.opponent_share
            self._league = SnapshotLeague(setup, settings, baseline_share, self.weights, self._rival)

    @classmethod
    def default_settings(cls, game: Game) -> SelfplaySettings:
        return SelfplaySettings(**tuned(game, "selfplay"))

    @classmethod
    def idle_settings(cls, game: Game, settings: SelfplaySettings) -> dict[str, str]:
        return settings.idle(game)

    def _update(self, progress: float) -> Slice:
        rate, bonus = self.settings.learning_rate * (1 - progress), self.settings.entropy * (1 - progress)
        shared = self._learner, self.settings, self._payoff, self._league
        self._deal(lambda games, seed: Shard(self.setup.game, games, seed, *shared))
        moves, scores = zip(*self._on_each_shard(self._play), strict=True)
        logged: list[Measures] = []
        for rows in self._minibatches(moves):
            shares = self._on_each_shard(self._gradients, rows, [bonus] * len(rows))
            gradients, measures = zip(*filter(None, shares), strict=True)
            self._learner.step(rate, gradients)
            logged += measures
        return Slice(sum(moves), summary(logged, rate, np.concatenate(scores)))

    def _play(self, shard: Shard) -> tuple[int, Array]:
        """A rollout: how many moves the policy made, and the scores of the games that ended."""
        if self._league:
            self._league.refresh(
                self._updates, lambda: np.concatenate([each.own.contested_tags() for each in self._shards])
            )
        scores = shard.play()
        return len(shard.experience.actions), scores

    def _minibatches(self, moves: Sequence[int]) -> Iterator[tuple[Array, ...]]:
        """Each has some rows of every shard's experience. An epoch takes each row once."""
        chance, count = np.random.default_rng(self._seed(LEARNING)), -(-sum(moves) // self.settings.batch)
        for _ in range(self.settings.epochs if count else 0):
            yield from zip(*(np.array_split(chance.permutation(own), count) for own in moves), strict=True)

    def _gradients(self, shard: Shard, rows: Array, bonus: float) -> Share | None:
        if not len(rows):
            return None
        batch = shard.experience.take(np.sort(rows))  # memory is quicker read in order
        inputs = shard.store.take(batch.positions)
        logits, values = self._learner.forward(inputs)
        advantages = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + _EPSILON)
        loss, measures = policy_loss(
            inputs.legal, logits, batch.actions, batch.log_probs, advantages, self.settings.clip, bonus
        )
        value_loss = torch.nn.functional.mse_loss(values, torch.from_numpy(batch.returns).to(values.device))
        gradients = self._learner.gradients(loss + self.settings.value_weight * value_loss)
        return gradients, measures | {"value_loss": value_loss.item()}

    def _rival(self, snapshot: Weights) -> PolicyAgent:
        return self._learner.agent(snapshot, self._seed(SNAPSHOTS), sample=True)

    def weights(self) -> Weights:
        weights = super().weights()
        varied = {HOUSE_RULES: True} if self.settings.house_rules else {}
        return dataclasses.replace(weights, network=weights.network | varied)

    def state(self) -> dict[str, Array]:
        return super().state() | (self._league.state() if self._league else {})

    def restore(self, state: Mapping[str, Array]) -> None:
        super().restore(state)
        if self._league:
            self._league.restore(state)
