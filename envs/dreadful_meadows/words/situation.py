"""What the mover needs beside the diagram of a position, and what is asked."""

from ...drawing.parts import Names, counted, joined
from ...engine.core import State
from ...engine.states import States
from ..narration import may_buy
from ..public import Patch, PublicState, cell_text, members_of, public_state
from ..state import WORTHS
from ..text import TITLES


def _patch(patch: Patch) -> str:
    held = [f"{patch.candy} Candy"] * bool(patch.candy) + ["a Harvester"] * patch.harvester
    held += [counted(patch.sprites, "Sprite")] * bool(patch.sprites)
    return TITLES[patch.kind] + f" with {joined(held)}" * bool(held)


def _pile(state: State) -> str:
    unseen, worths = members_of(state["unseen_cards"]), state["card_vp"].tolist()
    by_worth = {worth: [str(card + 1) for card in unseen if worths[card] == worth] for worth in WORTHS}
    parts = [f"{len(cards)} of {worth} VP ({', '.join(cards)})" for worth, cards in by_worth.items() if cards]
    return joined(parts) or "no card"


def _question(position: States, table: PublicState) -> str:
    focus = cell_text(table.focus) if table.focus else ""
    match table.phase:
        case "turn" if table.acted:
            return "You have taken this turn's action. Go on with a move below, or end the turn."
        case "turn":
            return "Choose this turn's action."
        case "buy" | "pay":
            bought = "Patches" if table.waiting else f"the Harvester on {focus}"
            return (
                f"You owe ${table.owed} for {bought}. Pay 1 Candy"
                + ", or buy another Patch first" * may_buy(position)
                + "."
            )
        case "place":
            return f"Place the {TITLES[table.waiting[0]]} Patch."
        case "card":
            return f"Put the {TITLES[table.in_hand]} Candy on a card."
    return {
        "candy": "Gummy Bonus: choose a kind of Candy, which then goes on a card.",
        "bonus": f"Choose the Bonus for the Sprite from {focus}.",
        "sprite": "Pumpkin Bonus: place a Sprite.",
        "withhold": "Sour Igor takes 1 of the Candy that has just grown. Choose which.",
    }[table.phase]


def situation(position: States, names: Names) -> list[str]:
    table, seat = public_state(position), int(position.seats[0])
    by_row = sorted(table.seats[seat].patches.items(), key=lambda item: (-item[0][1], item[0][0]))
    patches = (f"{cell_text(cell)} {_patch(patch)}" for cell, patch in by_row)
    lines = [
        f"Your Patches: {'; '.join(patches)}.",
        f"The pile, whose order is hidden, holds {_pile(position._state(0))}.",
    ]
    if len(names) > 1:
        lines.append(f"In each round, the order of play is {joined(names, 'then')}.")
    if table.trigger:
        lines.append("This is your last turn.")
    return [*lines, _question(position, table)]
