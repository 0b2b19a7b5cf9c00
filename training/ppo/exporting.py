"""From a MaskablePPO model to plain arrays, and back."""

import copy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from torch import nn

from ... import envs
from ...agents.policy.agent import PolicyAgent
from ...agents.weights.files import Weights, save_weights
from ...envs.adapters.common import in_form
from ...envs.engine.game import Game
from ...envs.util.files import PathLike
from ..neural.initial import check_start, taken_from
from .observations import learned_form
from .policies import RowPolicy

_ACTIVATIONS: dict[type[nn.Module], str] = {nn.ReLU: "relu", nn.Tanh: "tanh"}
_PROBES = 8
_PROBE_MOVES = 16  # the exported policy is compared with the model after each, in `_PROBES` games
_TOLERANCE = 5e-3  # of a probability; a GPU may round to 10 bits
_OTHER_FORMATS = (
    ".onnx",
    ".pt",
    ".pth",
    ".pt2",
    ".ckpt",
    ".safetensors",
    ".h5",
    ".keras",
    ".pb",
    ".tflite",
    ".pkl",
)
_UNSUPPORTED = (
    "only RowPolicy can be exported, or MlpPolicy with ReLU or Tanh whose features extractor at most "
    "scales each input; wrap any other model in a class with act(view)"
)


def _flat_layers(policy: Any) -> dict[str, nn.Linear]:
    layers = [*policy.mlp_extractor.policy_net, policy.action_net]
    linear = [layer for layer in layers if isinstance(layer, nn.Linear)]
    return {f"layer{index}": layer for index, layer in enumerate(linear)}


def _network(policy: Any) -> dict[str, Any]:
    if isinstance(policy, RowPolicy):
        return {"policy": "rows", "features": policy.describe.version}
    if policy.activation_fn not in _ACTIVATIONS or not hasattr(policy.mlp_extractor, "policy_net"):
        raise ValueError(_UNSUPPORTED)
    return {
        "policy": "mlp",
        "activation": _ACTIVATIONS[policy.activation_fn],
        "layers": len(_flat_layers(policy)),
    }


def _layers(policy: Any) -> nn.Module:
    """The layers that weights hold, under their names there."""
    return policy if isinstance(policy, RowPolicy) else nn.ModuleDict(_flat_layers(policy))


def _input_scale(policy: Any) -> torch.Tensor | None:
    """What an MLP's features extractor multiplies by. Weights read raw observations, so it is folded in."""
    if isinstance(policy, RowPolicy):
        return None
    shape = _PROBES, *policy.observation_space.shape
    probes = (
        torch.randint(-128, 128, shape, generator=torch.Generator().manual_seed(0)).float().to(policy.device)
    )
    with torch.no_grad():
        scale, found = (policy.pi_features_extractor(x) for x in (torch.ones_like(probes), probes))
    if found.shape != shape or not torch.allclose(found, probes * scale):
        raise ValueError(_UNSUPPORTED)
    return torch.as_tensor(scale[0])


def weights_of(policy: Any, game: Game, form: str = "int8") -> Weights:
    """The weights of a policy that reads observations in this `form`."""
    network, tensors = _network(policy), _layers(policy).state_dict()
    if (scale := _input_scale(policy)) is not None:
        if form == "float32":
            scale = scale * scale.new_tensor(game.layout.scale)
        tensors["layer0.weight"] = tensors["layer0.weight"] * scale
    arrays = {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}
    return Weights("ppo", game.env_id, [game.players], copy.deepcopy(game.options), arrays, network)


def start_from(weights: Weights, policy: Any) -> None:
    """Give a policy these weights. Rows of one kind fit any player count, so the game need not be theirs."""
    describe, layers = policy.describe if isinstance(policy, RowPolicy) else None, _layers(policy)
    check_start(weights, _network(policy), describe.earlier_versions if describe else ())
    fresh = {name: tensor.cpu().numpy() for name, tensor in layers.state_dict().items()}
    tensors = {name: torch.tensor(array) for name, array in taken_from(weights, fresh, describe).items()}
    if (scale := _input_scale(policy)) is not None:
        tensors["layer0.weight"] /= scale.cpu()
    layers.load_state_dict(tensors)


def _check_same_policy(weights: Weights, policy: Any, game: Game, form: str) -> None:
    """A subclass may compute something other than its layers suggest, so compare the two in play."""
    batch, agent = envs.batch(game, _PROBES, seed=0, threads=1), PolicyAgent(weights=weights, threads=1)
    for _ in range(_PROBE_MOVES):
        observations = torch.as_tensor(in_form(batch.observations, game.layout, form), device=policy.device)
        with torch.no_grad():
            expected = policy.get_distribution(observations, batch.masks).distribution.probs.cpu().numpy()
        exported, _ = agent.predict(batch.observations, batch.masks, game)
        if not np.allclose(exported, expected, rtol=0, atol=_TOLERANCE):
            raise ValueError(f"the exported policy would choose other moves than the model: {_UNSUPPORTED}")
        batch.step(batch.random_actions())


def export(model: MaskablePPO, path: PathLike, game: str | Game, /, **options: Any) -> None:
    """Save a MaskablePPO model's policy as a weights file, which `agents.load` plays without torch.

    Before saving, it checks that the weights give the same probabilities as the model.

    Args:
        model: A `MaskablePPO` with `RowPolicy` or `"MlpPolicy"`. An MLP must use ReLU or Tanh, and its
            features extractor may do no more than scale each input.
        path: The `.npz` file to write or replace.
        game: The game that the model learned, such as `env.game`, or its name.
        **options: The game's options, such as `players=3`.

    Raises:
        TypeError: `model` is not a `MaskablePPO`.
        ValueError: The policy is of another kind, the model does not fit the game, a wrapper such as
            `VecNormalize` changed its observations, or `path` has another format's suffix, such as `.onnx`.
    """
    rules = envs.game(game, **options)
    if (suffix := Path(path).suffix.lower()) in _OTHER_FORMATS:
        raise ValueError(
            f"export writes MeadowGym's own weights, and cannot write {suffix}: name the file .npz"
        )
    if not isinstance(model, MaskablePPO):
        raise TypeError(f"model must be a MaskablePPO, not {type(model).__name__}")
    sizes = model.observation_space.shape, getattr(model.action_space, "n", None)
    if sizes != ((rules.layout.size,), rules.num_actions):
        raise ValueError(
            f"{rules!r} has observations of shape ({rules.layout.size},) and {rules.num_actions} actions, "
            f"but the model has {sizes[0]} and {sizes[1]}"
        )
    policy, form = model.policy, learned_form(model, rules)
    was_training = policy.training
    policy.set_training_mode(False)  # as `predict` does
    try:
        weights = weights_of(policy, rules, form)
        _check_same_policy(weights, policy, rules, form)
    finally:
        policy.set_training_mode(was_training)
    save_weights(weights, path)
