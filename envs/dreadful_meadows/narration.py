"""Dreadful Meadows and Sour Solo in words: what is asked, and what the rules report."""

from collections import Counter
from collections.abc import Sequence

from ..drawing.parts import Names, Sentence, counted, joined
from ..engine.core import NOBODY, State
from ..engine.events import Event
from ..engine.states import States
from . import events as e
from .public import cell_text, public_state
from .state import MARKET_SPACES, ROLE_NAMES, TRIGGER_NAMES
from .text import LAPSES, TITLES
from .text import describe as describe

ENDINGS = {
    "harvesters": "the Harvesters ran down to the last",
    "bag": "the Bag ran out",
    "pile": "the card pile ran out",
}
SOURCES = {
    "cards": "Concoctions",
    "harvesters": "Harvesters",
    "clusters": "Clusters",
    "candy": "Leftover Candy",
    "penalty": "Unfinished cards",
}
_SOUR_SOURCES = {e.FROM_BAG: "the Bag", 0: "the Market's left", MARKET_SPACES - 1: "the Market's right"}
# An event's fields fill its sentence. `who` is the mover, `kind` a title, and `patch` a cell.
_SENTENCES = {
    e.Picked: "{who} picked a {kind} Patch from the Market for ${price}.",
    e.Ordered: "{who} ordered a Harvester for {patch} at ${price}.",
    e.Placed: "{who} placed a {kind} Patch at {x},{y}.",
    e.Withheld: "{who} lost the new {kind} Candy on {patch} to {sour}.",
    e.Retrieved: "{who} retrieved a Sprite from the {kind} Patch at {patch}.",
    e.Lifted: "{who} picked up a {kind} Candy from {patch} for a card.",
    e.Completed: "It is complete, for {vp} VP.",
    e.Ended: "{who} ended the turn.",
    e.Waived: "Jack's ability saved the surcharge of ${surcharge}.",
    e.Shared: "By Leaf's ability, {sprites} Sprites now share that Patch.",
    e.Charged: "{sour} charges {points} VP for it while it is open.",
    e.Refunded: "{sour} no longer charges {points} VP for it.",
    e.BonusChosen: "{who} chose the {kind} Bonus, by Luna's ability.",
    e.BonusEarned: "As Nina's first Patch of the purchase, it gives the {kind} Bonus.",
    e.BonusCancelled: "Its Bonus is lost to {sour}.",
    e.BonusDeclined: "{who} declined the {kind} Bonus.",
    e.BonusCandy: "{who} took a {kind} Candy for a card.",
    e.BonusGrowth: "The Bonus grew {pieces} Candy there, worth ${dollars}.",
    e.BonusPatch: "The Bonus drew a {kind} Patch from the Bag.",
    e.BonusCard: "The Bonus drew card {card}, worth {vp} VP.",
    e.SourReturned: "{sour} returned {sour_set} {kind} Patches and a Harvester, leaving {harvesters}.",
}
_NOT_THE_MOVERS = e.SourTook, e.SourReturned, e.SourExtraTurn, e.Triggered, e.Penalised


def status(position: States, names: Names) -> str:
    table = public_state(position)
    asked = {
        "turn": "finish the turn" if table.acted else "choose an action",
        "buy": f"pay ${table.owed}" + ", or pick another Patch" * may_buy(position),
        "pay": f"pay ${table.owed}",
        "place": f"place a {TITLES[table.waiting[0]] if table.waiting else ''} Patch",
        "card": f"put a {TITLES.get(table.in_hand)} Candy on a card",
        "candy": "choose a Candy for a card",
        "bonus": "choose a Bonus",
        "sprite": "place a Sprite, by the Pumpkin Bonus",
        "withhold": "give up one new Candy",
    }
    return f"{names[position.seats[0]]} to {asked[table.phase]}."


def may_buy(position: States) -> bool:
    return any(move.startswith("buy") for move in position.legal_moves())


