"""See a position as text, SVG or pixels, and a recorded game in words or as an animation.

All of it shows only what the players can see. `rgb` and `save_gif` need the `plots` extra.
"""

import numpy as np

from ..engine.core import Array
from ..engine.states import States
from ..util.checks import whole_number
from ..util.extras import require
from .films import frame, save_gif
from .narration import position_text, tell
from .parts import seat_names
from .vector import to_svg

__all__ = ["rgb", "save_gif", "svg", "tell", "text"]

_SVG_SCALE = 0.75  # so that it fits a notebook's column


def _position(states: States, row: int) -> States:
    if not isinstance(states, States):
        raise TypeError(f"expected States, such as batch.states(), not {states!r:.60}")
    return states[[whole_number("row", row, -len(states), len(states) - 1)]]


def text(states: States, row: int = 0) -> str:
    """One position in plain ASCII."""
    return position_text(_position(states, row), seat_names(states.game))


def svg(states: States, row: int = 0) -> str:
    """One position as an SVG document."""
    return to_svg(frame(_position(states, row), seat_names(states.game)), _SVG_SCALE)


def rgb(states: States, row: int = 0) -> Array:
    """One position as (height, width, 3) uint8. Every position of a game has the same size."""
    require("plots")
    from .raster import to_image

    return np.array(to_image(frame(_position(states, row), seat_names(states.game))))
