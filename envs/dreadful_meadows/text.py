"""A position of Dreadful Meadows as plain text, and the wording that the picture shares with it."""

from collections.abc import Iterator

from ..drawing.parts import Names, aligned, counted
from ..engine.states import States
from . import events
from .public import Card, Cell, Patch, PublicState, Seat, public_state, spans
from .state import EMPTY, GUMMY, KIND_NAMES, PHANTOM, PUMPKIN, TREACLE, TREE

TITLES = dict(enumerate(map(str.title, KIND_NAMES), GUMMY))
ABILITIES = {
    "jack": "Pays no Market surcharge",
    "nina": "First Patch bought gives its Bonus",
    "igor": "Sprite and Harvester Patches grow too",
    "luna": "Chooses any Bonus on retrieving",
    "leaf": "Sprites may share a Patch",
    "plain": "No ability",
}
SOUR_ABILITIES = {
    "jack": "You buy only 1 Patch a turn",
    "nina": "A Harvester gives her an extra turn",
    "igor": "Each Sprite grows 1 Candy fewer",
    "luna": "The first Sprite retrieved gives no Bonus",
    "leaf": "No Tree Candy on cards; open cards cost VP",
    "plain": "No ability",
}
_BONUSES = {
    GUMMY: "any 1 Candy, straight onto a card",
    PHANTOM: "2 Candy on that Patch",
    TREACLE: "a free Patch from the Bag",
    PUMPKIN: "place a Sprite on another Patch",
    TREE: "draw a Concoction card",
}

LAPSES = {
    events.NO_TAKER: "no open card takes any Candy",
    events.NO_PATCH: "the Bag is empty",
    events.NO_SPRITE: "no Sprite is in supply",
    events.NO_ROOM: "no other Patch can take a Sprite",
    events.NO_CARD: "the card pile is empty",
}

_CODES = dict(enumerate(("Gu", "Ph", "Tc", "Pu", "Tr"), GUMMY))
_KEY = "Gu Gummy $1, Ph Phantom $2, Tc Treacle $3, Pu Pumpkin $4, Tr Tree $5; * Candy, S Sprite, H Harvester"


def title(table: PublicState) -> str:
    return "Sour Solo" if table.sour else "Dreadful Meadows"


def sour_name(table: PublicState) -> str:
    return f"Sour {str(table.sour).title()}"


def bonuses(table: PublicState) -> dict[int, str]:
    """What each kind's Bonus gives, under the Sour opponent's rule."""
    words = dict(_BONUSES)
    if table.sour == "leaf":
        words[GUMMY] = "any 1 Candy but Tree, onto a card"
    if table.card_charge != 0:
        words[TREE] = f"draw a card, costing {table.card_charge or 'its'} VP while open"
    return words


def _counts(counts: dict[int, int]) -> str:
    return ", ".join(f"{number} {TITLES[kind]}" for kind, number in counts.items() if number) or "nothing"


def _patch(patch: Patch | None) -> str:
    if patch is None:
        return "."
    return _CODES[patch.kind] + "H" * patch.harvester + "S" * patch.sprites + "*" * patch.candy


def _grid(patches: dict[Cell, Patch]) -> list[str]:
    xs, ys = spans(patches)
    rows = [[str(y), *(_patch(patches.get((x, y))) for x in xs)] for y in reversed(ys)]
    return aligned([["y\\x", *map(str, xs)], *rows])


def _card(card: Card) -> str:
    if not card.left:
        return f"  Card {card.number} ({card.vp} VP) takes no Candy"
    some = f"any {card.left} of " if card.left < sum(card.lacks.values()) else ""
    return f"  Card {card.number} ({card.vp} VP) lacks {some}{_counts(card.lacks)}"


def _seat(seat: Seat, name: str) -> Iterator[str]:
    yield (
        f"{name} ({seat.confectioner.title()}): {seat.score} VP, ${seat.money} in Candy, "
        f"{counted(seat.supply, 'Sprite')} in supply, {counted(len(seat.finished), 'card')} complete"
    )
    yield from (f"  {line}" for line in _grid(seat.patches))
    yield from map(_card, seat.cards)


def describe(position: States, names: Names) -> list[str]:
    table = public_state(position)
    offers = [
        f"[{space}] " + ("empty" if kind == EMPTY else f"{TITLES[kind]} ${price}")
        for space, (kind, price) in enumerate(zip(table.market, table.prices, strict=True), 1)
    ]
    lines = [
        f"{title(table)}, round {table.round}" + (" (the end is triggered)" if table.trigger else ""),
        "Market: " + "  ".join(offers),
        f"Harvesters: {table.harvesters}   Card pile: {table.pile}   "
        f"Bag: {sum(table.bag.values())} ({_counts(table.bag)})",
    ]
    if table.waiting:
        lines.append("To place: " + ", ".join(TITLES[kind] for kind in table.waiting))
    if table.sour:
        lines.append(
            f"{sour_name(table)} holds {_counts(table.sour_stacks)}; {table.sour_set} alike make a set"
        )
    for seat, name in zip(table.seats, names, strict=True):
        lines += ["", *_seat(seat, name)]
    return [*lines, "", _KEY]


SPACE_NAMES = ("leftmost", "second", "third", "rightmost")  # of the Market
