"""Rendering, as every env offers it. The drawing code is imported only when it is used."""

from typing import Any

from ..engine.states import States
from ..util.checks import listing, one_of

RENDER_MODES = ("human", "ansi", "rgb_array")
FRAMES_A_SECOND = 2


def render_metadata() -> dict[str, Any]:
    return {"render_modes": list(RENDER_MODES), "render_fps": FRAMES_A_SECOND}


class Display:
    """Renders in one mode, and keeps the window that a person watches."""

    def __init__(self, mode: str | None) -> None:
        self.mode = None if mode is None else one_of("render_mode", mode, RENDER_MODES)
        self._window: Any = None

    def render(self, states: States, row: int = 0) -> Any:
        if self.mode is None:
            raise ValueError(
                f"render() needs an env that was made with a render_mode: {listing(RENDER_MODES)}"
            )
        from ..drawing import rgb, text, window

        if self.mode != "human":
            return rgb(states, row) if self.mode == "rgb_array" else text(states, row)
        self._window = self._window or window.Window(FRAMES_A_SECOND)
        return self._window.show(states, row)

    def close(self) -> None:
        if self._window:
            self._window.close()
