"""One seat's Meadow in a position: its Patches by cell, with what lies on each."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from ...engine.core import Array, State
from ...positions.values import Keys, entries, flag, known_keys, needed, number
from ...util.formats import at
from ..public import Cell, Patch, cell_text, patches_of
from ..rules.meadow import STEP_X, STEP_Y
from ..rules.moves import PHANTOM_CANDY
from ..state import GUMMY, IGOR, LEAF, LUNA, PHANTOM, ROLE_NAMES, SPRITES, TREE, Size
from .names import cell, kind_name, kind_number

Patches: TypeAlias = dict[Cell, Patch]  # in the order placed


def _write_patch(patch: Patch) -> str | Keys:
    pieces = {name: value for name, value in patch._asdict().items() if value and name != "kind"}
    return {"kind": kind_name(patch.kind), **pieces} if pieces else kind_name(patch.kind)


def write(meadow: State) -> Keys:
    return {cell_text(place): _write_patch(patch) for place, patch in patches_of(meadow).items()}


def neighbours(place: Cell) -> list[Cell]:
    return [(place[0] + x, place[1] + y) for x, y in zip(STEP_X, STEP_Y, strict=True)]


def _most_candy(patch: Patch, confectioner: int) -> int:
    """One piece grows on a bare Patch. Any more came from Phantom Bonuses, since a Sprite last cleared it."""
    under_a_sprite = int(confectioner == IGOR)
    bonuses = (SPRITES if confectioner == LEAF else 1) - patch.sprites
    from_bonuses = PHANTOM_CANDY * bonuses if patch.kind == PHANTOM or confectioner == LUNA else 0
    return max(under_a_sprite + from_bonuses, int(patch.sprites == 0))


def _read_patch(value: Any, confectioner: int) -> Patch:
    keys = known_keys("a Patch", {"kind": value} if isinstance(value, str) else value, Patch._fields)
    patch = Patch(
        kind_number("kind", needed(keys, "kind")),
        number("candy", keys.get("candy", 0), 0, PHANTOM_CANDY * SPRITES),
        number("sprites", keys.get("sprites", 0), 0, SPRITES),
        flag("harvester", keys.get("harvester", False)),
    )
    if patch.sprites > 1 and confectioner != LEAF:
        raise ValueError("only Leaf may have several Sprites on one Patch")
    if patch.harvester and (patch.sprites or patch.kind == TREE):
        raise ValueError(
            f"a Harvester cannot {'share a Patch with a Sprite' if patch.sprites else 'be on a Tree'}"
        )
    if patch.candy > (most := _most_candy(patch, confectioner)):
        what = f"{ROLE_NAMES[confectioner].title()}'s {kind_name(patch.kind).title()} Patch"
        where = " under a Sprite" if patch.sprites else ""
        raise ValueError(f"{what} can hold at most {most} Candy{where}, not {patch.candy}")
    return patch


def _in_order_placed(patches: Patches, first: Sequence[Cell]) -> Patches:
    """As listed, except that a Patch waits until it touches an earlier one."""
    placed = {place: patches[place] for place in first}
    waiting = [place for place in patches if place not in placed]
    while waiting:
        touching = (place for place in waiting if not placed.keys().isdisjoint(neighbours(place)))
        if (place := next(touching, None)) is None:
            raise ValueError(
                f"the Meadow is in pieces: {cell_text(waiting[0])} is not joined to the Tree at 0,0"
            )
        placed[place] = patches[place]
        waiting.remove(place)
    return placed


def read(value: object, seat: int, confectioner: int, size: Size) -> Patches:
    opening = {(0, 0): Patch(TREE, candy=1), (1, 0): Patch(GUMMY + seat, candy=1)}
    if value is None:
        return opening
    if len(given := entries("meadow", value)) > size.patches:
        raise ValueError(f"a Meadow of this game has at most {size.patches} Patches, not {len(given):,}")
    patches: Patches = {}
    for name, item in given:
        if (place := cell("each key of meadow", name)) in patches:
            raise ValueError(f"two Patches are at {cell_text(place)}")
        with at(f"the Patch at {cell_text(place)}"):
            patches[place] = _read_patch(item, confectioner)
    if any(place not in patches or patches[place].kind != patch.kind for place, patch in opening.items()):
        kind = kind_name(GUMMY + seat).title()
        raise ValueError(
            f"the Meadow must have the Patches that it began with: a Tree at 0,0 and a {kind} at 1,0"
        )
    for place, patch in patches.items():
        if patch.harvester and (gaps := [side for side in neighbours(place) if side not in patches]):
            raise ValueError(
                f"the Harvester at {cell_text(place)} is not enclosed: {cell_text(gaps[0])} is empty"
            )
    if (sprites := sum(patch.sprites for patch in patches.values())) > SPRITES:
        raise ValueError(f"a player has {SPRITES} Sprites, not {sprites}")
    return _in_order_placed(patches, list(opening))


def as_rows(meadows: Sequence[Patches]) -> Array:
    """A row a Patch, as `building.lay_out` takes them."""
    rows = [
        (seat, *place, *patch) for seat, patches in enumerate(meadows) for place, patch in patches.items()
    ]
    return np.array(rows, np.int64)
