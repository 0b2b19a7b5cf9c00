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
    """One position in plain ASCII."""
    position, names = _position(states, row), seat_names(states.game)
    return "\n".join([*NARRATION.of(states.game).describe(position, names), "", headline(position, names)])


def svg(states: States, row: int = 0) -> str:
    """One position as an SVG document."""
    return to_svg(frame(_position(states, row)), _SVG_SCALE)


def rgb(states: States, row: int = 0) -> Array:
    """One position as (height, width, 3) uint8. Every position of a game has the same size."""
    require("plots")
    from .raster import to_image

    return np.array(to_image(frame(_position(states, row))))
