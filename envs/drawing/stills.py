"""One position as text, SVG or pixels."""

import numpy as np

from ..engine.core import Array
from ..engine.states import States
from ..util.checks import whole_number
from ..util.extras import require
from .narration import headline
from .parts import NARRATION, PICTURE, Names, seat_names
from .scene import Panel
from .vector import to_svg

_SVG_SCALE = 0.75  # so that it fits a notebook's column


def frame(position: States, names: Names = (), caption: str = "") -> Panel:
    names = names or seat_names(position.game)
    return PICTURE.of(position.game).frame(position, names, caption or headline(position, names))


def _position(states: States, row: int) -> States:
    if not isinstance(states, States):
        raise TypeError(f"expected States, such as batch.states(), not {states!r:.60}")
    return states[[whole_number("row", row, -len(states), len(states) - 1)]]


def text(states: States, row: int = 0) -> str:
    """Describe one game's position in words.

    Args:
        states: An `envs.States`, such as `batch.states()`.
        row: The game's row.

    Returns:
        A string of several lines, in plain ASCII.

    Raises:
        TypeError: `states` is not an `envs.States`.
    """
    position, names = _position(states, row), seat_names(states.game)
    return "\n".join([*NARRATION.of(states.game).describe(position, names), "", headline(position, names)])


def svg(states: States, row: int = 0) -> str:
    """Draw one game's position as SVG.

    Args:
        states: An `envs.States`, such as `batch.states()`.
        row: The game's row.

    Returns:
        An SVG document, as a string.

    Raises:
        TypeError: `states` is not an `envs.States`.
    """
    return to_svg(frame(_position(states, row)), _SVG_SCALE)


def rgb(states: States, row: int = 0) -> Array:
    """Draw one game's position as pixels.

    Args:
        states: An `envs.States`, such as `batch.states()`.
        row: The game's row.

    Returns:
        uint8 `(height, width, 3)`. It is 1152 pixels wide and 720 high in Dandelions, and 1280 wide and 800
        high in the other games.

    Raises:
        TypeError: `states` is not an `envs.States`.
        ImportError: The `plots` extra is not installed.
    """
    require("plots")
    from .raster import to_image

    return np.array(to_image(frame(_position(states, row))))
