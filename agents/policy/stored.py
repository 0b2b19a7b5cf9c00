"""Stored observations and masks: which game they are of, and whether a network can read them."""

from typing import Any

import numpy as np

from ...envs import registry
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.util.checks import one_of
from ...envs.util.formats import at
from ...games import TITLES, env_id
from ..weights.files import Weights

_OTHER_GAME = "If they are of other options, pass game=envs.game(NAME, ...)"


def trained_game(weights: Weights) -> Game:
    """The game that the weights' header names, with the options of their training."""
    names = {env_id(name): name for name in TITLES}
    with at(weights.source):
        name = names[one_of("its env", weights.env, names)]
        registry.refuse_files(name, weights.options)
        return registry.game(name, **weights.options)


def _without_tensors(values: Any) -> Any:
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        return (
            values.float() if values.element_size() < 4 and values.is_floating_point() else values
        ).numpy()
    if isinstance(values, list | tuple) and values and not np.isscalar(values[0]):
        return [_without_tensors(item) for item in values]
    return values


def _numbers(name: str, values: Any, length: int, game: Game) -> Array:
    """`values` as a numpy array whose last axis has this length."""
    wanted = f"{name} must be an array of numbers of shape (..., {length})"
    try:
        array = np.asarray(_without_tensors(values))
    except ValueError as error:
        raise ValueError(f"{wanted}, but its rows differ in length") from error
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{wanted}, not {values!r:.60}")
    if array.shape == (0,):  # an empty list
        return array.reshape(0, length)
    if array.shape[-1:] != (length,):
        raise ValueError(f"{wanted} for {game.env_id} with players={game.players}, not {array.shape}")
    return array


def _first(wrong: Array | np.bool_) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))


def _item(name: str, index: tuple[int, ...]) -> str:
    return f"{name}{list(index)}" if index else name


def _check_observations(observations: Array, game: Game) -> None:
    layout = game.layout
    if observations.dtype == bool:
        raise ValueError("observations must be whole numbers, not bool")
    if observations.dtype.kind == "f" and (wrong := observations != np.rint(observations)).any():
        raise ValueError(
            "observations must be the env's own whole numbers, not scaled or normalised: "
            f"{_item('observations', _first(wrong))} is {observations[_first(wrong)]:g}"
        )
    if (wrong := (observations < layout.low) | (observations > layout.high)).any():
        index = _first(wrong)
        field = next(field for field in layout.fields if index[-1] < layout.slices[field.name].stop)
        raise ValueError(
            f"{_item('observations', index)} is {observations[index]:g}, but its field {field.name} "
            f"runs from {field.low} to {field.high}. They must be as the env gave them. {_OTHER_GAME}"
        )
    fields = layout.split(observations)
    for name, value in game.option_fields().items():
        if (wrong := (fields[name] != value).reshape(*observations.shape[:-1], np.size(value)).any(-1)).any():
            raise ValueError(
                f"{_item('observations', _first(wrong))} has the {name} "
                f"{fields[name][_first(wrong)].astype(int).tolist()}, and the game has {value}. {_OTHER_GAME}"
            )
    if "mover" in fields and (wrong := fields["mover"] != 0).any():
        raise ValueError(
            f"{_item('observations', _first(wrong))} is what a waiting seat sees, "
            "and a policy reads only the observation of the seat to move"
        )


def _check_masks(masks: Array) -> None:
    if masks.dtype != bool and (wrong := (masks != 0) & (masks != 1)).any():
        raise ValueError(
            "masks must be 1 where an action is legal and 0 elsewhere: "
            f"{_item('masks', _first(wrong))} is {masks[_first(wrong)]:g}"
        )
    if (wrong := ~masks.any(axis=-1)).any():
        raise ValueError(
            f"{_item('masks', _first(wrong))} has no legal action: "
            "leave out finished games, and seats that are not to move"
        )


def checked_positions(game: Game, observations: Any, masks: Any) -> tuple[Array, Array]:
    """Observations (..., size) as int8 and masks (..., actions) as bool, from arrays, tensors or lists."""
    observations = _numbers("observations", observations, game.layout.size, game)
    masks = _numbers("masks", masks, game.num_actions, game)
    if observations.shape[:-1] != masks.shape[:-1]:
        raise ValueError(
            f"each observation needs one mask, but observations have shape {observations.shape} "
            f"and masks {masks.shape}"
        )
    _check_masks(masks)
    _check_observations(observations, game)
    return observations.astype(np.int8, copy=False), masks.astype(bool, copy=False)
