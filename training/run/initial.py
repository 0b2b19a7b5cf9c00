"""The weights that a run starts from, and the network settings that follow from them."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...agents.weights.choice import shipped_weights
from ...agents.weights.files import Weights, load_weights
from ...envs.engine.game import Game
from ..settings import changed
from ..trainer import trainer_class

_SHIPPED = "shipped"
# For each built-in policy, the layer whose number of outputs each setting gives.
_LAYERS = {"rows": {"width": "context", "row_width": "row"}, "mlp": {"width": "layer0"}}


def initial_weights(init: str, algo: str, game: Game) -> Weights:
    if init != _SHIPPED or Path(init).exists():
        return load_weights(init)
    return shipped_weights(trainer_class(algo).kind, game)


def settings_from(weights: Weights, usual: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """The `given` settings, with the policy and widths of these weights. Any that disagrees is refused."""
    policy = str(weights.network.get("policy"))
    # A module or a value network has no such settings.
    if policy not in _LAYERS or not hasattr(usual, "policy"):
        return dict(given)
    own: dict[str, Any] = {"policy": policy}
    for name, layer in _LAYERS[policy].items():
        own[name] = len(weights.array(f"{layer}.weight", (None, None)))
    asked = dataclasses.asdict(changed(usual, own | dict(given)))
    for name, value in own.items():
        if asked[name] != value:
            raise ValueError(
                f"{weights.source} has {name}={value}, so a run with {name}={asked[name]} cannot start "
                "from it: leave that setting out"
            )
    return own | dict(given)
