"""A game for a network that reads tokens: from flat observations to tokens, and from tokens to flat logits.

All of it works on numpy arrays and on torch tensors, through the methods that both have.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from .. import registry
from ..engine.core import Array
from ..engine.game import Game
from ..engine.layout import Field, Layout
from ..util.checks import listing

TABLE = "table"  # the one token that has all the other fields, and all the other actions


class _Feature(NamedTuple):
    """Its value is `scale * x + (x == label)`, for the observation's number x."""

    name: str
    places: Array  # (rows,): where each token's x is in the observation
    scale: float  # 0 in a one-hot run
    label: float  # NaN outside a one-hot run, since that equals nothing


def _features(layout: Layout, field: Field) -> Iterator[_Feature]:
    # A house rule's extra label has no place in the one-hot run, so that one network fits all options.
    labels = range(field.low, (field.typical or field.high) + 1)
    rows = field.shape[-1] if field.rows else 1
    all_places = np.arange(layout.size)[layout.slices[field.name]].reshape(-1, rows)
    for index, places in enumerate(all_places):
        name = f"{field.name}[{index}]" if len(all_places) > 1 else field.name
        if field.categorical:
            yield from (_Feature(f"{name}={label}", places, 0, label) for label in labels)
        else:
            yield _Feature(name, places, field.scale, np.nan)


def _is_tensor(array: Any) -> bool:
    return hasattr(array, "new_tensor")


def _like(array: Any, constant: list[float]) -> Any:
    """A constant with the type, dtype and device of `array`."""
    return array.new_tensor(constant) if _is_tensor(array) else np.array(constant, array.dtype)


class Tokens:
    """Splits a game's observations into tokens, and joins the tokens' outputs into logits.

    A token stands for one thing, such as a Patch or a card. Each kind of token has a fixed number of rows.
    The kind `"table"` has one row, which holds the fields and the actions that belong to no other token.

    Args:
        game: A game's name, or a game from `envs.game`.
        **options: The game's options, as in `envs.game`.

    Attributes:
        features: A dict from each kind to a tuple with the names of a token's features, in order.
        actions: A dict from each kind that has actions to int64 `(rows, outputs)`, the action that each
            output stands for.

    Raises:
        ValueError: The name or an option is invalid.
    """

    def __init__(self, game: str | Game, /, **options: Any) -> None:
        game = registry.game(game, **options)
        layout, kinds = game.layout, game.token_kinds()
        features: dict[str, list[_Feature]] = {kind: [] for kind in (TABLE, *kinds)}
        for field in layout.fields:
            features[field.rows or TABLE] += _features(layout, field)
        self.features = {kind: tuple(feature.name for feature in own) for kind, own in features.items()}

        numbers, places = np.arange(game.num_actions), np.arange(layout.size)
        named = {
            name: np.stack([numbers[run] for run in kind.actions], axis=1)
            for name, kind in kinds.items()
            if kind.actions
        }
        others = np.setdiff1d(numbers, [action for table in named.values() for action in table.flat])
        self.actions: dict[str, Array] = {TABLE: others[None], **named}

        self._size = layout.size
        self._order = np.concatenate([table.ravel() for table in self.actions.values()]).argsort()
        self._encodings = {
            kind: (
                np.stack([feature.places for feature in own], axis=1),
                [feature.scale for feature in own],
                [feature.label for feature in own],
            )
            for kind, own in features.items()
        }
        self._marks = {
            name: np.stack([places[layout.slices[mark]] for mark in kind.marks])
            for name, kind in kinds.items()
        }
        self._categorical = np.repeat(
            [field.categorical for field in layout.fields], [field.size for field in layout.fields]
        ).nonzero()[0]

    def _floats(self, observations: Any) -> Any:
        if not _is_tensor(observations):
            observations = np.asarray(observations, np.float32)
        elif not observations.is_floating_point():
            observations = observations.float()
        if observations.shape[-1:] != (self._size,):
            raise ValueError(
                f"observations must have shape (..., {self._size}), not {tuple(observations.shape)}"
            )
        labels = observations[..., self._categorical]
        if (labels != labels.round()).any():
            raise ValueError("observations must be the env's own whole numbers, as split does the scaling")
        return observations

    def split(self, observations: Any) -> dict[str, tuple[Any, Any]]:
        """Split observations into tokens. A tensor gives tensors, on the same device.

        Args:
            observations: An array or a torch tensor `(..., size)`, of any dtype. It holds what the seat to
                move sees, unscaled.

        Returns:
            A dict from each kind to a pair `(features, present)`. `features` is float32
            `(..., rows, features)`, but keeps the dtype of a floating-point tensor. Labels are one-hot
            encoded, and other numbers are scaled to about -1 to 1. `present` is bool `(..., rows)`, and is
            False for padding. Every legal action belongs to a token that is present.

        Raises:
            ValueError: The last axis does not have `size` values, or a label is not a whole number, as
                happens when the observations are scaled.
        """
        observations, tokens = self._floats(observations), {}
        for kind, (places, scales, labels) in self._encodings.items():
            numbers = observations[..., places]
            features = numbers * _like(numbers, scales)
            if not all(scales):
                features += numbers == _like(numbers, labels)
            if kind == TABLE:
                present = numbers[..., 0] < np.inf  # always
            else:
                present = (observations[..., self._marks[kind]] != 0).any(-2)
            tokens[kind] = features, present
        return tokens

    def logits(self, outputs: Mapping[str, Any]) -> Any:
        """Join the tokens' outputs into one logit for each action. Tensors keep their gradients.

        Args:
            outputs: A dict from each kind in `actions` to an array or a torch tensor `(..., rows, outputs)`,
                whose last two axes are those of `actions[kind]`.

        Returns:
            An array or a tensor `(..., actions)`, with the outputs' dtype. Illegal actions are not masked.

        Raises:
            ValueError: `outputs` has the wrong keys or shapes, or mixes arrays with tensors.
        """
        if not isinstance(outputs, Mapping) or outputs.keys() != self.actions.keys():
            found = listing(outputs) if isinstance(outputs, Mapping) else f"a {type(outputs).__name__}"
            raise ValueError(f"outputs must be a dict of {listing(self.actions)}, not of {found:.200}")
        if len({_is_tensor(output) for output in outputs.values()}) > 1:
            raise ValueError("outputs must be all tensors or all numpy arrays")
        table = outputs[TABLE]
        batch, start = tuple(np.shape(table)[:-2]), 0
        shape = (*batch, len(self._order))
        if _is_tensor(table):
            joined = table.new_empty(shape)
        else:
            outputs = {kind: np.asarray(output) for kind, output in outputs.items()}
            joined = np.empty(shape, np.result_type(*outputs.values()))
        for kind, actions in self.actions.items():
            if (given := tuple(outputs[kind].shape)) != batch + actions.shape:
                raise ValueError(f"outputs[{kind!r}] must have shape {batch + actions.shape}, not {given}")
            joined[..., start : start + actions.size] = outputs[kind].reshape(*batch, actions.size)
            start += actions.size
        return joined[..., self._order]
