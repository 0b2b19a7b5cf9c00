"""A move of Dreadful Meadows on a real table: what a hand must do, and how to take it back.

There, cells have no coordinates and cards have no numbers. So the teller follows the pieces through the move,
and names each by what can be seen at that moment.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from ....envs import States
from ....envs.drawing.parts import Names, counted, joined
from ....envs.dreadful_meadows import events as ev
from ....envs.dreadful_meadows.positions.cards import candy_on
from ....envs.dreadful_meadows.public import Cell, parse_cell, public_state, spans
from ....envs.dreadful_meadows.state import EMPTY, GUMMY
from ....envs.dreadful_meadows.text import LAPSES, SPACE_NAMES, TITLES, sour_name
from ....envs.engine.events import Event
from .. import Errand, called
from .answers import deck_of, pieces_text, recipe_text

LEGEND = {" in row ": "Rows count from the top of that Meadow, and columns from its left, as you see it."}

Step: TypeAlias = tuple[str, str]  # what to do, and what takes it back

_DRAWS = ev.BonusPatch, ev.BonusCard, ev.Refilled, ev.SourCard, ev.SourPatch
_SOURS = ev.SourCard, ev.SourReturned  # her turn begins with one of these
_SIDES = {(-1, 0): "to the right of", (1, 0): "to the left of", (0, -1): "above", (0, 1): "below"}


class _Meadow:
    """The mover's Patches."""

    def __init__(self, kinds: dict[Cell, int]) -> None:
        self.kinds = kinds  # in the order placed

    def cell(self, row: int) -> Cell:
        return list(self.kinds)[row]

    def _is_alone(self, cell: Cell) -> bool:
        return list(self.kinds.values()).count(self.kinds[cell]) == 1

    def _where(self, cell: Cell) -> str:
        columns, rows = spans(self.kinds)
        place = f" in row {rows[-1] - cell[1] + 1}, column {cell[0] - columns[0] + 1}"
        return "" if self._is_alone(cell) else place

    def patch(self, cell: Cell) -> str:
        return f"the {TITLES[self.kinds[cell]]} Patch{self._where(cell)}"

    def patches(self, cells: Sequence[Cell]) -> str:
        """In reading order."""
        if len(cells) == 1:
            return self.patch(cells[0])
        ordered = sorted(cells, key=lambda cell: (-cell[1], cell[0]))
        each = "; ".join(TITLES[self.kinds[cell]] + self._where(cell) for cell in ordered)
        return f"each of {len(cells)} Patches: {each}"

    def beside(self, x: int, y: int) -> str:
        sides = {
            (x + dx, y + dy): side for (dx, dy), side in _SIDES.items() if (x + dx, y + dy) in self.kinds
        }
        neighbour = max(sides, key=self._is_alone)
        return f"{sides[neighbour]} {self.patch(neighbour)}"


