"""The turn in progress in a position. It is left out at the start of a turn."""

import numpy as np

from ...engine.core import RUNNING, Array, State
from ...positions.values import Keys, choice, flag, items, known_keys, needed, number
from ..public import cell_text, members_of, patches_of
from ..state import (
    EMPTY,
    END_ACTION,
    IGOR,
    JACK,
    LUNA,
    MARKET_SPACES,
    NINA,
    PHASE_NAMES,
    SIDES,
    SPRITES,
    TREE,
    TURN,
    UNSET,
)
from . import building
from .meadow import Patches
from .names import cell, kind_name, kind_number

# For each phase: the actions that can have led to it, the default first, and the keys that only some take.
_PHASES = {
    "turn": (("none", "done", "harvester", "retrieve"), ()),
    "buy": (("buy",), ("to_place", "owed", "first_patch")),
    "pay": (("buy", "harvester"), ("to_place", "owed", "first_patch", "patch")),
    "place": (("buy", "retrieve"), ("to_place", "first_patch")),
    "card": (("none", "done", "harvester", "retrieve", "buy"), ("holding", "to_place", "patch")),
    "candy": (("retrieve", "buy"), ("to_place", "patch")),
    "bonus": (("retrieve",), ("patch",)),
    "sprite": (("retrieve", "buy"), ("to_place", "patch")),
    "withhold": (("done", "retrieve", "buy"), ("grown", "to_place", "patch")),
}
_COMMON_KEYS = ("phase", "action", "settled")
_KEYS = (*_COMMON_KEYS, "to_place", "owed", "first_patch", "holding", "patch", "grown")
_ACTION_FLAGS = {"buy": "purchased", "harvester": "bought_harvester", "retrieve": "retrieved"}
_BONUS_PHASES = ("candy", "bonus", "sprite")


def write(state: State) -> Keys:
    if state["phase"] == TURN and not state["acted"]:
        return {}
    meadow = state["meadows"][state["seat"]]
    cells = list(map(cell_text, patches_of(meadow)))
    begun = (action for action, field in _ACTION_FLAGS.items() if state[field])
    keys: Keys = {
        "phase": PHASE_NAMES[state["phase"]],
        "action": next(begun, "done" if state["acted"] else "none"),
        "to_place": [kind_name(kind) for kind in state["waiting"].tolist() if kind != EMPTY],
        "owed": int(state["owed"]),
        "holding": state["in_hand"] != EMPTY and kind_name(state["in_hand"]),
        "patch": state["focus"] != UNSET and cells[state["focus"]],
        "grown": [cells[patch] for patch in members_of(state["fresh"])],
    }
    keys = {key: value for key, value in keys.items() if value}
    if keys["phase"] == "place" and state["purchased"]:
        keys["first_patch"] = bool(state["first_patch"])
    if (state["settled"] != meadow["sprites"]).any():
        keys["settled"] = np.repeat(cells, state["settled"][: len(cells)]).tolist()
    return {"turn": keys}


def known(value: object) -> Keys:
    """The keys of `turn`, with `phase` and `action` checked and filled in."""
    keys = known_keys("it", value, _KEYS)
    phase = choice("phase", keys.get("phase", "turn"), PHASE_NAMES)
    actions, own_keys = _PHASES[phase]
    for key in keys:
        if key not in (*_COMMON_KEYS, *own_keys):
            raise ValueError(f'the phase {phase} takes no key "{key}"')
    return keys | {
        "phase": phase,
        "action": choice(f"action in the phase {phase}", keys.get("action", actions[0]), actions),
    }


def has_acted(keys: Keys) -> bool:
    return bool(keys["action"] != "none")


def read_waiting(state: State, keys: Keys) -> None:
    waiting = items("to_place", keys.get("to_place", []), "Patches", MARKET_SPACES)
    state["waiting"][: len(waiting)] = [kind_number("a Patch in to_place", kind) for kind in waiting]


def _row(name: str, value: object, patches: Patches) -> int:
    if (place := cell(name, value)) not in patches:
        raise ValueError(f"{name} names {cell_text(place)}, where the seat to move has no Patch")
    return list(patches).index(place)


def _check_waiting(state: State, keys: Keys) -> None:
    phase, waiting = keys["phase"], int(np.count_nonzero(state["waiting"]))
    if not state["purchased"]:
        if waiting != (needs := int(phase == "place")):
            raise ValueError(
                f"without a purchase, to_place must list {needs} in the phase {phase}, not {waiting}"
            )
        return
    gaps = MARKET_SPACES - int(np.count_nonzero(state["market"]))
    most = 1 if state["sour"] == JACK else MARKET_SPACES
    if not waiting and phase in ("buy", "pay", "place"):
        raise ValueError('the key "to_place" is missing')
    if not max(waiting, 1) <= gaps:
        raise ValueError(f"{max(waiting, 1)} Patches were bought, but the Market has {gaps} empty spaces")
    bag_lasts = state["bag_next"] < state["bag_end"]  # or else the Market may have had gaps already
    if max(waiting, gaps * bag_lasts) > most:
        raise ValueError("Sour Jack allows only one Patch to be bought")
    unplaced = phase in ("buy", "pay") or (phase == "place" and waiting == gaps)
    state["first_patch"] = flag("first_patch", keys.get("first_patch", unplaced))
    if phase in ("buy", "pay") and not state["first_patch"]:
        raise ValueError("no Patch is placed before it is paid for, so first_patch must be true")
    if state["first_patch"] and bag_lasts and waiting != gaps:
        raise ValueError(f"the Market has {gaps} empty spaces, so to_place must list {gaps}, not {waiting}")


