"""The guide to Dreadful Meadows and Sour Solo."""

from ....envs import States
from ....envs.dreadful_meadows.public import public_state
from .. import Cover
from . import icons
from .answers import answer, put_back
from .choices import touched
from .corrections import edit
from .prompts import prompt
from .set_up import setting_up
from .steps import LEGEND, errands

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

_LABELS = {
    "cards": "Concoction deck",
    "confectioners": "Confectioner",
    "confectioner": "Your Confectioner",
    "sour": "Sour opponent",
    "sour_nina_harvesters": "Sour Nina's Harvesters",
    "sour_leaf_penalty": "Sour Leaf's penalty",
}
COVERS = {
    "dreadful_meadows": Cover(
        "Grow Candy, build Harvesters, brew Concoctions.", (2, 3, 4), icons.GAME, _LABELS
    ),
    "sour_solo": Cover(
        "The Meadows alone, against a Sour opponent.", (1,), icons.portrait("jack", True), _LABELS
    ),
}


def revealed(position: States) -> tuple[int, int]:
    table = public_state(position)
    return sum(table.bag.values()), table.pile