class _Teller:
    """Words the events of one move, which it must be given in order."""

    def __init__(self, before: States, move: str, events: Sequence[Event]) -> None:
        self.table, self.deck, self.events = public_state(before), deck_of(before.game), events
        self.seat, self.target = self.table.seats[int(before.seats[0])], move.partition(" ")[2]
        self.meadow = _Meadow({cell: patch.kind for cell, patch in self.seat.patches.items()})
        self.market, self.focus = list(self.table.market), self.table.focus
        self.state, self.sour = before._state(0), sour_name(self.table)

    def steps(self, event: Event) -> list[Step]:
        if hasattr(event, "patch"):
            self.focus = self.meadow.cell(event.patch)
        groups = self._buying, self._growing, self._filling, self._bonus, self._market, self._sour
        return [step for group in groups for step in group(event)]

    @property
    def _here(self) -> str:
        assert self.focus is not None
        return self.meadow.patch(self.focus)

    def _buying(self, event: Event) -> list[Step]:
        match event:
            case ev.Picked(kind, price):
                patch, space = f"the {TITLES[kind]} Patch", SPACE_NAMES[int(self.target) - 1]
                return [
                    (
                        f"Take {patch} from the Market's {space} space, for ${price}.",
                        f"Put {patch} back on the Market's {space} space.",
                    )
                ]
            case ev.Ordered(_, price):
                return [(f"Take a Harvester, for ${price}.", "Put the Harvester back with those available.")]
            case ev.Paid():
                patch = self.meadow.patch(parse_cell(self.target))
                return [(f"Pay 1 Candy from {patch}.", f"Add 1 Candy to {patch}.")]
            case ev.Built(_, sprites):
                built = (f"Set the Harvester on {self._here}.", f"Pick up the Harvester on {self._here}.")
                return [built, *[self._retrieval()] * sprites]
            case ev.Placed(x, y, kind):
                text = f"Lay the {TITLES[kind]} Patch {self.meadow.beside(x, y)}."
                self.focus, self.meadow.kinds[x, y] = (x, y), kind
                return [(text, f"Pick up {self._here}.")]
        return []

    def _retrieval(self) -> Step:
        return f"Take a Sprite off {self._here}.", f"Put a Sprite on {self._here}."

    def _discard(self, pieces: int) -> Step:
        return f"Discard {pieces} Candy from {self._here}.", f"Add {pieces} Candy to {self._here}."

    def _growing(self, event: Event) -> list[Step]:
        match event:
            case ev.SpritePlaced(_, discarded, _, _):
                taken_off, put_on = self._retrieval()
                steps = [self._discard(discarded)] * (discarded > 0) + [(put_on, taken_off)]
                grown = [self.meadow.cell(each.patch) for each in self.events if isinstance(each, ev.Grew)]
                if not grown:
                    return [*steps, ("Nothing grows.", "")]
                patches = self.meadow.patches(grown)
                return [*steps, (f"Grow 1 Candy on {patches}.", f"Discard 1 Candy from {patches}.")]
            case ev.Withheld():
                text, back = self._discard(1)
                return [(f"{text} Sour Igor withholds it.", back)]
            case ev.Retrieved():
                return [self._retrieval()]
        return []

    def _holds(self, number: int) -> dict[int, int]:
        holds = candy_on(self.state, number - 1, np.array([0, *self.deck[number - 1][1:]]))
        return dict(enumerate(holds[GUMMY:].tolist(), GUMMY))

    def _card(self, number: int, holds: dict[int, int] | None = None) -> str:
        """Among cards of one recipe, it is told by the Candy that it `holds`."""
        vp, *counts = row = self.deck[number - 1]
        name = f"{vp} VP card for {recipe_text(counts)}"
        if holds is None or not any(
            self.deck[c.number - 1] == row for c in self.seat.cards if c.number != number
        ):
            return name
        return f"{name} that holds {pieces_text(holds) or 'no'} Candy"

    def _filling(self, event: Event) -> list[Step]:
        match event:
            case ev.Lifted():
                return [(f"Pick up 1 Candy from {self._here}.", f"Put that Candy on {self._here}.")]
            case ev.Filled(number, kind, left):
                holds = self._holds(number)
                fuller, candy = holds | {kind: holds[kind] + 1}, f"{TITLES[kind]} Candy"
                filled = (
                    f"Put that {candy} on the {self._card(number, holds)}.",
                    f"Pick up 1 {candy} from the {self._card(number, fuller)}.",
                )
                completed = (
                    "That completes it: discard its Candy, and turn it face down.",
                    f"Turn the {self._card(number)} face up, and put {pieces_text(fuller)} Candy on it.",
                )
                return [filled] if left else [filled, completed]
        return []

    def _bonus(self, event: Event) -> list[Step]:
        match event:
            case ev.BonusChosen(kind):
                return [(f"Luna chooses the {TITLES[kind]} Bonus.", "")]
            case ev.BonusEarned(kind):
                return [(f"Nina's first Patch earns the {TITLES[kind]} Bonus.", "")]
            case ev.BonusCancelled():
                return [("Sour Luna cancels its Bonus.", "")]
            case ev.BonusLapsed(kind, cause):
                return [(f"The {TITLES[kind]} Bonus lapses, as {LAPSES[cause]}.", "")]
            case ev.BonusDeclined(kind):
                return [(f"The {TITLES[kind]} Bonus is declined.", "")]
            case ev.BonusCandy(kind):
                return [
                    (f"As the Bonus, take 1 {TITLES[kind]} Candy from the supply.", "Discard that Candy.")
                ]
            case ev.BonusGrowth(pieces, _):
                return [(f"As the Bonus, add {pieces} Candy to {self._here}.", self._discard(pieces)[0])]
            case ev.BonusCard(number, _):
                card = self._card(number, {})
                return [("Lay that card face up beside the Meadow.", f"Pick up the {card}.")]
        return []

    def _market(self, event: Event) -> list[Step]:
        match event:
            case ev.Slid():
                gaps = [space for space, kind in enumerate(self.market) if kind == EMPTY]
                self.market.sort(key=lambda kind: kind != EMPTY)
                spaces = joined([SPACE_NAMES[space] for space in gaps]) + " space" + "s" * (len(gaps) > 1)
                return [
                    (
                        "Slide the Market's Patches to the right.",
                        f"Slide the Market's Patches back to the left, to leave its {spaces} empty.",
                    )
                ]
            case ev.Refilled(kind, gap):
                self.market[gap], space = kind, f"the Market's {SPACE_NAMES[gap]} space"
                return [(f"Put that {TITLES[kind]} Patch on {space}.", f"Pick up the Patch on {space}.")]
        return []

    def _sour(self, event: Event) -> list[Step]:
        match event:
            case ev.SourCard():
                return [("Discard that card.", "Pick up the card that was last discarded.")]
            case ev.SourTook(kind, _, space, height):
                stack = f"{self.sour}'s {TITLES[kind]} stack"
                if space == ev.FROM_BAG:
                    return [
                        (
                            f"Put that Patch on {stack}, which makes {height}.",
                            f"Pick up a Patch from {stack}.",
                        )
                    ]
                self.market[space], source = EMPTY, f"the Market's {SPACE_NAMES[space]} space"
                return [
                    (
                        f"Move the Patch on {source} to {stack}, which makes {height}.",
                        f"Move a Patch from {stack} to {source}.",
                    )
                ]
            case ev.SourReturned(kind, harvesters):
                patches = f"{self.table.sour_set} {TITLES[kind]} Patches"
                return [
                    (
                        f"Put {self.sour}'s {patches} and a Harvester in the box, which leaves "
                        f"{counted(harvesters, 'Harvester')}.",
                        f"From the box, give {self.sour} {patches}, and make 1 more Harvester available.",
                    )
                ]
            case ev.SourExtraTurn():
                return [(f"{self.sour} takes an extra turn.", "")]
        return []


def errands(before: States, move: str, events: Sequence[Event], names: Names) -> list[list[Errand]]:
    teller, stages = _Teller(before, move, events), [list[Errand]()]
    whose = f"For {called(names[before.seats[0]])}"
    for event in events:
        if isinstance(event, _DRAWS):
            stages.append([])
        if isinstance(event, _SOURS):
            whose = f"For {teller.sour}"
        if isinstance(event, ev.Triggered):
            stages[-1].append(Errand("The end is triggered", f"{counted(event.turns, 'last turn')} to go."))
        stages[-1] += [Errand(whose, *step) for step in teller.steps(event)]
    return stages
