"""Small pictures of the pieces, for buttons."""

import functools
from functools import partial

from ....envs.drawing.scene import Panel
from ....envs.drawing.vector import to_svg
from ....envs.dreadful_meadows import art
from ....envs.dreadful_meadows.public import Patch
from ....envs.dreadful_meadows.state import GUMMY, PHANTOM, PUMPKIN
from ....envs.dreadful_meadows.text import TITLES
from .. import icon

_RECIPE_WIDTH, _RECIPE_HEIGHT = 116, 56


@functools.cache
def patch(pieces: Patch) -> str:
    return icon(partial(art.tile, patch=pieces), art.TILE)


GAME = patch(Patch(PUMPKIN, sprites=1))
CANDY = {kind: icon(partial(art.candy, kind=kind), 24) for kind in TITLES}
PATCHES = {kind: patch(Patch(kind)) for kind in TITLES}
ACTIONS = {
    "buy": icon(art.bag, 24),
    "sprite": icon(art.sprite, 30),
    "harvester": icon(art.harvester, 30),
    "retrieve": patch(Patch(PHANTOM, sprites=1)),
    "feed": icon(art.pile, 24),
}


@functools.cache
def portrait(confectioner: str, sour: bool) -> str:
    return icon(partial(art.portrait, confectioner=confectioner, sour=sour), 54)


@functools.lru_cache(maxsize=256)
def recipe(counts: tuple[int, ...]) -> str:
    """A card's face: each Candy that it asks for, over the number of pieces."""
    panel = Panel(_RECIPE_WIDTH, _RECIPE_HEIGHT)
    panel.pen.box((0, 0, panel.width, panel.height), art.CREAM, 8)
    asked = [(kind, pieces) for kind, pieces in enumerate(counts, GUMMY) if pieces]
    pitch = min((panel.width - 6) / max(len(asked), 1), 32)
    for place, (kind, pieces) in enumerate(asked):
        pen = panel.pen.at(panel.width / 2 + pitch * (place - (len(asked) - 1) / 2), 0)
        art.candy(pen.at(0, 20, pitch / 23), kind)
        pen.text((0, 45), pieces, 16, art.INK, "middle", bold=True)
    return to_svg(panel)