def _read_focus(state: State, meadow: State, keys: Keys, patches: Patches) -> None:
    phase, action = keys["phase"], keys["action"]
    building_one = phase == "pay" and action == "harvester"
    ninas_bonus = action == "buy" and phase not in ("buy", "pay", "place")
    if ninas_bonus and meadow["confectioner"] != NINA:
        raise ValueError(f"only Nina's Bonus brings the phase {phase} into a purchase")
    if not (building_one or ninas_bonus or phase in _BONUS_PHASES):
        if "patch" not in keys:
            return
        if action != "retrieve":
            raise ValueError('the key "patch" is only for a Harvester or a Bonus')
    state["focus"] = row = _row("patch", needed(keys, "patch"), patches)
    place, patch = list(patches.items())[row]
    if building_one and (meadow["sides"][row] < SIDES or patch.harvester or patch.kind == TREE):
        raise ValueError(
            f"a Harvester needs an enclosed Patch that has none and is no Tree, unlike {cell_text(place)}"
        )
    if building_one and state["harvesters_left"] == 0:
        raise ValueError("no Harvester is left to buy")
    if not building_one and patch.harvester:
        raise ValueError(f"no Bonus comes from {cell_text(place)}, which has a Harvester")
    if phase == "bonus" and (meadow["confectioner"] != LUNA or patch.candy or patch.sprites):
        raise ValueError("only Luna chooses a Bonus, on the bare Patch that her Sprite has just left")


def _read_owed(states: Array, meadow: State, keys: Keys) -> None:
    state = states[0]
    if state["purchased"]:
        price = building.purchase_price(states)
        least, most = (price, price) if keys["phase"] == "buy" else (1, price - 1)
    else:
        least, most = 1, (price := int(meadow["around"][state["focus"]]))
    owed = needed(keys, "owed") if most < price else keys.get("owed", price)
    state["owed"] = number(f"at a price of ${price}, owed", owed, least, most)
    if state["owed"] > meadow["money"]:
        raise ValueError(f"${state['owed']} is owed, but the Meadow's Candy is worth only ${meadow['money']}")


def _read_settled(state: State, meadow: State, keys: Keys, patches: Patches) -> None:
    if "settled" not in keys:
        state["settled"] = meadow["sprites"]
        return
    for place in items("settled", keys["settled"], "cells", SPRITES):
        state["settled"][_row("settled", place, patches)] += 1
    if not state["acted"] and (state["settled"] != meadow["sprites"]).any():
        raise ValueError("before the action, settled must list just the Sprites that are in the Meadow")
    if state["retrieved"] and (state["settled"] > meadow["sprites"]).any():
        raise ValueError("settled lists a Sprite that is not in the Meadow")


def _read_grown(state: State, meadow: State, keys: Keys, patches: Patches) -> Array:
    if keys["phase"] != "withhold":
        return np.zeros(0, np.int64)
    if state["sour"] != IGOR:
        raise ValueError("only Sour Igor withholds Candy")
    rows = [
        _row("grown", place, patches)
        for place in items("grown", needed(keys, "grown"), "cells", len(patches))
    ]
    if not rows or (meadow["candy"][rows] != 1).any():
        raise ValueError("grown must list Patches on which one Candy has just grown")
    return np.array(rows, np.int64)


def read(states: Array, keys: Keys, patches: Patches, status: int) -> None:
    """The last step of reading a position. It also lists the legal moves, or ends the game."""
    state, phase = states[0], keys["phase"]
    meadow = state["meadows"][state["seat"]]
    if status != RUNNING and phase != "turn":
        raise ValueError(f"the game is over, so it cannot be in the phase {phase}")
    state["phase"], state["acted"] = PHASE_NAMES.index(phase), has_acted(keys)
    for action, field in _ACTION_FLAGS.items():
        state[field] = keys["action"] == action
    _check_waiting(state, keys)
    _read_focus(state, meadow, keys, patches)
    if phase in ("buy", "pay"):
        _read_owed(states, meadow, keys)
    if phase == "card":
        state["in_hand"] = kind_number("holding", needed(keys, "holding"))
    _read_settled(state, meadow, keys, patches)
    building.resume(states, _read_grown(state, meadow, keys, patches), status)

    legal = state["legal"].tolist()
    if status == RUNNING and not any(legal):
        raise ValueError(f"in the phase {phase} an open card must take {keys.get('holding', 'some')} Candy")
    if legal[0] == 1 << END_ACTION and not any(legal[1:]):
        raise ValueError("it has nothing left to feed or retrieve, so it would have ended by itself")
