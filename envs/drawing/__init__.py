"""See a position as text, SVG or pixels, and a recorded game in words or as an animation.

All of it shows only what the players can see. `rgb` and `save_gif` need the `plots` extra.
"""

from .films import save_gif
from .narration import tell
from .stills import rgb, svg, text

__all__ = ["rgb", "save_gif", "svg", "tell", "text"]
