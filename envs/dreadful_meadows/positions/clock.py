"""The clock in a position: the round, the seat to move, and the turns left once the end is triggered."""

from ...engine.core import RUNNING, TERMINATED, TRUNCATED, State
from ...positions.values import Keys, choice, number
from ..state import CARDS, EMPTY_BAG, EMPTY_PILE, LAST_HARVESTER, NOT_TRIGGERED, TRIGGER_NAMES


def write(state: State) -> Keys:
    played_out = bool(state["trigger"] != NOT_TRIGGERED and state["final_turns"] == 0)
    keys: Keys = {"round": (int(state["turns"]) - played_out) // int(state["players"]) + 1}
    keys["seat"] = int(state["seat"])
    if state["trigger"] != NOT_TRIGGERED:
        keys |= {"trigger": TRIGGER_NAMES[state["trigger"]], "turns_left": int(state["final_turns"])}
    return keys


def _run_out(state: State) -> list[str]:
    """All that could have triggered the end. None of it comes back."""
    out = {
        LAST_HARVESTER: state["harvesters_left"] <= 1,
        EMPTY_BAG: state["bag_next"] == state["bag_end"],
        EMPTY_PILE: state["pile_next"] == CARDS,
    }
    return [str(TRIGGER_NAMES[trigger]) for trigger in out if out[trigger]]


def _read_trigger(state: State, keys: Keys, acted: bool) -> None:
    """What runs out during a turn triggers the end only once that turn is over."""
    run_out, most = _run_out(state), max(int(state["players"]) - 1, 1)
    if not ("turns_left" in keys or "trigger" in keys or (run_out and not acted)):
        return
    if not run_out:
        raise ValueError("the end cannot have been triggered: the Harvesters, the Bag and the pile all last")
    trigger = choice("trigger", keys.get("trigger", run_out[0]), run_out)
    if "turns_left" not in keys and most > 1:
        raise ValueError(f'the end is triggered ({trigger}), so give "turns_left", counting this turn')
    state["trigger"] = TRIGGER_NAMES.index(trigger)
    state["final_turns"] = number("turns_left", keys.get("turns_left", 1), 0, most)


def read(state: State, keys: Keys, sour_turns: int, acted: bool) -> int:
    """Return the game's status."""
    players = int(state["players"])
    rounds = int(state["max_turns"]) // players
    _read_trigger(state, keys, acted)
    played_out = bool(state["trigger"] != NOT_TRIGGERED and state["final_turns"] == 0)
    cut_off = "stopped" in keys and not played_out  # then the round after the last may have been reached
    round_ = number("round", keys.get("round", min(sour_turns + 1, rounds)), 1, rounds + cut_off)
    state["seat"] = seat = number("seat", keys.get("seat", 0), 0, players - 1)
    state["turns"] = min((round_ - 1) * players + seat + played_out, state["max_turns"])
    return TERMINATED if played_out else TRUNCATED if round_ > rounds else RUNNING
