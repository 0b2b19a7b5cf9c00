"""The guide to Dreadful Meadows and Sour Solo."""

from collections.abc import Callable, Sequence
from functools import partial

from ...envs import States
from ...envs.drawing.parts import counted
from ...envs.drawing.scene import Panel, Pen
from ...envs.drawing.vector import to_svg
from ...envs.dreadful_meadows import art
from ...envs.dreadful_meadows import events as ev
from ...envs.dreadful_meadows.picture import card_spot, market_spot, patch_spot
from ...envs.dreadful_meadows.public import (
    KIND_OF,
    Cell,
    Patch,
    PublicState,
    cell_text,
    parse_cell,
    public_state,
)
from ...envs.dreadful_meadows.state import GUMMY, PHANTOM, PUMPKIN, TREE
from ...envs.dreadful_meadows.text import BONUSES, TITLES
from ...envs.engine.events import Event
from . import Choice, Cover, Group, Prompt, tried


def _icon(draw: Callable[[Pen], None], across: float) -> str:
    panel = Panel(across, across)
    draw(panel.pen.at(across / 2, across / 2))
    return to_svg(panel)


_LABELS = {"cards": "Concoction deck", "confectioners": "Confectioner", "sour": "Sour opponent"}
_TILE_ICON = _icon(partial(art.tile, patch=Patch(PUMPKIN, sprites=1)), 64)
_SOUR_ICON = _icon(partial(art.portrait, confectioner="jack", sour=True), 54)
COVERS = {
    "dreadful_meadows": Cover(
        "Grow Candy, build Harvesters, brew Concoctions.", (2, 3, 4), _TILE_ICON, _LABELS
    ),
    "sour_solo": Cover("The Meadows alone, against a Sour opponent.", (1,), _SOUR_ICON, _LABELS),
}

_CANDY_ICONS = {kind: _icon(partial(art.candy, kind=kind), 24) for kind in TITLES}
_BONUS_NAMES = dict(
    enumerate(("Any Candy", "2 Candy here", "Free Patch", "Place a Sprite", "Draw a card"), GUMMY)
)
_BONUS_BADGES = dict(enumerate(("+Candy", "+$4", "+Patch", "+Sprite", "+card"), GUMMY))
# For each tab: its label, its icon, how it works, and why it may be closed.
_GROUPS = {
    "buy": (
        "Buy Patches",
        _icon(art.bag, 24),
        "Click a Patch in the Market. You can add more before you pay.",
        "Your Candy covers no Patch in the Market.",
    ),
    "sprite": (
        "Place a Sprite",
        _icon(art.sprite, 30),
        "Click a Patch. Each shows the Candy that you gain, in dollars, less any that you discard.",
        "You need a Sprite in supply, and a Patch with room for it.",
    ),
    "harvester": (
        "Buy a Harvester",
        _icon(art.harvester, 30),
        "Click a Patch. Each shows the Harvester's price and the points that it adds.",
        "It needs a Patch, not a Tree, with neighbours on all 4 sides, and Candy worth those 4.",
    ),
    "retrieve": (
        "Retrieve Sprites",
        _icon(partial(art.tile, patch=Patch(PHANTOM, sprites=1)), 64),
        "Click a Sprite to take it back for its Patch's Bonus. You may retrieve several.",
        "You have no Sprite to retrieve.",
    ),
    "feed": (
        "Fill a card",
        _icon(art.pile, 24),
        "Click a Candy, then a card. This is free: it is not your action.",
        "No card takes any of your Candy.",
    ),
}


