"""A Dandelions position: each seat's pawn, dice in hand and planted dice."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..engine.core import Array, State
from ..engine.game import Game, RecordedChance
from ..positions.values import Keys, items, known_keys, needed, number, seats_of
from ..util.checks import sequence
from ..util.formats import at
from . import recorded_chance as recorded
from . import rules
from .public import pips_of
from .state import DICE, FACES, GARDEN_POINTS, START_SPACE

KEYS = ("seat", "seats")
SHOWN_OPTIONS = ("players",)
_GARDEN_NAMES = [str(points) for points in GARDEN_POINTS]


def _write_seat(state: State, seat: int) -> Keys:
    gardens = zip(_GARDEN_NAMES, map(pips_of, state["planted"][seat]), strict=True)
    return {
        "pawn": int(state["pawns"][seat]),
        "hand": pips_of(state["hands"][seat]),
        "planted": {garden: dice for garden, dice in gardens if dice},
    }


def write(game: Game, state: State) -> Keys:
    return {"seat": int(state["seat"]), "seats": [_write_seat(state, seat) for seat in range(game.players)]}


def totals(state: State) -> Keys:
    return {}


def shown_options(game: str, keys: Keys) -> dict[str, Any]:
    return {"players": len(sequence("seats", needed(keys, "seats"), "objects, one for each seat"))}


def _faces(name: str, dice: object) -> Array:
    pips = [number(f"a die in {name}", die, 1, FACES) for die in items(name, dice, "dice", DICE)]
    return np.bincount(np.array(pips, int), minlength=FACES + 1)[1:]


def _read_seat(state: State, seat: int, value: object, planted: Array) -> None:
    keys = known_keys("a seat", value, ("pawn", "hand", "planted"))
    state["hands"][seat] = _faces("hand", keys.get("hand", []))
    for garden, dice in known_keys("planted", keys.get("planted", {}), _GARDEN_NAMES).items():
        planted[_GARDEN_NAMES.index(garden)] = _faces(f"garden {garden}", dice)
    if (dice := state["hands"][seat].sum() + planted.sum()) != DICE:
        raise ValueError(f"there must be {DICE} dice, in hand and planted, not {dice}")
    start = START_SPACE + seat
    given = needed(keys, "pawn") if planted.any() else keys.get("pawn", start)
    pawn = number("pawn", given, 0, int(state["ends"][-1]) - 1)
    if not planted.any() and pawn != start:
        raise ValueError(f"no die is planted, so the pawn is still on space {start}, not {pawn}")
    if pawn in state["pawns"]:
        raise ValueError(f"another pawn is on space {pawn} already")
    state["pawns"][seat], state["rolls"][seat] = pawn, 1


def read(game: Game, keys: Keys, states: Array) -> None:
    state, planted = states[0], np.zeros(states[0]["planted"].shape, np.int64)
    for seat, value in enumerate(seats_of(keys, game.players)):
        with at(f"seat {seat}"):
            _read_seat(state, seat, value, planted[seat])
    counts = planted.sum(axis=(1, 2))[: game.players].tolist()
    rounds, mover = divmod(sum(counts), game.players)
    if counts != [rounds + (seat < mover) for seat in range(game.players)]:
        raise ValueError(f"the seats plant one die each in turn, so they cannot have planted {counts}")
    if (seat := number("seat", keys.get("seat", mover), 0, game.players - 1)) != mover:
        raise ValueError(f"by the planted dice, seat {mover} is to move, not seat {seat}")
    state["seat"], state["moves"], state["first_move"] = mover, sum(counts), sum(counts)
    rules.plant_all(states, planted)


def chance_keys(history: Array) -> Keys:
    return recorded.chance_keys(history, history["rolls"][:1])


def recorded_chance(start: Array, record: Mapping[str, Any]) -> RecordedChance:
    return recorded.Rolls(start, record)
