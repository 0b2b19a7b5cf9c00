"""AlphaZero. `_update` is the whole algorithm, and `_gradients` is its loss."""

import numpy as np
import torch

from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ..neural.trainer import LEARNING, Measures, ShardedTrainer, Share, summary
from ..trainer import Slice
from ..tuned import tuned
from .settings import AzSettings
from .shard import Shard

_TINY = 1e-30


class AzTrainer(ShardedTrainer[Shard]):
    settings: AzSettings

    @classmethod
    def default_settings(cls, game: Game) -> AzSettings:
        return AzSettings(**tuned(game, "az"))

    @classmethod
    def idle_settings(cls, game: Game, settings: AzSettings) -> dict[str, str]:
        return settings.idle(game)

    def _update(self, progress: float) -> Slice:
        settings, shared = self.settings, (self._learner, self.settings, self._payoff)
        rate, moves = settings.learning_rate * (1 - progress), settings.envs * settings.rollout
        self._deal(lambda games, seed: Shard(self.setup.game, games, seed, *shared))
        scores, chance = self._on_each_shard(self._play), np.random.default_rng(self._seed(LEARNING))
        logged: list[Measures] = []
        for _ in range(-(-settings.epochs * moves // settings.batch)):
            shares = self._on_each_shard(self._gradients, chance.spawn(len(self._shards)))
            gradients, measures = zip(*shares, strict=True)
            self._learner.step(rate, gradients)
            logged += measures
        return Slice(moves, summary(logged, rate, np.concatenate(scores)))

    def _play(self, shard: Shard) -> Array:
        return shard.play()

    def _gradients(self, shard: Shard, chance: np.random.Generator) -> Share:
        """Of the policy's cross-entropy and the values' squared error, on moves from one recent rollout."""
        targets = shard.window[chance.integers(len(shard.window))]
        size = min(self.settings.batch // len(self._shards), len(targets.store))
        rows = np.sort(chance.choice(len(targets.store), size, replace=False))
        inputs = targets.store.take(rows)
        logits, values = self._learner.forward(inputs)

        # The cross-entropy's gradient for each logit is plain, and torch carries it back from there.
        wanted = targets.policy[targets.store.action_numbers(rows, inputs.legal)]
        policy = inputs.legal.softmax(logits.detach().contiguous().cpu().numpy())
        slopes = torch.from_numpy((policy - wanted) / size).to(logits)
        value_loss = torch.nn.functional.mse_loss(values, torch.from_numpy(targets.values[rows]).to(values))
        gradients = self._learner.gradients(logits @ slopes + self.settings.value_weight * value_loss)
        policy_loss = -float(wanted @ np.log(policy + _TINY)) / size
        return gradients, {"policy_loss": policy_loss, "value_loss": value_loss.item()}