def _template(event: Event, events: Sequence[Event]) -> str | None:
    """Some events, such as `Grew`, are left to the picture."""
    match event:
        case e.Paid(kind, owed):
            return f"{{who}} paid a {{kind}} Candy (${kind})" + f", leaving ${owed} to pay" * bool(owed) + "."
        case e.Built(_, sprites):
            returned = f", and {counted(sprites, 'Sprite')} returned with no Bonus" * bool(sprites)
            return f"The Harvester was set on {{patch}}{returned}."
        case e.SpritePlaced(_, discarded, pieces):
            lost = ", discarding {discarded} Candy there," * bool(discarded)
            crop = "{pieces} Candy worth ${dollars}" if pieces else "nothing"
            igors = sum(isinstance(other, e.GrewForIgor) for other in events)
            ability = f", {igors} of them by Igor's ability" if pieces > 1 else ", by Igor's ability"
            return f"{{who}} placed a Sprite on {{patch}}{lost} and grew {crop}{ability * bool(igors)}."
        case e.Filled(_, _, left):
            return "{who} put a {kind} Candy on card {card}" + ": it needs {left} more" * bool(left) + "."
        case e.BonusLapsed(_, cause):
            return f"The {{kind}} Bonus lapsed, as {LAPSES[cause]}."
        case e.SourTook(_, vp, space):
            taken = f"took a {{kind}} Patch from {_SOUR_SOURCES[space]}"
            return f"{{sour}} turned up a {vp} VP card and {taken} ({{height}} of {{sour_set}})."
        case e.SourExtraTurn(own):
            return (
                f"{{sour}} took an extra turn, for the Harvester that was {'returned' if own else 'bought'}."
            )
        case e.Triggered(trigger, turns):
            last = "Last turn" if turns == 1 else "Last turns"
            return f"The end is triggered, as {ENDINGS[str(TRIGGER_NAMES[trigger])]}. {last}: {{last}}."
        case e.Penalised(cards):
            return f"{{sour}} charged {{points}} VP for {counted(cards, 'unfinished card')}."
    return _SENTENCES.get(type(event))


def _blanks(event: Event, state: State, names: Names) -> dict[str, object]:
    """They are read from the state itself, as a prompt tells of up to a hundred moves."""
    blanks, seat = event._asdict(), int(state["seat"])
    if "kind" in blanks:
        blanks["kind"] = TITLES[event.kind]
    if "patch" in blanks:
        meadow = state["meadows"][seat]
        blanks["patch"] = cell_text((meadow["x"][event.patch], meadow["y"][event.patch]))
    if "turns" in blanks:
        blanks["last"] = joined([names[(seat + 1 + turn) % len(names)] for turn in range(event.turns)])
    sour = f"Sour {ROLE_NAMES[state['sour']].title()}"  # only Sour Solo's events name her
    return {"who": names[seat], "sour": sour, "sour_set": state["sour_set"], **blanks}


def tell(before: States, events: Sequence[Event], after: States | None, names: Names) -> list[Sentence]:
    state = before._state(0)
    seat = int(state["seat"])
    return [
        Sentence(
            template.format_map(_blanks(event, state, names)),
            NOBODY if isinstance(event, _NOT_THE_MOVERS) else seat,
            minor=isinstance(event, e.Lifted | e.BonusCandy),
            urgent=isinstance(event, e.Triggered),
        )
        for event in events
        if (template := _template(event, events))
    ]


def summary(events: Sequence[Event], name: str) -> str:
    times = Counter(map(type, events))
    points = sum(event.vp for event in events if isinstance(event, e.Completed))
    deeds = {
        e.Picked: f"bought {counted(times[e.Picked], 'Patch', 'Patches')}",
        e.Ordered: "bought a Harvester",
        e.Retrieved: f"retrieved {counted(times[e.Retrieved], 'Sprite')}",
        e.SpritePlaced: f"placed {counted(times[e.SpritePlaced], 'Sprite')}",
        e.Filled: f"put {times[e.Filled]} Candy on cards",
        e.Completed: f"completed {counted(times[e.Completed], 'Concoction')} for {points} VP",
    }
    return f"{name} {joined([deed for kind, deed in deeds.items() if times[kind]]) or 'began a turn'}."


def tie_break(position: States) -> str:
    seats, winners = public_state(position).seats, position.outcome()["winners"]
    best = seats[winners[0]]
    level = sum((seat.score, seat.money) == (best.score, best.money) for seat in seats)
    return "most Patches" if level > len(winners) else "most leftover Candy"
