"""The form for a real table of Dreadful Meadows: the Market, the Meadows, the cards and whose turn it is."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ....envs import Game
from ....envs.drawing.parts import Names
from ....envs.dreadful_meadows.positions.meadow import neighbours
from ....envs.dreadful_meadows.public import KIND_OF, Cell, Patch, cell_text, parse_cell, spans
from ....envs.dreadful_meadows.rules.moves import PHANTOM_CANDY
from ....envs.dreadful_meadows.state import (
    CONFECTIONER_NAMES,
    GUMMY,
    KIND_NAMES,
    LARGE,
    MAX_HARVESTERS,
    MAX_PIECES,
    SPRITES,
    WORTHS,
)
from ....envs.dreadful_meadows.text import SPACE_NAMES
from ....envs.positions.format import Position
from ....envs.positions.values import Keys
from .. import owned
from ..forms import Form, Tile
from . import icons
from .answers import card_order, deck_of

_KINDS: dict[str | None, str] = {None: "None", **{name: name.title() for name in KIND_NAMES}}


class _Place(NamedTuple):
    """Where a card is."""

    seat: int | None  # None for the pile, and for the Sour opponent's discards
    key: str


_PILE, _DISCARDED = _Place(None, "pile"), _Place(None, "sour")


def _role(form: Form, tile: Tile, was: str | None, sour: bool) -> str | None:
    roles: dict[str | None, str] = {name: name.title() for name in (*CONFECTIONER_NAMES, was) if name}
    role = form.pick(tile, "Confectioner", roles, was)
    tile.icon = icons.portrait(role, sour) if role else ""
    tile.caption = "Sour " * sour + role.title() if role else f"Choose {tile.title}"
    return role


def _turn(form: Form, game: Game, names: Names, was: Position, tile: Tile) -> Keys:
    """A turn in progress stays with its seat. The reader works the rest out where it can."""
    keys: Keys = {key: was[key] for key in ("turn", "seat", "round") if key in was}
    if game.players > 1:
        if "turn" not in was:
            seats = dict(enumerate(names))
            keys["seat"] = form.pick(tile, "To move", seats, was.get("seat", 0))
        keys["round"] = form.count(
            tile, "Round", range(1, game.options["max_rounds"] + 1), was.get("round", 1)
        )
        tile.caption = f"To move: {names[keys['seat']]}\nRound {keys['round']}"
    counts: dict[int | None, str] = {
        None: "Not triggered",
        **{turns: str(turns) for turns in range(1, max(game.players, 2))},
    }
    if turns_left := form.pick(tile, "Turns left", counts, was.get("turns_left")):
        keys["turns_left"] = turns_left
    tile.caption = (
        f"{tile.caption}\nTurns left: {turns_left}".strip()
        if turns_left
        else tile.caption or "The end is not triggered"
    )
    return keys


def _market(form: Form, was: Sequence[str | None]) -> list[str | None]:
    tiles = [Tile(f"market {space}", f"the Market's {space} space") for space in SPACE_NAMES]
    market = [form.pick(tile, "Patch", _KINDS, kind) for tile, kind in zip(tiles, was, strict=True)]
    for tile, kind in zip(tiles, market, strict=True):
        tile.icon, tile.caption = icons.PATCHES[KIND_OF[kind]] if kind else "", _KINDS[kind]
    form.add("The Market", tiles)
    return market


def _patch(form: Form, tile: Tile, was: str | Mapping[str, Any] | None) -> Keys | None:
    old: Mapping[str, Any] = was if isinstance(was, Mapping) else {"kind": was}
    if not (kind := form.pick(tile, "Patch", _KINDS, old["kind"])):
        return None
    patch = Patch(
        KIND_OF[kind],
        form.count(tile, "Candy", range(PHANTOM_CANDY * SPRITES + 1), old.get("candy", 0)),
        form.count(tile, "Sprites", range(SPRITES + 1), old.get("sprites", 0)),
        form.pick(tile, "Harvester", {False: "No", True: "Yes"}, old.get("harvester", False), menu=True),
    )
    tile.icon = icons.patch(patch)
    return patch._asdict() | {"kind": kind}


def _meadow(form: Form, seat: int, name: str, was: Mapping[str, Any] | None) -> Keys:
    """A tile for each Patch, and for each free cell beside one."""
    first = {"0,0": {"kind": "tree"}, "1,0": {"kind": KIND_NAMES[seat]}}
    cells = list(map(parse_cell, old := was or first))
    tiles: dict[Cell, Tile] = {}
    meadow: Keys = {}
    for cell in cells:  # the list grows as Patches are found
        place = cell_text(cell)
        tiles[cell] = Tile(f"patch {seat} {place}", f"{owned(name)} Patch at {place}")
        if patch := _patch(form, tiles[cell], old.get(place)):
            meadow[place] = patch
            cells += [side for side in neighbours(cell) if side not in cells and len(meadow) <= LARGE.patches]
    columns, rows = spans(cells)
    for (x, y), tile in tiles.items():
        tile.cell = x - columns[0] + 1, rows[-1] - y + 1
    note = f"Turn it so that its first {KIND_NAMES[seat].title()} Patch is to the right of its first Tree."
    form.add(f"{owned(name)} Meadow", list(tiles.values()), "" if was else note)
    return meadow


def _stacks(form: Form, game: Game, was: Mapping[str, Any]) -> Keys:
    tiles, patches, sets = [], {}, {}
    for kind, name in enumerate(KIND_NAMES, GUMMY):
        tiles.append(tile := Tile(f"stack {name}", f"the {name.title()} stack", icon=icons.PATCHES[kind]))
        heights = range(game.options["sour_set"] + 1)
        patches[name] = form.count(tile, "Patches", heights, was.get("patches", {}).get(name, 0))
        sets[name] = form.count(
            tile, "Sets returned", range(MAX_HARVESTERS), was.get("sets", {}).get(name, 0)
        )
        tile.caption = f"{patches[name]} held" + f"\n{sets[name]} returned" * bool(sets[name])
    form.add("The Sour opponent's stacks", tiles, "A set that was returned lies in the box.")
    return {"patches": patches, "sets": sets}


def _recipe(form: Form, tile: Tile, was: Sequence[int]) -> list[int]:
    row = [form.count(tile, "VP", WORTHS, was[0], anytime=True)]
    for name, pieces in zip(KIND_NAMES, was[1:], strict=True):
        row.append(form.count(tile, name.title(), range(MAX_PIECES + 1), pieces, anytime=True))
    tile.icon = icons.recipe(tuple(row[1:]))
    return row


def _holds(form: Form, tile: Tile, row: Sequence[int], was: Mapping[str, int]) -> dict[str, int]:
    """The Candy on an open card. Tree Candy is wild."""
    kinds = [name for name in KIND_NAMES if row[KIND_OF[name]] or name in ("tree", *was)]
    return {
        name: form.count(tile, f"{name.title()} on it", range(MAX_PIECES + 1), was.get(name, 0))
        for name in kinds
    }


def _cards(
    form: Form, game: Game, names: Names, was: Position
) -> tuple[list[list[int]], dict[_Place, list[Any]]]:
    """The deck, and the cards in each place."""
    places = {_PILE: "Pile"}
    for seat, name in enumerate(names):
        places |= {_Place(seat, "cards"): f"{name}: open", _Place(seat, "finished"): f"{name}: complete"}
    lists = {place: was["seats"][place.seat].get(place.key, []) for place in places if place.seat is not None}
    if game.players == 1:
        places[_DISCARDED], lists[_DISCARDED] = "Turned up by Sour", was["sour"].get("cards", [])
    entries = {
        (card if isinstance(card, int) else card["card"]): (
            place,
            {} if isinstance(card, int) else card["holds"],
        )
        for place, cards in lists.items()
        for card in cards
    }
    old_deck, tiles, deck = deck_of(game), [], []
    cards: dict[_Place, list[Any]] = {place: [] for place in places}
    for number, old_row in enumerate(old_deck, 1):
        tiles.append(tile := Tile(f"card {number}", f"card {number}"))
        old_place, old_holds = entries.get(number, (_PILE, {}))
        place = form.pick(tile, "Where", places, old_place, menu=game.players > 1)
        deck.append(row := _recipe(form, tile, old_row))
        is_open = place.key == "cards"
        cards[place].append(
            {"card": number, "holds": _holds(form, tile, row, old_holds)} if is_open else number
        )
        tile.marked = place != _PILE
        tile.caption = f"#{number}, {row[0]} VP" + f"\n{places[place]}" * tile.marked
    order = sorted(range(len(tiles)), key=lambda card: card_order(old_deck[card]))
    form.add("The cards", [tiles[card] for card in order], "A recipe is changed for this game only.")
    return deck, cards


def _opening_keys(game: Game) -> Position:
    """What the game's options say of a table that has yet to be described."""
    roles = game.options.get("confectioners") or [game.options.get("confectioner")] * game.players
    sour = {"sour": {"name": game.options["sour"]}} if game.players == 1 else {}
    return {"market": [None] * len(SPACE_NAMES), "seats": [{"confectioner": role} for role in roles], **sour}


