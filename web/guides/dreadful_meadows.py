"""The guide to Dreadful Meadows and Sour Solo."""

from collections.abc import Callable
from functools import partial

from ...envs import States
from ...envs.drawing.parts import counted
from ...envs.drawing.scene import Panel, Pen
from ...envs.drawing.vector import to_svg
from ...envs.dreadful_meadows import art
from ...envs.dreadful_meadows.events import Grew
from ...envs.dreadful_meadows.picture import card_spot, market_spot, patch_spot
from ...envs.dreadful_meadows.public import KIND_OF, Patch, PublicState, cell_text, parse_cell, public_state
from ...envs.dreadful_meadows.state import GUMMY, PHANTOM, PUMPKIN, TREACLE, TREE
from ...envs.dreadful_meadows.text import BONUSES, TITLES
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
    """Describes the legal moves of one position: a method for each verb."""

    def __init__(self, position: States) -> None:
        self.table, self.number = public_state(position), int(position.seats[0])
        self.seat = self.table.seats[self.number]
        self.sights = position.game.layout.split(position.observations[0])
        self.position = position

    def describe(self, move: str) -> Choice:
        verb, _, target = move.partition(" ")
        choice: Choice = getattr(self, f"_{verb}")(move, target)
        choice.group = verb
        return choice

    def _patch(self, target: str) -> Patch:
        return self.seat.patches[parse_cell(target)]

    def _on(self, target: str, badge: str) -> dict[str, str]:
        return {patch_spot(self.number, parse_cell(target)): badge}

    def _end(self, move: str, target: str) -> Choice:
        return Choice(move, "End turn")

    def _skip(self, move: str, target: str) -> Choice:
        return Choice(move, "Decline the Bonus", "Keep your Candy, and place no Sprite.")

    def _buy(self, move: str, target: str) -> Choice:
        space = int(target)
        kind, price = self.table.market[space - 1], int(self.sights["market_price"][space - 1])
        detail = f"${self.table.owed + price} in all, of your ${self.seat.money}. No change is given."
        return Choice(move, f"Buy the {TITLES[kind]} Patch for ${price}", detail, {market_spot(space): "buy"})

    def _harvester(self, move: str, target: str) -> Choice:
        row = list(self.seat.patches).index(parse_cell(target))
        price, points = (int(self.sights[name][row]) for name in ("harvester_price", "harvester_points"))
        detail = f"It adds {points} VP as your Meadow stands."
        detail += " Its Sprite returns with no Bonus." * (self._patch(target).sprites > 0)
        return Choice(
            move, f"Buy a Harvester for ${price}", detail, self._on(target, f"${price}\n{points:+}VP")
        )

    def _pay(self, move: str, target: str) -> Choice:
        kind = self._patch(target).kind
        rest = self.table.owed - kind
        detail = f"That leaves ${rest} to pay." if rest > 0 else "That covers the price."
        detail += f" The ${-rest} over is lost." * (rest < 0)
        return Choice(move, f"Pay with {TITLES[kind]} Candy", detail, self._on(target, f"${kind}"))

    def _place(self, move: str, target: str) -> Choice:
        row = self.table.free_cells.index(parse_cell(target))
        points, cluster, sites = (
            int(self.sights[f"cell_{n}"][row]) for n in ("points", "cluster", "encloses")
        )
        notes = [f"It joins {counted(cluster, 'Patch', 'Patches')} in a Cluster."] * (cluster > 0)
        notes += [f"It adds {points} VP."] * (points > 0)
        notes += [f"It surrounds {counted(sites, 'Patch', 'Patches')}, ready for a Harvester."] * (sites > 0)
        badge = f"+{points}VP" if points else "site" if sites else ""
        return Choice(move, f"Place it at {target}", " ".join(notes), self._on(target, badge))

    def _sprite(self, move: str, target: str) -> Choice:
        (placed, *events), patch = tried(self.position, move)[1], self._patch(target)
        cells = [list(self.seat.patches)[event.patch] for event in events if isinstance(event, Grew)]
        worth, lost = placed.dollars, placed.discarded * patch.kind
        detail = f"It grows {len(cells)} Candy worth ${worth}." if cells else "It grows nothing."
        detail += f" You discard the ${lost} here first." * (lost > 0)
        detail += " Sour Igor then takes 1 of your choice." * (self.table.sour == "igor" and bool(cells))
        detail += f" Its Bonus, later: {BONUSES[patch.kind]}." * (self.seat.confectioner != "luna")
        badge = f"{'-' if lost > worth else '+'}${abs(worth - lost)}"
        preview = [patch_spot(self.number, cell) for cell in cells]
        return Choice(move, f"Place a Sprite on {target}", detail, self._on(target, badge), preview)

    def _withhold(self, move: str, target: str) -> Choice:
        kind = self._patch(target).kind
        return Choice(move, f"Give up this {TITLES[kind]} Candy", "", self._on(target, f"-${kind}"))

    def _lapses(self, kind: int) -> bool:
        lapses = {
            GUMMY: not self.sights["wanted"].any(),
            TREACLE: not any(self.table.bag.values()),
            TREE: self.table.pile == 0,
        }
        return lapses.get(kind, False)

    def _retrieve(self, move: str, target: str) -> Choice:
        if self.table.sour == "luna" and not self.table.retrieved:
            badge, detail = "nothing", "Sour Luna cancels the first Bonus."
        elif self.seat.confectioner == "luna":
            badge, detail = "any", "You choose the Bonus."
        else:
            kind = self._patch(target).kind
            badge, detail = _BONUS_BADGES[kind], f"Bonus: {BONUSES[kind]}."
            if self._lapses(kind):
                badge, detail = "nothing", f"Its Bonus ({BONUSES[kind]}) cannot be taken now."
        return Choice(move, f"Retrieve the Sprite on {target}", detail, self._on(target, badge))

    def _bonus(self, move: str, target: str) -> Choice:
        kind = KIND_OF[target]
        label = _BONUS_NAMES[kind] + " (lapses)" * self._lapses(kind)
        return Choice(move, label, f"The {TITLES[kind]} Bonus: {BONUSES[kind]}.", icon=_CANDY_ICONS[kind])

    def _candy(self, move: str, target: str) -> Choice:
        kind = KIND_OF[target]
        return Choice(move, TITLES[kind] + " (wild)" * (kind == TREE), icon=_CANDY_ICONS[kind])

    def _feed(self, move: str, target: str) -> Choice:
        kind = self._patch(target).kind
        detail = f"This is free, and not your action. The ${kind} can no longer be spent."
        return Choice(move, f"Move a {TITLES[kind]} Candy to a card", detail, self._on(target, ""))

    def _card(self, move: str, target: str) -> Choice:
        card = next(card for card in self.seat.cards if card.number == int(target))
        rest = card.left - 1
        detail = f"It then needs {rest} more." if rest else f"That completes it, for {card.vp} VP."
        badge = f"{rest} to go" if rest else f"+{card.vp} VP"
        return Choice(move, f"Put it on card {target}", detail, {card_spot(card.number): badge})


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
    choices = [options.describe(move) for move in position.legal_moves()]
    table, verbs = options.table, {choice.group for choice in choices}
    tabs = [verb for verb in _GROUPS if table.phase == "turn" and (verb in verbs or not table.acted)]
    groups = [
        Group(verb, label, how if verb in verbs else why_not, icon)
        for verb, (label, icon, how, why_not) in _GROUPS.items()
        if verb in tabs and len(tabs) > 1
    ]
    return Prompt(*_question(table, verbs), choices, groups, turn=position.outcome()["turns"])


def touched(before: States, move: str, after: States) -> list[str]:
    verb, _, target = move.partition(" ")
    if verb in ("place", "sprite", "harvester", "retrieve"):
        return [patch_spot(int(before.seats[0]), parse_cell(target))]
    return [card_spot(int(target))] if verb == "card" else []


def revealed(position: States) -> tuple[int, int]:
    table = public_state(position)
    return sum(table.bag.values()), table.pile
