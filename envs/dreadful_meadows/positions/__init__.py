"""A position of Dreadful Meadows or Sour Solo. Each module writes and reads one part of it."""

from collections.abc import Mapping
from typing import Any

from ...engine.core import Array, State
from ...engine.game import RecordedChance
from ...positions.values import Keys, all_keys, known_keys, needed, seats_of
from ...util.checks import sequence
from ...util.formats import at
from ..game import Meadows, SourSolo
from ..recorded_chance import StackedRest, rest_keys
from ..state import CARDS, ROLE_NAMES, UNSET
from . import building, cards, clock, meadow, supply, turn
from .names import counts_by_name, role, settled_role

KEYS = ("round", "seat", "turn", "turns_left", "trigger", "market", "sour", "seats", "recipes")
SHOWN_OPTIONS = ("players", "confectioners", "confectioner", "sour")
_SEAT_KEYS = ("confectioner", "meadow", "cards", "finished")


def write(game: Meadows, state: State) -> Keys:
    seats = [
        {
            "confectioner": ROLE_NAMES[pieces["confectioner"]],
            "meadow": meadow.write(pieces),
            **cards.write_hand(game, state, pieces),
        }
        for pieces in state["meadows"][: game.players]
    ]
    keys = clock.write(state) | turn.write(state) | supply.write(game, state) | {"seats": seats}
    return keys | cards.write_recipes(game, state)


def totals(state: State) -> Keys:
    return {
        "harvesters": int(state["harvesters_left"]),
        "pile": CARDS - int(state["pile_next"]),
        "bag": counts_by_name(state["bag_counts"]),
    }


def shown_options(game: str, keys: Keys) -> dict[str, Any]:
    names = []
    for seat, value in enumerate(sequence("seats", needed(keys, "seats"), "objects, one for each seat")):
        with at(f"seat {seat}"):
            names.append(role("confectioner", all_keys("a seat", value).get("confectioner")))
    if game != SourSolo.name:
        return {"players": len(names), "confectioners": names}
    return {
        "confectioner": names[0] if names else None,
        "sour": role("sour", supply.sour_keys(keys).get("name")),
    }


def read(game: Meadows, keys: Keys, states: Array) -> None:
    state, seats, meadows = states[0], [], []
    for seat, value in enumerate(seats_of(keys, game.players)):
        with at(f"seat {seat}"):
            seats.append(known_keys("a seat", value, _SEAT_KEYS))
            pieces = state["meadows"][seat]
            name = seats[seat].get("confectioner")
            pieces["confectioner"] = settled_role("confectioner", name, pieces["confectioner"])
            meadows.append(meadow.read(seats[seat].get("meadow"), seat, pieces["confectioner"], game.size))
    sour = supply.sour_keys(keys)
    if game.players == 1:
        with at("sour"):
            state["sour"] = settled_role("name", sour.get("name"), state["sour"])
    elif sour:
        raise ValueError("only Sour Solo has a Sour opponent")
    owners, held = cards.read(game, state, seats, sour.get("cards", []), keys.get("recipes"))
    with at("turn"):
        turn_keys = turn.known(keys.get("turn", {}))
        turn.read_waiting(state, turn_keys)
    sour_turns = supply.read(game, state, keys, meadows, sour_cards=int((owners == UNSET).sum()))
    building.lay_out(states, meadow.as_rows(meadows), owners, held)
    ended = clock.read(state, keys, sour_turns, acted=turn.has_acted(turn_keys))
    with at("turn"):
        turn.read(states, turn_keys, meadows[state["seat"]], ended)
    supply.check_market(state)
    # The number of moves is unknown. A count that grows with each draw gives later positions other chance.
    state["moves"] = state["first_move"] = int(state["bag_next"]) + int(state["pile_next"])


def chance_keys(history: Array) -> Keys:
    return rest_keys(history[0], history[-1])


def recorded_chance(start: Array, record: Mapping[str, Any]) -> RecordedChance:
    return StackedRest(start[0], record)