def edit(form: Form, game: Game, names: Names, was: Position) -> Position:
    was, solo = was or _opening_keys(game), game.players == 1
    tiles = [Tile(f"role {seat}", f"{owned(name)} Confectioner") for seat, name in enumerate(names)]
    seats: list[Keys] = [
        {"confectioner": _role(form, tile, seat["confectioner"], sour=False)}
        for tile, seat in zip(tiles, was["seats"], strict=True)
    ]
    if solo:
        tiles.append(Tile("sour", "the Sour opponent"))
        sour: Keys = {"name": _role(form, tiles[-1], was["sour"]["name"], sour=True)}
    tiles.append(Tile("turn", "the turn"))
    position = _turn(form, game, names, was, tiles[-1])
    form.add("The players", tiles)
    position["market"] = _market(form, was["market"])
    for number, name in enumerate(names):
        seats[number]["meadow"] = _meadow(form, number, name, was["seats"][number].get("meadow"))
    if solo:
        position["sour"] = sour | _stacks(form, game, was["sour"])
    deck, cards = _cards(form, game, names, was)
    for place, listed in cards.items():
        if place.seat is not None:
            seats[place.seat][place.key] = listed
    if solo:
        position["sour"]["cards"] = cards[_DISCARDED]
    return position | {"seats": seats, "options": {"cards": deck}}
