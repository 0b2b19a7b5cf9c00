"""Rendering, as every env offers it. The drawing code is imported only when it is used."""

import warnings
from typing import Any

from ..engine.states import States
from ..util.checks import listing, one_of

RENDER_MODES = ("human", "ansi", "rgb_array")
FRAMES_A_SECOND = 2


def render_metadata() -> dict[str, Any]:
    return {"render_modes": list(RENDER_MODES), "render_fps": FRAMES_A_SECOND}


def checked_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, RENDER_MODES)


class Display:
    """Keeps the window that a person watches."""

    _window: Any = None

    def render(self, mode: str | None, states: States, row: int = 0) -> Any:
        if checked_mode(mode) is None:
            return warnings.warn(f"render() needs a render_mode: {listing(RENDER_MODES)}", stacklevel=4)
        from ..drawing import rgb, text, window

        if mode != "human":
            return rgb(states, row) if mode == "rgb_array" else text(states, row)
        self._window = self._window or window.Window(FRAMES_A_SECOND)
        return self._window.show(states, row)

    def close(self) -> None:
        if self._window:
            self._window.close()
