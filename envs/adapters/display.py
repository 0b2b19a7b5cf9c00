"""Rendering, as every env offers it. The drawing code is imported only when it is used."""

from typing import Any

from ..checks import one_of
from ..states import States

RENDER_MODES = ("human", "ansi", "rgb_array")


def render_metadata() -> dict[str, Any]:
    return {"render_modes": list(RENDER_MODES), "render_fps": 2}


def checked_render_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, RENDER_MODES)


def render(states: States, mode: str | None, row: int = 0) -> Any:
    if mode is None:
        raise ValueError("render() needs an env that was made with a render_mode: " + ", ".join(RENDER_MODES))
    from .. import drawing

    if mode == "rgb_array":
        return drawing.rgb(states, row)
    if mode == "ansi":
        return drawing.text(states, row)
    print(drawing.text(states, row))
    return None
