"""Write a recorded game as an animation, or its last position as a still."""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..util.checks import one_of, whole_number
from ..util.extras import require
from ..util.files import PathLike, replacing
from .narration import Retelling, retold
from .parts import NARRATION, Names, seat_names, turn_of
from .scene import Panel, clipped
from .stills import frame
from .vector import to_svg

WIDTH, FRAME_MS = 880, 600
_FIRST_FRAME_MS, _LAST_FRAME_MS = 1000, 4000
_NAME_LENGTH = 24


def _names(game: Retelling) -> Names:
    """The record's agents, if they tell the seats apart."""
    names, seats = [clipped(agent, _NAME_LENGTH) for agent in game.agents], seat_names(game.positions[0].game)
    return names if len(set(names)) == len(seats) else seats


def _checked_width(width: int) -> int:
    return whole_number("width", width, 200, 2560)


def _frames(game: Retelling, by_turn: bool) -> list[Panel]:
    positions, names = game.positions, _names(game)
    narration, turns = NARRATION.of(positions[0].game), list(map(turn_of, positions))
    last = len(game.moves)
    stops = [n for n in range(1, last + 1) if not by_turn or turns[n] != turns[n - 1] or n == last]
    frames = [frame(positions[0], names)]
    for start, stop in itertools.pairwise([0, *stops]):
        if stop - start > 1:
            events = [event for move in game.events[start:stop] for event in move]
            caption = narration.summary(events, names[positions[start].seats[0]])
        else:
            sentences = narration.tell(positions[start], game.events[start], positions[stop], names)
            caption = " ".join(sentence.text for sentence in sentences)
        frames.append(frame(positions[stop], names, caption))
    return [*frames, frame(positions[-1], names)]


def save_gif(
    record: Mapping[str, Any],
    path: PathLike,
    *,
    width: int = WIDTH,
    frame_ms: int = FRAME_MS,
    by_turn: bool = False,
) -> None:
    """Write a recorded game as an animated GIF, with a caption on each frame.

    Args:
        record: A record, which is a dict.
        path: The file to write.
        width: The width in pixels, from 200 to 2,560.
        frame_ms: How long each frame is shown, in milliseconds, from 20 to 10,000. The first and the last
            frame have fixed times.
        by_turn: If True, there is one frame per turn. If False, there is one per move.

    Raises:
        ValueError: The record is invalid, or a number is out of range.
        OSError: The file cannot be written.
        ImportError: The `plots` extra is not installed.
    """
    require("plots")
    from .raster import write_gif

    width, frame_ms = _checked_width(width), whole_number("frame_ms", frame_ms, 20, 10_000)
    frames = _frames(retold(record), by_turn)
    times = [_FIRST_FRAME_MS, *[frame_ms] * (len(frames) - 2), _LAST_FRAME_MS]
    with replacing(path) as draft:
        write_gif(draft, frames, times, width / frames[0].width)


def save_still(record: Mapping[str, Any], path: PathLike, width: int = WIDTH) -> None:
    """Write the position after a record's last move, as PNG or SVG by the path's suffix."""
    suffix, game = one_of("a picture's suffix", Path(path).suffix.lower(), (".png", ".svg")), retold(record)
    panel = frame(game.positions[-1], _names(game))
    scale = _checked_width(width) / panel.width
    with replacing(path) as draft:
        if suffix == ".svg":
            draft.write_text(to_svg(panel, scale), encoding="utf-8")
        else:
            require("plots")
            from .raster import to_image

            to_image(panel, scale).save(draft, optimize=True)
