"""Dreadful Meadows on a real table, where cells have no coordinates and cards have no numbers."""

from collections.abc import Sequence

from ....envs import Game, States
from ....envs.drawing.parts import counted, joined
from ....envs.dreadful_meadows import events as ev
from ....envs.dreadful_meadows.game import Meadows
from ....envs.dreadful_meadows.public import KIND_OF, Cell, parse_cell, public_state, spans
from ....envs.dreadful_meadows.state import GUMMY
from ....envs.dreadful_meadows.text import SPACE_NAMES, TITLES
from ....envs.engine.events import Event
from ....envs.live.dealer import Chance
from .. import Answer, Errand
from . import icons

_DRAWS = ev.BonusPatch, ev.BonusCard, ev.Refilled, ev.SourCard, ev.SourPatch
_SIDES = {(-1, 0): "to the right of", (1, 0): "to the left of", (0, -1): "above", (0, 1): "below"}
_SPACES = ("leftmost", "second", "third", "rightmost")


def _recipe(counts: Sequence[int]) -> str:
    asked = [f"{pieces} {TITLES[kind]}" for kind, pieces in enumerate(counts, GUMMY) if pieces]
    return joined(asked) or "nothing"


def _card(game: Game, number: int) -> tuple[int, list[int]]:
    assert isinstance(game, Meadows) and game.deck, "a live game's cards are never drawn by chance"
    vp, *counts = game.deck[number - 1]
    return vp, counts


def answer(game: Game, chance: Chance, outcome: str) -> Answer:
    if chance.kind == "card":
        vp, counts = _card(game, int(outcome))
        # Recipes that start with the same Candy stand together.
        order = vp, *(not pieces for pieces in counts), *counts
        return Answer(outcome, f"{vp} VP for {_recipe(counts)}", icons.recipe(counts), "", f"{vp} VP", order)
    if chance.kind == "patch":
        kind = KIND_OF[outcome]
        return Answer(outcome, f"{TITLES[kind]} Patch", icons.PATCHES[kind], TITLES[kind], order=(kind,))
    name = "Sour " * (chance.kind == "sour") + outcome.title()
    return Answer(outcome, name, icons.portrait(outcome, chance.kind == "sour"), name)


class _Teller:
    """Words the events of one move. Rows count from the top of the Meadow, and columns from its left."""

    def __init__(self, before: States, move: str) -> None:
        self.game, self.table, self.target = before.game, public_state(before), move.partition(" ")[2]
        self.patches = self.table.seats[int(before.seats[0])].patches
        self.cells = list(self.patches)
        self.columns, self.rows = spans(self.patches)

    def _place(self, cell: Cell) -> str:
        return f"row {self.rows[-1] - cell[1] + 1}, column {cell[0] - self.columns[0] + 1}"

    def _is_alone(self, cell: Cell) -> bool:
        return sum(patch.kind == self.patches[cell].kind for patch in self.patches.values()) == 1

    def _patch(self, cell: Cell) -> str:
        name = f"the {TITLES[self.patches[cell].kind]} Patch"
        return name if self._is_alone(cell) else f"{name} in {self._place(cell)}"

    def _beside(self, x: int, y: int) -> str:
        sides = {
            (x + dx, y + dy): side for (dx, dy), side in _SIDES.items() if (x + dx, y + dy) in self.patches
        }
        neighbour = max(sides, key=self._is_alone)
        return f"{sides[neighbour]} {self._patch(neighbour)}"

    def _growth(self, events: Sequence[Event]) -> str:
        grown = [self.cells[event.patch] for event in events if isinstance(event, ev.Grew)]
        cells = sorted(grown, key=lambda cell: (-cell[1], cell[0]))
        if len(cells) == 1:
            return f" Grow 1 Candy on {self._patch(cells[0])}."
        each = "; ".join(self._patch(cell).removeprefix("the ").replace(" Patch", "") for cell in cells)
        return f" Grow 1 Candy on each of {len(cells)} Patches: {each}." if cells else " Nothing grows."

    def for_an_agent(self, event: Event, events: Sequence[Event]) -> str | None:
        patch = self._patch(self.cells[event.patch]) if hasattr(event, "patch") else ""
        match event:
            case ev.Picked(kind, price):
                space = _SPACES[int(self.target) - 1]
                return f"Take the {TITLES[kind]} Patch from the Market's {space} space, for ${price}."
            case ev.Ordered(_, price):
                return f"Take a Harvester, for ${price}."
            case ev.Paid():
                return f"Pay a Candy from {self._patch(parse_cell(self.target))}."
            case ev.Built(_, sprites):
                back = f" Take back {counted(sprites, 'Sprite')} from there." if sprites else ""
                return f"Set the Harvester on {patch}.{back}"
            case ev.Placed(x, y, kind):
                return f"Lay the {TITLES[kind]} Patch {self._beside(x, y)}."
            case ev.SpritePlaced(_, discarded, _, _):
                discard = ", and discard the Candy there" if discarded else ""
                return f"Put a Sprite on {patch}{discard}.{self._growth(events)}"
            case ev.Withheld():
                return f"Discard the new Candy on {patch}."
            case ev.Retrieved():
                return f"Take back the Sprite from {patch}."
            case ev.Lifted():
                return f"Pick up a Candy from {patch}."
            case ev.Filled(card, _, left):
                vp, counts = _card(self.game, card)
                complete = "" if left else " That completes it."
                return f"Put it on the {vp} VP card for {_recipe(counts)}.{complete}"
            case ev.BonusCandy(kind):
                return f"As the Bonus, take a {TITLES[kind]} Candy from the supply."
            case ev.BonusGrowth(pieces, _):
                return f"As the Bonus, add {pieces} Candy to that Patch."
        return None

    def for_sour(self, event: Event) -> str | None:
        match event:
            case ev.SourTook(kind, _, space, height):
                stack = f"her {TITLES[kind]} stack, which makes {height}"
                if space == ev.FROM_BAG:
                    return f"Add that Patch to {stack}."
                slide = " Slide the rest to the right." if space > 0 else ""
                return f"Move the Market's {SPACE_NAMES[space]} Patch to {stack}.{slide}"
            case ev.SourReturned(kind, harvesters):
                return (
                    f"Put her {self.table.sour_set} {TITLES[kind]} Patches and a Harvester back in the box, "
                    f"which leaves {counted(harvesters, 'Harvester')}."
                )
            case ev.SourExtraTurn():
                return "She takes an extra turn."
        return None


def errands(before: States, move: str, events: Sequence[Event], agent: str | None) -> list[list[Errand]]:
    teller, stages = _Teller(before, move), [list[Errand]()]
    for event in events:
        if isinstance(event, _DRAWS):
            stages.append([])
        elif text := teller.for_sour(event):
            stages[-1].append(Errand(f"For Sour {str(teller.table.sour).title()}", text))
        elif isinstance(event, ev.Triggered):
            left = f"{counted(event.turns, 'last turn')} to go."
            stages[-1].append(Errand("The end is triggered", left))
        elif agent and (text := teller.for_an_agent(event, events)):
            stages[-1].append(Errand(f"For {agent}", text))
    return stages
