"""The Meadows with a real Bag and real cards: each draw is asked for when the rules report it."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ..engine.core import State
from ..engine.events import Event, reported
from ..engine.game import Game
from ..engine.states import States
from ..live.dealer import Ask, Chance
from ..records.format import begins_at_position
from ..util.checks import listing
from .events import BonusCard, BonusPatch, Refilled, Slid, SourCard, SourPatch, SourTook
from .state import (
    CARDS,
    CONFECTIONER_NAMES,
    CONFECTIONERS,
    GUMMY,
    KIND_NAMES,
    MARKET_SPACES,
    ROLE_NAMES,
    TREE,
    UNSET,
    WORTHS,
)
from .text import SPACE_NAMES

# For each kind of question, the name of each outcome, by its number in the state.
_NAMES = {
    "card": {card: str(card + 1) for card in range(CARDS)},
    "patch": dict(enumerate(KIND_NAMES, GUMMY)),
    "confectioner": dict(enumerate(CONFECTIONER_NAMES)),
    "sour": dict(enumerate(CONFECTIONER_NAMES)),
}
OUTCOMES = [*_NAMES["card"].values(), *KIND_NAMES, *CONFECTIONER_NAMES]
_DEALT = "Which {vp} VP card is dealt to Seat {seat}?"
_FILLED = "Which Patch is drawn from the Bag for the Market's {} space?"
# For each event that is a draw: its kind, and its question.
_QUESTIONS = {
    BonusCard: ("card", "This is Seat {seat}'s Tree Bonus. Which card is drawn from the pile?"),
    BonusPatch: ("patch", "This is Seat {seat}'s Treacle Bonus. Which Patch is drawn from the Bag?"),
    SourCard: ("card", "It is {sour}'s turn. Which card is turned up from the pile?"),
    SourPatch: ("patch", "It is {sour}'s turn. Which Patch is drawn from the Bag?"),
    Refilled: ("patch", _FILLED),
}


def _draw(
    ask: Ask, kind: str, seat: int | None, text: str, pool: list[int], events: Sequence[Event] = ()
) -> int:
    """Ask which of `pool` is drawn, and take it out."""
    names, copies = _NAMES[kind], Counter(pool)
    numbers = {names[number]: number for number in sorted(copies)}
    outcomes = {name: copies[number] / len(pool) for name, number in numbers.items()}
    drawn = numbers[ask(Chance(kind, seat, text, outcomes), events)]
    pool.remove(drawn)
    return drawn


def _roles(template: State, ask: Ask) -> dict[str, Any]:
    roles = template["meadows"]["confectioner"][: template["players"]].tolist()
    free = [role for role in _NAMES["confectioner"] if role not in roles]
    for seat, role in enumerate(roles):
        if role == UNSET:
            roles[seat] = _draw(ask, "confectioner", seat, f"Who is Seat {seat}'s Confectioner?", free)
    keys: dict[str, Any] = {"confectioners": [ROLE_NAMES[role] for role in roles]}
    if len(roles) == 1:
        sour = template["sour"]
        if sour == UNSET:
            sour = _draw(ask, "sour", None, "Who is the Sour opponent?", list(_NAMES["sour"]))
        keys["sour"] = ROLE_NAMES[sour]
    return keys


def set_up(game: Game, ask: Ask) -> dict[str, Any]:
    template = game.template[0]
    if template["draws_deck"]:
        raise ValueError('a live game needs the cards that are on the table, so cards cannot be "random"')
    roles, worths = _roles(template, ask), template["card_vp"].tolist()
    piles = {vp: [card for card in range(CARDS) if worths[card] == vp] for vp in WORTHS}
    hands = [
        [_draw(ask, "card", seat, _DEALT.format(vp=vp, seat=seat), piles[vp]) for vp in WORTHS]
        for seat in range(game.players)
    ]
    bag = template["bag"][: template["bag_end"]].tolist()
    market = [_draw(ask, "patch", None, _FILLED.format(space), bag) for space in reversed(SPACE_NAMES)]
    # The padding is shuffled, so that the record is a fair game for whoever plays on from it.
    pile, padding = [card for cards in piles.values() for card in cards], random.Random(str([hands, market]))
    padding.shuffle(pile)
    padding.shuffle(bag)
    return roles | {
        "hands": [[card + 1 for card in hand] for hand in hands],
        "deck": [card + 1 for card in pile],
        "bag": [_NAMES["patch"][kind] for kind in market + bag],
    }


def _question(state: State, events: Sequence[Event], draw: Event) -> tuple[str, int | None, str]:
    """The kind, seat and text of the question about a draw that follows `events`."""
    kind, text = _QUESTIONS[type(draw)]
    if isinstance(draw, Refilled):
        slid = isinstance(events[-1], Slid)
        text = "The Market slides to the right. " * slid + text.format(SPACE_NAMES[draw.space])
        if isinstance(took := events[-1 - slid], SourTook):
            text = f"{{sour}} takes the Market's {SPACE_NAMES[took.space]} Patch. {text}"
    seat = int(state["seat"]) if isinstance(draw, BonusCard | BonusPatch) else None
    return kind, seat, text.format(seat=seat, sour=f"Sour {ROLE_NAMES[state['sour']].title()}")


def play(before: States, action: int, ask: Ask) -> tuple[States, list[Event]]:
    """Each answer is put on top of the pile or the Bag. The move is rerun, as the rest may change."""
    state, settled = before._state(0), 0
    unseen = {
        "card": state["pile"][state["pile_next"] :],
        "patch": state["bag"][state["bag_next"] : state["bag_end"]],
    }
    while True:
        after, events = reported(before, action)
        place = next((n for n in range(settled, len(events)) if type(events[n]) in _QUESTIONS), None)
        if place is None:
            return after, events
        kind, seat, text = _question(state, events[:place], events[place])
        rest = unseen[kind].tolist()
        drawn = _draw(ask, kind, seat, text, rest, events[:place])
        unseen[kind][:] = drawn, *rest
        unseen[kind], settled = unseen[kind][1:], place + 1


def draws(game: Game, record: Mapping[str, Any]) -> dict[str, list[str]]:
    worths, hands = game.template["card_vp"][0], [] if begins_at_position(record) else record["hands"]
    dealt = [card for hand in hands for card in sorted(hand, key=lambda card: worths[card - 1])]
    return {"card": list(map(str, [*dealt, *record["deck"]])), "patch": list(record["bag"])}


def longest_game(game: Game) -> int:
    """The longest turn buys the whole Market with $1 Candy. Each piece that a card takes adds two moves."""
    template = game.template[0]
    dearest_market = MARKET_SPACES * TREE + sum(range(MARKET_SPACES))
    turn = 2 * MARKET_SPACES + dearest_market + 3  # buy and place, pay, Nina's Bonus, and end
    moves = int(template["max_turns"]) * turn + 2 * int(template["card_left"].sum())
    return max(moves, CONFECTIONERS + CARDS + int(template["bag_end"]))


def why_not(game: Game, chance: Chance, answer: str) -> str:
    names = _NAMES[chance.kind].values()
    if answer not in names:
        return (
            f"cards are numbered 1 to {CARDS}"
            if chance.kind == "card"
            else f"it must be one of {listing(names)}"
        )
    if chance.kind == "card":
        vp = game.template["card_vp"][0, int(answer) - 1]
        other_worth = any(
            chance.text == _DEALT.format(vp=asked, seat=chance.seat) for asked in {*WORTHS} - {vp}
        )
        return f"that card is worth {vp} VP" if other_worth else "that card has already been drawn"
    return "the Bag has none left" if chance.kind == "patch" else "another seat plays that Confectioner"
