"""See a position as text, SVG or pixels, and a recorded game in words or as an animation.

All of it shows only what the players can see. `rgb` and `save_gif` need the `plots` extra.
"""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..checks import whole_number
from ..core import Array
from ..extras import require
from ..files import PathLike, replacing
from ..records import replay
from ..states import States
from .games import picture_of, seat_names, words_of
from .scene import Panel
from .story import headline, position_text, tell
from .vector import to_svg

__all__ = ["rgb", "save_gif", "svg", "tell", "text"]

_SVG_SCALE = 0.75  # so that it fits a notebook's column
_FIRST_FRAME_MS, _LAST_FRAME_MS = 1000, 4000


def _position(states: States, row: int) -> States:
    if not isinstance(states, States):
        raise TypeError(f"expected States, such as batch.states(), not {states!r:.60}")
    return states[[whole_number("row", row, -len(states), len(states) - 1)]]


def _frame(position: States, caption: str = "") -> Panel:
    names = seat_names(position.game)
    return picture_of(position.game).frame(position, names, caption or headline(position, names))


def text(states: States, row: int = 0) -> str:
    """One position in plain ASCII."""
    return position_text(_position(states, row), seat_names(states.game))


def svg(states: States, row: int = 0) -> str:
    """One position as an SVG document."""
    return to_svg(_frame(_position(states, row)), _SVG_SCALE)


def rgb(states: States, row: int = 0) -> Array:
    """One position as (height, width, 3) uint8. Every position of a game has the same size."""
    require("plots")
    from .raster import to_image

    return np.array(to_image(_frame(_position(states, row))))


def save_gif(record: Mapping[str, Any], path: PathLike, *, width: int = 880, frame_ms: int = 500) -> None:
    """Write a record's game as an animation, with a frame for each move that says what it did."""
    require("plots")
    from .raster import write_gif

    width, frame_ms = whole_number("width", width, 200, 2560), whole_number("frame_ms", frame_ms, 20, 10_000)
    positions = list(replay(record))
    words, names = words_of(positions[0].game), seat_names(positions[0].game)
    frames = [_frame(positions[0])]
    for move, (before, after) in zip(record["moves"], itertools.pairwise(positions), strict=True):
        events = words.tell(before, before.move_text(before.parse_move(move)), after, names)
        frames.append(_frame(after, " ".join(event.text for event in events)))
    frames.append(_frame(positions[-1]))
    times = [_FIRST_FRAME_MS, *[frame_ms] * (len(frames) - 2), _LAST_FRAME_MS]
    with replacing(path) as draft:
        write_gif(draft, frames, times, width / frames[0].width)
