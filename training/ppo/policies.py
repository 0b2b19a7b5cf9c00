"""The torch side of the two policies. `agents/policy/networks.py` runs the same sums without torch."""

import math
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from ...agents.policy.inputs import Describer, Legal, legal_list
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.util.checks import listing
from ..neural.initial import row_layers
from .earlier_features import widened

_IMPOSSIBLE = -1e8  # as a logit; infinity would make the entropy NaN
_OF_OTHER_POLICIES = (
    *("net_arch", "activation_fn", "ortho_init", "normalize_images"),
    *("features_extractor_class", "features_extractor_kwargs", "share_features_extractor"),
)


def _array(values: Any) -> Array:
    return np.asarray(values.cpu() if isinstance(values, Tensor) else values)


def _as_int8(observations: Array) -> Array:
    if observations.dtype == np.int8:
        return observations
    with np.errstate(invalid="ignore"):
        whole = observations.astype(np.int8)
    if not np.array_equal(whole, observations):
        raise ValueError(
            "RowPolicy works out its features from unscaled observations, and these are scaled or "
            'normalised: use observation="raw" or "int8", and VecNormalize only with norm_obs=False'
        )
    return whole


class ScaledObservations(BaseFeaturesExtractor):
    """For a plain MLP: SB3 does not scale flat observations."""

    scale: Tensor

    def __init__(self, observation_space: spaces.Box, scale: Array) -> None:
        super().__init__(observation_space, len(scale))
        self.register_buffer("scale", torch.tensor(scale), persistent=False)

    def forward(self, observations: Tensor) -> Tensor:
        return observations * self.scale


class RowPolicy(MaskableActorCriticPolicy):
    """A policy for MaskablePPO that scores each legal action with the same small network.

    Use it as `MaskablePPO(RowPolicy, env, policy_kwargs={"game": env.game})`. The env's `observation` must be
    `"raw"` or `"int8"`. Scaled or normalised observations raise `ValueError` when the policy is called.

    Args:
        *args: The observation space, action space and learning rate schedule, which MaskablePPO passes.
        game: The env's game, `env.game`.
        width: The number of units that read the whole position.
        row_width: The number of units that read each action's features.
        **kwargs: Other arguments of sb3-contrib's `MaskableActorCriticPolicy`, such as `optimizer_class`.

    Warns:
        UserWarning: An argument that sets the layers of other policies, such as `net_arch`, is given. It is
            ignored.
    """

    context: nn.Linear
    query: nn.Linear
    row: nn.Linear
    mix: nn.Linear
    logit: nn.Linear
    critic: nn.Linear
    value: nn.Linear

    def __init__(self, *args: Any, game: Game, width: int = 128, row_width: int = 64, **kwargs: Any) -> None:
        self.game, self.width, self.row_width, self.describe = game, width, row_width, Describer(game)
        if idle := [name for name in _OF_OTHER_POLICIES if name in kwargs]:
            warnings.warn(f"RowPolicy has layers of its own, and no use for {listing(idle)}", stacklevel=2)
        super().__init__(*args, **kwargs)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        own = {"game": self.game, "width": self.width, "row_width": self.row_width}
        usual = super()._get_constructor_parameters()
        return {name: usual[name] for name in usual if name not in _OF_OTHER_POLICIES} | own

    def _build(self, lr_schedule: Schedule) -> None:
        for name, (inputs, outputs, gain) in row_layers(self.describe, self.width, self.row_width, 1).items():
            self.add_module(name, linear := nn.Linear(inputs, outputs))
            nn.init.orthogonal_(linear.weight, gain)
            nn.init.zeros_(linear.bias)
        options: dict[str, Any] = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **options)
        self.optimizer.register_load_state_dict_post_hook(self._widen_optimizer_state)

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        """A saved model may have read an earlier version of the features."""
        tensors = {name: widened(name, tensor, self.describe) for name, tensor in state_dict.items()}
        return super().load_state_dict(tensors, *args, **kwargs)

    def _widen_optimizer_state(self, optimizer: torch.optim.Optimizer) -> None:
        for name, parameter in self.named_parameters():
            state = optimizer.state.get(parameter, {})
            for key, value in state.items():
                state[key] = widened(name, value, self.describe) if isinstance(value, Tensor) else value

    def _tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def _look(self, observations: Any, legal: Legal) -> tuple[Tensor, Tensor]:
        contexts, rows = map(self._tensor, self.describe(_as_int8(_array(observations)), legal))
        return self.context(contexts).relu_(), rows

    def _value(self, context: Tensor) -> Tensor:
        values: Tensor = self.value(self.critic(context).relu_())
        return values

    def _choices(self, observations: Any, masks: Any) -> tuple[Tensor, Tensor, Tensor]:
        """The context, then each game's legal actions and their log-probabilities, padded to one length."""
        if masks is None:
            masks = np.ones((len(observations), self.game.num_actions), bool)
        legal = legal_list(_array(masks).reshape(len(observations), -1))
        context, rows = self._look(observations, legal)
        hidden = self.row(rows).add_(self.query(context).index_select(0, self._tensor(legal.games)))
        logits = self.logit(self.mix(hidden.relu_()).relu_())

        shape = len(context), int(np.diff(legal.starts).max(initial=1))
        places = legal.games * shape[1] + np.arange(len(rows)) - legal.starts[legal.games]
        actions = np.zeros(math.prod(shape), np.int64)
        actions[places] = legal.actions
        padded = logits.new_full(actions.shape, _IMPOSSIBLE).index_copy(0, self._tensor(places), logits[:, 0])
        return context, self._tensor(actions).view(shape), padded.view(shape).log_softmax(1)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Array | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        context, actions, log_probs = self._choices(obs, action_masks)
        if deterministic:
            slots = log_probs.argmax(1, keepdim=True)
        else:
            totals = log_probs.exp().cumsum(1)
            slots = torch.searchsorted(totals, torch.rand_like(totals[:, :1]) * totals[:, -1:])
        return actions.gather(1, slots)[:, 0], self._value(context), log_probs.gather(1, slots)[:, 0]

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        context, legal, log_probs = self._choices(obs, action_masks)
        slots = (legal == actions[:, None]).byte().argmax(1, keepdim=True)  # the first match is no padding
        entropy = -(log_probs.exp() * log_probs).sum(1)
        return self._value(context), log_probs.gather(1, slots)[:, 0], entropy

    def predict_values(self, obs: Any) -> Tensor:
        return self._value(self._look(obs, legal_list(np.empty((len(obs), 0), bool)))[0])

    def get_distribution(self, obs: Any, action_masks: Array | None = None) -> MaskableDistribution:
        _, actions, log_probs = self._choices(obs, action_masks)
        logits = log_probs.new_full((len(actions), self.game.num_actions), _IMPOSSIBLE)
        return self.action_dist.proba_distribution(logits.scatter_reduce(1, actions, log_probs, "amax"))
