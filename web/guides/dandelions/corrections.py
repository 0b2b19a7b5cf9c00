"""The form for a real table of Dandelions: each seat's pawn, hand and planted dice."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ....envs import Game
from ....envs.dandelions.picture import die
from ....envs.dandelions.state import DICE, FACES, GARDEN_POINTS, START_SPACE
from ....envs.drawing.parts import Names
from ....envs.positions.format import Position
from .. import called, icon, owned
from ..forms import Form, Tile


def _spaces(game: Game) -> dict[int, str]:
    """Counted clockwise within each garden."""
    gardens = zip(GARDEN_POINTS, game.options["track"], strict=True)
    words = [f"garden {points}, space {place + 1}" for points, spaces in gardens for place in range(spaces)]
    return dict(enumerate(words))


def _dice(form: Form, tile: Tile, label: str, was: Sequence[int]) -> list[int]:
    faces = range(1, FACES + 1)
    dice = [
        pips for pips in faces for _ in range(form.count(tile, f"{pips}s", range(DICE + 1), was.count(pips)))
    ]
    tile.caption, tile.marked = f"{label}\n{' '.join(map(str, dice)) or 'none'}", bool(dice)
    return dice


def _seat(form: Form, game: Game, seat: int, name: str, was: Mapping[str, Any]) -> dict[str, Any]:
    pawn = Tile(f"pawn {seat}", f"{owned(name)} pawn", icon=icon(partial(die, seat=seat, pips=1), 23))
    spaces = _spaces(game)
    space = form.pick(pawn, "Space", spaces, was.get("pawn", START_SPACE + seat), menu=True)
    pawn.caption = f"Pawn\n{spaces[space]}"
    tiles = [pawn, Tile(f"hand {seat}", f"{owned(name)} hand")]
    hand, planted = _dice(form, tiles[-1], "In hand", was.get("hand", [])), {}
    for garden in map(str, GARDEN_POINTS):
        tiles.append(Tile(f"garden {garden} {seat}", f"{owned(name)} dice in garden {garden}"))
        planted[garden] = _dice(form, tiles[-1], f"Garden {garden}", was.get("planted", {}).get(garden, []))
    form.add(f"For {called(name)}", tiles, "Spaces count clockwise within their garden." * (seat == 0))
    return {"pawn": space, "hand": hand, "planted": planted}


def edit(form: Form, game: Game, names: Names, was: Position) -> Position:
    seats = was.get("seats", [{}] * game.players)
    return {"seats": [_seat(form, game, seat, name, seats[seat]) for seat, name in enumerate(names)]}
