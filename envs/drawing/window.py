"""Show positions one after another, for `render_mode="human"`."""

import sys
import time
from typing import Any

from ..engine.core import Array
from ..engine.states import States
from ..util.extras import require
from .stills import rgb, svg, text

_DOTS_AN_INCH = 100


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _has_display() -> bool:
    from matplotlib import backends, pyplot

    _, toolkit = backends.backend_registry.resolve_backend(pyplot.get_backend())  # type: ignore[attr-defined, no-untyped-call]
    return toolkit not in (None, "headless")


class Window:
    """A matplotlib window, or a notebook's output. Where there is no display, it prints the text."""

    def __init__(self, fps: float = 4) -> None:
        self._fps = fps
        self._image: Any = None  # in a window
        self._output: Any = None  # in a notebook

    def __reduce__(self) -> tuple[Any, ...]:
        return Window, (self._fps,)  # a copy opens its own

    def show(self, states: States, row: int = 0) -> None:
        if _in_notebook():
            self._show_in_notebook(svg(states, row))
            return
        require("plots")
        if _has_display():
            self._show_in_window(rgb(states, row))
        else:
            print(text(states, row), end="\n\n")

    def _show_in_window(self, frame: Array) -> None:
        from matplotlib import pyplot

        if self._image is None or not pyplot.fignum_exists(self._image.figure.number):
            height, width = frame.shape[:2]
            figure = pyplot.figure(figsize=(width / _DOTS_AN_INCH, height / _DOTS_AN_INCH), dpi=_DOTS_AN_INCH)
            axes = figure.add_axes((0, 0, 1, 1))
            axes.set_axis_off()
            self._image = axes.imshow(frame)
            figure.show()
        self._image.set_data(frame)
        self._image.figure.canvas.draw_idle()
        self._image.figure.canvas.start_event_loop(1 / self._fps)

    def _show_in_notebook(self, picture: str) -> None:
        data = {"image/svg+xml": picture}
        if self._output is None:
            self._output = sys.modules["IPython"].display.display(data, raw=True, display_id=True)
        else:
            self._output.update(data, raw=True)
        time.sleep(1 / self._fps)

    def close(self) -> None:
        if self._image is not None:
            from matplotlib import pyplot

            pyplot.close(self._image.figure)
        self._image = self._output = None
