"""The guide to Dandelions."""

from ....envs import States
from ....envs.dandelions.picture import badge
from ....envs.dandelions.public import public_state
from ....envs.drawing.vector import to_svg
from .. import Cover
from .choices import prompt, touched
from .corrections import edit
from .steps import LEGEND, answer, errands, put_back, setting_up

__all__ = [
    "COVERS",
    "LEGEND",
    "answer",
    "edit",
    "errands",
    "prompt",
    "put_back",
    "revealed",
    "setting_up",
    "touched",
]

COVERS = {"dandelions": Cover("Plant eleven dice around five gardens.", (2, 3), to_svg(badge()))}


def revealed(position: States) -> int:
    return sum(seat.rolls for seat in public_state(position).seats)