class _Options:
    """Describes the legal moves of one position, each by the events that it would cause."""

    def __init__(self, position: States) -> None:
        self.table, self.number = public_state(position), int(position.seats[0])
        self.seat = self.table.seats[self.number]
        self.cells = list(self.seat.patches)
        self.sights = position.game.layout.split(position.observations[0])

    def describe(self, move: str, events: Sequence[Event]) -> Choice:
        verb, _, target = move.partition(" ")
        label, detail, badge = self._words(target, events)
        spots = [market_spot(int(target))] if verb == "buy" else _spots(self.number, self.cells, events[:1])
        if verb == "pay":
            spots = [patch_spot(self.number, parse_cell(target))]
        grown = [patch_spot(self.number, self.cells[e.patch]) for e in events if isinstance(e, ev.Grew)]
        icon = _CANDY_ICONS[KIND_OF[target]] if target in KIND_OF else ""
        return Choice(move, label, detail, dict.fromkeys(spots, badge), grown, verb, icon)

    def _words(self, target: str, events: Sequence[Event]) -> tuple[str, str, str]:
        """A move's label, its detail and its badge."""
        match events:
            case [ev.Picked(kind, price), *_]:
                total = f"${self.table.owed + price} in all, of your ${self.seat.money}. No change is given."
                return f"Buy the {TITLES[kind]} Patch for ${price}", total, "buy"
            case [ev.Ordered(patch, price), *_]:
                points = int(self.sights["harvester_points"][patch])
                detail = f"It adds {points} VP as your Meadow stands."
                detail += " Its Sprite returns with no Bonus." * bool(self._patch(patch).sprites)
                return f"Buy a Harvester for ${price}", detail, f"${price}\n{points:+}VP"
            case [ev.Paid(kind, owed, excess), *_]:
                detail = f"That leaves ${owed} to pay." if owed else "That covers the price."
                detail += f" The ${excess} over is lost." * bool(excess)
                return f"Pay with {TITLES[kind]} Candy", detail, f"${kind}"
            case [ev.Placed(x, y, _), *_]:
                return f"Place it at {target}", *self._place((x, y))
            case [ev.SpritePlaced() as placed, *_]:
                return f"Place a Sprite on {target}", *self._sprite(placed)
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

    def _place(self, cell: Cell) -> tuple[str, str]:
        row = self.table.free_cells.index(cell)
        points, cluster, sites = (
            int(self.sights[f"cell_{n}"][row]) for n in ("points", "cluster", "encloses")
        )
        notes = [f"It joins {counted(cluster, 'Patch', 'Patches')} in a Cluster."] * (cluster > 0)
        notes += [f"It adds {points} VP."] * (points > 0)
        notes += [f"It surrounds {counted(sites, 'Patch', 'Patches')}, ready for a Harvester."] * (sites > 0)
        return " ".join(notes), f"+{points}VP" if points else "site" if sites else ""

    def _sprite(self, placed: ev.SpritePlaced) -> tuple[str, str]:
        kind, worth = self._patch(placed.patch).kind, placed.dollars
        lost = placed.discarded * kind
        detail = f"It grows {placed.pieces} Candy worth ${worth}." if worth else "It grows nothing."
        detail += f" You discard the ${lost} here first." * (lost > 0)
        detail += " Sour Igor then takes 1 of your choice." * (self.table.sour == "igor" and worth > 0)
        detail += f" Its Bonus, later: {BONUSES[kind]}." * (self.seat.confectioner != "luna")
        return detail, f"{'-' if lost > worth else '+'}${abs(worth - lost)}"

    def _bonus(self, kind: int, events: Sequence[Event]) -> tuple[str, str]:
        if _first(events, ev.BonusCancelled):
            return "Sour Luna cancels the first Bonus.", "nothing"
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


def _question(table: PublicState, verbs: set[str]) -> tuple[str, str]:
    paying = "Click Candy in your Meadow, a piece at a time. No change is given."
    if table.phase == "turn" and not table.acted:
        money = table.seats[table.mover or 0].money
        question = "Choose your last action" if table.trigger else "Choose an action"
        return question, f"You have ${money} in Candy. Pick a button, or click a lit piece for its uses."
    if table.phase == "turn":
        more = [
            text for verb, text in (("retrieve", "Retrieve more"), ("feed", "Fill cards")) if verb in verbs
        ]
        return (
            f"{', '.join(more).capitalize()} or end your turn",
            "Your action is done. Click a lit piece to go on.",
        )
    if table.phase == "buy" and "buy" in verbs:
        return f"Pay ${table.owed}, or add another Patch first", paying
    if table.phase in ("buy", "pay"):
        site = f" for the Harvester on {cell_text(table.focus)}" if table.focus else ""
        return f"Pay ${table.owed}{site}", paying
    if table.phase == "place":
        advice = 'Click a lit cell. "site" marks one that surrounds a Patch, ready for a Harvester.'
        return f"Place the {TITLES[table.waiting[0]]} Patch", advice
    if table.phase == "card":
        return f"Put the {TITLES[table.in_hand]} Candy on a card", "Click a lit Concoction card."
    return {
        "candy": ("Gummy Bonus: choose a Candy", "It goes straight onto a card."),
        "bonus": ("Choose the Bonus", "Luna may take any of the five."),
        "sprite": ("Pumpkin Bonus: place a Sprite", _GROUPS["sprite"][2]),
        "withhold": ("Give up one of the new Candy", "Sour Igor makes each Sprite grow 1 fewer. Click it."),
    }[table.phase]


def prompt(position: States) -> Prompt:
    options = _Options(position)
    choices = [options.describe(move, events) for move, _, events in tried(position)]
    table, verbs = options.table, {choice.group for choice in choices}
    tabs = [verb for verb in _GROUPS if table.phase == "turn" and (verb in verbs or not table.acted)]
    groups = [
        Group(verb, label, how if verb in verbs else why_not, icon)
        for verb, (label, icon, how, why_not) in _GROUPS.items()
        if verb in tabs and len(tabs) > 1
    ]
    return Prompt(*_question(table, verbs), choices, groups, turn=position.outcome()["turns"])


def touched(before: States, events: Sequence[Event]) -> list[str]:
    seat = int(before.seats[0])
    return _spots(seat, list(public_state(before).seats[seat].patches), events[:1])


def revealed(position: States) -> tuple[int, int]:
    table = public_state(position)
    return sum(table.bag.values()), table.pile
