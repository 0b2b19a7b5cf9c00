"""What everyone at a Dreadful Meadows table can see, as plain values. Kinds are numbered by their value."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from ..engine.core import State
from ..engine.states import States
from .state import CARDS, EMPTY, GUMMY, KIND_NAMES, LEAF, PHASE_NAMES, ROLE_NAMES, TRIGGER_NAMES, UNSET

Cell: TypeAlias = tuple[int, int]

KIND_OF = {name: kind for kind, name in enumerate(KIND_NAMES, GUMMY)}


class Patch(NamedTuple):
    kind: int
    candy: int = 0
    sprites: int = 0
    harvester: bool = False


class Card(NamedTuple):
    number: int
    vp: int
    lacks: dict[int, int]  # by kind: what it asks for, less what it holds
    left: int  # pieces that complete it; fewer than it lacks once it holds wild Candy


class Seat(NamedTuple):
    confectioner: str
    score: int
    money: int
    supply: int  # of Sprites
    patches: dict[Cell, Patch]
    cards: list[Card]  # the open ones
    finished: list[Card]
    penalty: int  # what Sour Leaf charges for the open cards


class PublicState(NamedTuple):
    seats: list[Seat]
    mover: int | None  # None once the game is over
    round: int
    phase: str
    acted: bool
    retrieved: bool
    owed: int
    in_hand: int  # the kind of Candy on its way to a card
    waiting: list[int]  # Patches to place, the next one first
    focus: Cell | None  # the Patch that gets the Harvester, or whose Bonus is being taken
    free_cells: list[Cell]  # of the mover's Meadow
    market: list[int]
    prices: list[int]  # of each space, for the mover
    harvesters: int
    bag: dict[int, int]
    pile: int
    trigger: str | None
    final_turns: int
    sour: str | None
    sour_stacks: dict[int, int]
    sour_set: int
    card_charge: int | None  # what Sour Leaf charges for each open card, or None for its VP. Otherwise 0


def parse_cell(text: str) -> Cell:
    x, y = text.split(",")
    return int(x), int(y)


def cell_text(cell: Cell) -> str:
    return f"{cell[0]},{cell[1]}"


def spans(cells: Iterable[Cell]) -> tuple[range, range]:
    """The columns and the rows that these cells lie in."""
    xs, ys = (range(min(axis), max(axis) + 1) for axis in zip(*cells, strict=True))
    return xs, ys


def members_of(bits: State) -> list[int]:
    """The members of a narrow or wide set."""
    flags = np.unpackbits(np.frombuffer(np.asarray(bits).tobytes(), np.uint8), bitorder="little")
    found: list[int] = np.flatnonzero(flags).tolist()
    return found


def _by_kind(counts: State) -> dict[int, int]:
    return dict(enumerate(counts[GUMMY:].tolist(), GUMMY))


def _cells(xs: State, ys: State, count: int) -> list[Cell]:
    return list(zip(xs[:count].tolist(), ys[:count].tolist(), strict=True))


def _cards(state: State, bits: State) -> list[Card]:
    cards = []
    for card in members_of(bits):
        lacks = {kind: pieces for kind, pieces in _by_kind(state["card_lacks"][:, card]).items() if pieces}
        cards.append(Card(card + 1, int(state["card_vp"][card]), lacks, int(state["card_left"][card])))
    return cards


def patches_of(meadow: State) -> dict[Cell, Patch]:
    """In the order placed."""
    kinds, candy, sprites = (meadow[field].tolist() for field in ("kind", "candy", "sprites"))
    harvesters = members_of(meadow["harvesters"])
    return {
        cell: Patch(kinds[patch], candy[patch], sprites[patch], patch in harvesters)
        for patch, cell in enumerate(_cells(meadow["x"], meadow["y"], meadow["size"]))
    }


def _seat(state: State, seat: int) -> Seat:
    meadow = state["meadows"][seat]
    return Seat(
        ROLE_NAMES[meadow["confectioner"]],
        int(state["scores"][seat]),
        int(meadow["money"]),
        int(meadow["supply"]),
        patches_of(meadow),
        _cards(state, meadow["open_cards"]),
        _cards(state, meadow["done_cards"]),
        int(meadow["penalty"]),
    )


def public_state(position: States) -> PublicState:
    state, players, over = position._state(0), position.game.players, bool(position.done[0])
    meadow, focus = state["meadows"][state["seat"]], state["focus"]
    charge = int(state["sour_leaf_penalty"])
    return PublicState(
        seats=[_seat(state, seat) for seat in range(players)],
        mover=None if over else int(state["seat"]),
        round=max(int(state["turns"]) - over, 0) // players + 1,
        phase=PHASE_NAMES[state["phase"]],
        acted=bool(state["acted"]),
        retrieved=bool(state["retrieved"]),
        owed=int(state["owed"]),
        in_hand=int(state["in_hand"]),
        waiting=[kind for kind in state["waiting"].tolist() if kind != EMPTY],
        focus=None if focus == UNSET else (int(meadow["x"][focus]), int(meadow["y"][focus])),
        free_cells=_cells(meadow["cell_x"], meadow["cell_y"], meadow["cells"]),
        market=state["market"].tolist(),
        prices=position.observations[0, position.game.layout.slices["market_price"]].tolist(),
        harvesters=int(state["harvesters_left"]),
        bag=_by_kind(state["bag_counts"]),
        pile=CARDS - int(state["pile_next"]),
        trigger=TRIGGER_NAMES[state["trigger"]],
        final_turns=int(state["final_turns"]),
        sour=None if state["sour"] == UNSET else ROLE_NAMES[state["sour"]],
        sour_stacks=_by_kind(state["sour_stacks"]),
        sour_set=int(state["sour_set"]),
        card_charge=0 if state["sour"] != LEAF else None if charge == UNSET else charge,
    )
