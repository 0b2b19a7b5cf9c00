"""MaskablePPO, one rollout and update at a time."""

from collections.abc import Mapping
from statistics import fmean
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.logger import Logger

from ...agents.policy.agent import PolicyAgent
from ...agents.weights.files import Weights
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.engine.view import Actor, View
from ..neural.league import SnapshotLeague
from ..neural.settings import PpoSettings
from ..neural.torch_learner import Muon, torch_device
from ..trainer import Setup, Slice, Trainer
from ..tuned import tuned
from ..vec_env import MeadowVecEnv
from .earlier_features import widened
from .exporting import start_from, weights_of
from .global_state import borrowed_global_state
from .policies import RowPolicy, ScaledObservations
from .rewards import PointsReward

_DEALS, _TORCH, _SNAPSHOTS = range(3)  # streams of chance
_LOGGED = (
    "entropy_loss",
    "policy_gradient_loss",
    "value_loss",
    "approx_kl",
    "clip_fraction",
    "learning_rate",
)


class _Rollouts(MaskableRolloutBuffer):
    """Keeps masks as bool, where SB3's float32 would take as much room as all else."""

    def reset(self) -> None:
        self.mask_dims = int(self.action_space.n)  # type: ignore[attr-defined]
        self.action_masks = np.empty((self.buffer_size, self.n_envs, self.mask_dims), bool)
        RolloutBuffer.reset(self)


class PpoTrainer(Trainer):
    settings: PpoSettings

    def __init__(self, setup: Setup, settings: PpoSettings) -> None:
        super().__init__(setup, settings)
        self._updates = 0
        self._playing = False  # False until games are dealt, also after `restore`
        self._league = None
        if setup.game.players > 1:
            self._league = SnapshotLeague(setup, settings, settings.baseline_share, self.weights, self._rival)
        self._env = MeadowVecEnv(
            setup.game,
            settings.envs,
            seed=self._seed(_DEALS),
            opponent=self._league,
            illegal="raise",
            observation="int8",
            threads=setup.threads,
        )
        self._device = torch_device(setup.device)
        with borrowed_global_state(self._seed(_TORCH), self._device, setup.threads):
            self.model = self._new_model()
        if setup.init:
            start_from(setup.init, self.model.policy)

    @classmethod
    def default_settings(cls, game: Game) -> PpoSettings:
        return PpoSettings(**tuned(game, "ppo"))

    @classmethod
    def idle_settings(cls, game: Game, settings: PpoSettings) -> dict[str, str]:
        return settings.idle(game)

    def _seed(self, stream: int) -> int:
        return self.setup.stream_seed(stream, self._updates)

    def _new_model(self) -> MaskablePPO:
        game, settings = self.setup.game, self.settings
        options: dict[str, Any] = {"game": game, "width": settings.width, "row_width": settings.row_width}
        if settings.policy == "mlp":
            options = {
                "net_arch": [settings.width] * 2,
                "activation_fn": torch.nn.ReLU,
                "features_extractor_class": ScaledObservations,
                "features_extractor_kwargs": {"scale": game.layout.scale},
            }
        model = MaskablePPO(
            RowPolicy if settings.policy == "rows" else "MlpPolicy",
            PointsReward(self._env, settings.point_reward),
            n_steps=settings.rollout,
            batch_size=settings.batch,
            n_epochs=settings.epochs,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip,
            rollout_buffer_class=_Rollouts,
            stats_window_size=settings.envs * settings.rollout,
            policy_kwargs=options | {"optimizer_class": Muon},
            device=self._device,
        )
        model.set_logger(Logger(None, []))
        return model

    def _rival(self, snapshot: Weights) -> Actor:
        return PolicyAgent(self._seed(_SNAPSHOTS), snapshot, sample=True)

    def advance(self, progress: float) -> Slice:
        model, settings = self.model, self.settings
        if self._league:
            self._league.refresh(self._updates, lambda: View(self._env.states()).tags)
        if not self._playing:
            self._env.seed(self._seed(_DEALS))
        model.lr_schedule = lambda _: settings.learning_rate * (1 - progress)
        model.ent_coef = settings.entropy * (1 - progress)
        steps = settings.envs * settings.rollout
        with borrowed_global_state(self._seed(_TORCH), self._device, self.setup.threads):
            model.learn(steps, log_interval=None, reset_num_timesteps=not self._playing)  # type: ignore[arg-type]
        self._playing, self._updates = True, self._updates + 1
        return Slice(steps, self._metrics())

    def _metrics(self) -> dict[str, float]:
        logged, games = self.model.logger.name_to_value, self.model.ep_info_buffer
        metrics = {name: float(logged[f"train/{name}"]) for name in _LOGGED}
        if games:
            metrics |= {
                "return": fmean(game["r"] for game in games),
                "moves": fmean(game["l"] for game in games),
            }
            games.clear()
        return metrics

    def weights(self) -> Weights:
        return weights_of(self.model.policy, self.setup.game)

    def agent(self) -> PolicyAgent:
        return PolicyAgent(weights=self.weights())

    def _tensors(self) -> dict[str, torch.Tensor]:
        optimiser = self.model.policy.optimizer
        assert isinstance(optimiser, Muon)
        network = {f"policy/{name}": tensor for name, tensor in self.model.policy.state_dict().items()}
        return network | optimiser.tensors(dict(self.model.policy.named_parameters()))

    def state(self) -> dict[str, Array]:
        state = {name: tensor.cpu().numpy().copy() for name, tensor in self._tensors().items()}
        snapshots = self._league.state() if self._league else {}
        return state | snapshots | {"updates": np.array(self._updates, np.uint32)}

    def upgraded(self, state: dict[str, Array]) -> dict[str, Array]:
        policy = self.model.policy
        if not isinstance(policy, RowPolicy):
            return state
        return {
            name: widened(name, torch.tensor(array), policy.describe).numpy() for name, array in state.items()
        }

    def restore(self, state: Mapping[str, Array]) -> None:
        """Games that were under way are dropped, and new ones are dealt."""
        for name, tensor in self._tensors().items():
            tensor.copy_(torch.as_tensor(state[name]))
        if self._league:
            self._league.restore(state)
        self._updates, self._playing = int(state["updates"]), False
