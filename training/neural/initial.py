"""A built-in policy's first parameters: drawn at random, or taken from trained weights."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...agents.policy.inputs import Describer
from ...agents.weights.files import Weights
from ...envs.engine.core import MAX_SEATS, Array
from ...envs.engine.game import Game
from ...envs.util.formats import at
from .settings import PolicySettings

_RELU_GAIN = math.sqrt(2)
_READ_FEATURES = ("context.weight", "row.weight")


def row_layers(
    describe: Describer, width: int, row_width: int, values: int
) -> dict[str, tuple[int, int, float]]:
    """The inputs, the outputs and the initial gain of each of the row policy's layers."""
    return {
        "context": (describe.context_width, width, _RELU_GAIN),
        "query": (width, row_width, 0.5),
        "row": (describe.row_width, row_width, _RELU_GAIN),
        "mix": (row_width, row_width // 2, _RELU_GAIN),
        "logit": (row_width // 2, 1, 0.01),
        "critic": (width, width // 2, _RELU_GAIN),
        "value": (width // 2, values, 0.1),
    }


def _orthogonal(inputs: int, outputs: int, gain: float, rng: np.random.Generator) -> Array:
    tall, _ = np.linalg.qr(rng.standard_normal((max(inputs, outputs), min(inputs, outputs))))
    tall *= gain * rng.choice([-1, 1], tall.shape[1])  # QR's own signs are not random
    return np.ascontiguousarray(tall if outputs >= inputs else tall.T, np.float32)


def check_start(weights: Weights, header: dict[str, Any], earlier_features: tuple[str, ...] = ()) -> None:
    """Refuse weights for another network. Their values may differ in number and in meaning."""
    theirs = {key: weights.network[key] for key in header if key in weights.network}
    fitting = [header, *(header | {"features": version} for version in earlier_features)]
    if weights.kind != "ppo" or theirs not in fitting:
        with at(weights.source):
            raise ValueError(f"it holds {weights.kind} weights for {theirs}, not for {header}")


def taken_from(weights: Weights, fresh: Mapping[str, Array], describe: Describer | None) -> dict[str, Array]:
    """Arrays like `fresh` that play as `weights` do. Features that those lack get weights of 0."""
    arrays = dict(fresh)
    widths = describe.widths[weights.network["features"]] if describe else ()
    columns = dict(zip(_READ_FEATURES, widths, strict=False))
    for name, old in fresh.items():
        if name in columns:
            known = weights.array(name, (len(old), columns[name]))
            arrays[name] = np.pad(known, [(0, 0), (0, old.shape[1] - columns[name])])
        elif not name.startswith("value.") or np.shape(weights.arrays.get(name, ())) == old.shape:
            arrays[name] = weights.array(name, old.shape).copy()
    return arrays


def first_parameters(
    game: Game, settings: PolicySettings, seed: int, init: Weights | None
) -> tuple[dict[str, Any], dict[str, Array]]:
    """The header that describes a policy in its weights, and its parameters by torch's names."""
    width, describe = settings.width, None
    header: dict[str, Any]
    if settings.policy == "rows":  # no part depends on the number of players, so it can start any table
        describe = Describer(game)
        header = {"policy": "rows", "features": describe.version}
        layers = row_layers(describe, width, settings.row_width, MAX_SEATS)
    else:
        header = {"policy": "mlp", "activation": "relu", "layers": 3}
        layers = {
            "layer0": (game.layout.size, width, _RELU_GAIN),
            "layer1": (width, width, _RELU_GAIN),
            "layer2": (width, game.num_actions, 0.01),
            "value": (width, game.players, 0.1),
        }
    parameters, rng = {}, np.random.default_rng(seed)
    for name, (inputs, outputs, gain) in layers.items():
        parameters[f"{name}.weight"] = _orthogonal(inputs, outputs, gain, rng)
        parameters[f"{name}.bias"] = np.zeros(outputs, np.float32)
    if init is None:
        return header, parameters
    check_start(init, header, describe.earlier_versions if describe else ())
    return header, rescaled(taken_from(init, parameters, describe), 1 / game.layout.scale)


def rescaled(arrays: Mapping[str, Array], scale: Array) -> dict[str, Array]:
    """An MLP learns on scaled observations, while its weights read raw ones. This goes between the two."""
    return {name: array * scale if name == "layer0.weight" else array for name, array in arrays.items()}
