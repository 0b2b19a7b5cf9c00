"""The legal moves of Dreadful Meadows, each with its price and yield."""

from collections.abc import Sequence

from ....envs import States
from ....envs.drawing.parts import counted
from ....envs.dreadful_meadows import events as ev
from ....envs.dreadful_meadows.picture import card_spot, market_spot, patch_spot
from ....envs.dreadful_meadows.public import KIND_OF, Cell, Patch, parse_cell, public_state
from ....envs.dreadful_meadows.state import GUMMY, TREE
from ....envs.dreadful_meadows.text import BONUSES, TITLES
from ....envs.engine.events import Event
from .. import Choice
from . import icons

_BONUS_NAMES = dict(
    enumerate(("Any Candy", "2 Candy here", "Free Patch", "Place a Sprite", "Draw a card"), GUMMY)
)
_BONUS_BADGES = dict(enumerate(("+Candy", "+$4", "+Patch", "+Sprite", "+card"), GUMMY))
_OBVIOUS = ("pay", "feed", "card", "withhold")  # small steps, of which the badge tells enough


class Describer:
    """Describes the legal moves of one position, each by the events that it would cause."""

    def __init__(self, position: States) -> None:
        self.table, self.number = public_state(position), int(position.seats[0])
        self.seat = self.table.seats[self.number]
        self.cells = list(self.seat.patches)
        self.sights = position.game.layout.split(position.observations[0])

    def describe(self, move: str, after: States, events: Sequence[Event]) -> Choice:
        verb, _, target = move.partition(" ")
        label, detail, badge = self._words(target, after, events)
        spots = [market_spot(int(target))] if verb == "buy" else _spots(self.number, self.cells, events[:1])
        if verb == "pay":
            spots = [patch_spot(self.number, parse_cell(target))]
        grown = [patch_spot(self.number, self.cells[e.patch]) for e in events if isinstance(e, ev.Grew)]
        icon = icons.CANDY[KIND_OF[target]] if target in KIND_OF else ""
        return Choice(move, label, detail, dict.fromkeys(spots, badge), grown, verb, icon, verb in _OBVIOUS)

    def _words(self, target: str, after: States, events: Sequence[Event]) -> tuple[str, str, str]:
        """A move's label, its detail and its badge."""
        match events:
            case [ev.Picked(kind, price), *_]:
                return f"Buy the {TITLES[kind]} Patch for ${price}", self._purchase(kind, price), "buy"
            case [ev.Ordered(patch, price), *_]:
                points = int(self.sights["harvester_points"][patch])
                detail = f"It adds {points} VP as your Meadow stands."
                detail += " Its Sprite returns with no Bonus." * bool(self._patch(patch).sprites)
                detail += " It earns Sour Nina an extra turn." * (self.table.sour == "nina")
                return f"Buy a Harvester for ${price}", detail, f"${price}\n{points:+}VP"
            case [ev.Paid(kind, owed, excess), *_]:
                detail = f"That leaves ${owed} to pay." if owed else "That covers the price."
                detail += f" The ${excess} over is lost." * bool(excess)
                return f"Pay with {TITLES[kind]} Candy", detail, f"${kind}"
            case [ev.Placed(x, y, _), *_]:
                return f"Place it at {target}", *self._place((x, y))
            case [ev.SpritePlaced() as placed, *_]:
                return f"Place a Sprite on {target}", *self._sprite(placed, after)
            case [ev.Withheld(_, kind), *_]:
                return f"Give up this {TITLES[kind]} Candy", "", f"-${kind}"
            case [ev.Retrieved(_, kind), *rest]:
                return f"Retrieve the Sprite on {target}", *self._bonus(kind, rest)
            case [ev.BonusChosen(kind), *rest]:
                label = _BONUS_NAMES[kind] + " (lapses)" * (_first(rest, ev.BonusLapsed) is not None)
                return label, f"The {TITLES[kind]} Bonus: {BONUSES[kind]}.", ""
            case [ev.BonusCandy(kind), *_]:
                return TITLES[kind] + " (wild)" * (kind == TREE), "", ""
            case [ev.BonusDeclined(), *_]:
                return "Decline the Bonus", "Keep your Candy, and place no Sprite.", ""
            case [ev.Lifted(_, kind), *_]:
                detail = f"This is free, and not your action. The ${kind} can no longer be spent."
                return f"Move a {TITLES[kind]} Candy to a card", detail, ""
            case [ev.Filled(), ev.Completed(_, vp), *_]:
                return f"Put it on card {target}", f"That completes it, for {vp} VP.", f"+{vp} VP"
            case [ev.Filled(_, _, left), *_]:
                return f"Put it on card {target}", f"It then needs {left} more.", f"{left} to go"
        return "End turn", "", ""

    def _patch(self, row: int) -> Patch:
        return self.seat.patches[self.cells[row]]

    def _purchase(self, kind: int, price: int) -> str:
        detail = f"${self.table.owed + price} in all, of your ${self.seat.money}. No change is given."
        gives_bonus = self.seat.confectioner == "nina" and not self.table.waiting
        return detail + f" As Nina's first, it gives its Bonus: {BONUSES[kind]}." * gives_bonus

    def _place(self, cell: Cell) -> tuple[str, str]:
        row = self.table.free_cells.index(cell)
        points, cluster, sites = (
            int(self.sights[f"cell_{n}"][row]) for n in ("points", "cluster", "encloses")
        )
        notes = [f"It joins {counted(cluster, 'Patch', 'Patches')} in a Cluster."] * (cluster > 0)
        notes += [f"It adds {points} VP."] * (points > 0)
        notes += [f"It surrounds {counted(sites, 'Patch', 'Patches')}, ready for a Harvester."] * (sites > 0)
        return " ".join(notes), f"+{points}VP" if points else "site" if sites else ""

    def _sprite(self, placed: ev.SpritePlaced, after: States) -> tuple[str, str]:
        kind, worth = self._patch(placed.patch).kind, placed.dollars
        lost = placed.discarded * kind
        detail = f"It grows {placed.pieces} Candy worth ${worth}." if worth else "It grows nothing."
        detail += f" You discard the ${lost} here first." * (lost > 0)
        owed = [move.split()[1] for move in after.legal_moves() if move.startswith("withhold")]
        if taken := min((self.seat.patches[parse_cell(cell)].kind for cell in owed), default=0):
            detail += f" Sour Igor then takes 1 of your choice, worth at least ${taken}."
        if self.seat.confectioner != "luna":
            unless = ", unless it is retrieved first" * (self.table.sour == "luna")
            detail += f" Its Bonus, later{unless}: {BONUSES[kind]}."
        gain = worth - lost - taken
        return detail, f"{'-' if gain < 0 else '+'}${abs(gain)}"

    def _bonus(self, kind: int, events: Sequence[Event]) -> tuple[str, str]:
        if _first(events, ev.BonusCancelled):
            return "Its Bonus is lost, as Sour Luna cancels the first.", "nothing"
        if _first(events, ev.BonusLapsed):
            return f"Its Bonus ({BONUSES[kind]}) cannot be taken now.", "nothing"
        if self.seat.confectioner == "luna":
            return "You choose the Bonus.", "any"
        return f"Bonus: {BONUSES[kind]}.", _BONUS_BADGES[kind]


def _first(events: Sequence[Event], kind: type) -> Event | None:
    return next((event for event in events if isinstance(event, kind)), None)


def _spots(seat: int, cells: Sequence[Cell], events: Sequence[Event]) -> list[str]:
    """The pieces that these events name."""
    spots = []
    for event in events:
        match event:
            case ev.Placed(x, y, _):
                spots.append(patch_spot(seat, (x, y)))
            case ev.Filled(card, _, _):
                spots.append(card_spot(card))
            case _ if hasattr(event, "patch"):
                spots.append(patch_spot(seat, cells[event.patch]))
    return spots


def touched(before: States, events: Sequence[Event]) -> list[str]:
    seat = int(before.seats[0])
    return _spots(seat, list(public_state(before).seats[seat].patches), events[:1])
