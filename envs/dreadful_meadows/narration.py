"""What each move of Dreadful Meadows did, and what the Sour opponent did next."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..drawing.parts import Event, Names, counted, joined
from ..engine.states import States
from .public import KIND_OF, Cell, PublicState, Seat, cell_text, parse_cell, public_state
from .rules.sour import FROM_BAG, LEFTMOST
from .state import EMPTY, GUMMY, LAST_HARVESTER

TITLES = dict(enumerate(("Gummy", "Phantom", "Treacle", "Pumpkin", "Tree"), GUMMY))
ENDINGS = {
    "harvesters": "the Harvesters ran down to the last",
    "bag": "the Bag ran out",
    "pile": "the card pile ran out",
}


def grown(before: Seat, cell: Cell, after: Seat) -> list[Cell]:
    """The Patches that gained Candy from a Sprite placed on `cell`, whose own Candy went first."""
    held = {place: 0 if place == cell else patch.candy for place, patch in before.patches.items()}
    return [place for place, candy in held.items() if after.patches[place].candy > candy]


def _sprite(old: Seat, cell: Cell, new: Seat) -> str:
    kinds = [new.patches[place].kind for place in grown(old, cell, new)]
    lost = f", discarding {old.patches[cell].candy} Candy there," if old.patches[cell].candy else ""
    crop = f"{len(kinds)} Candy worth ${sum(kinds)}" if kinds else "nothing"
    return f"placed a Sprite on {cell_text(cell)}{lost} and grew {crop}"


def _payment(old: PublicState, kind: int, new: PublicState) -> str:
    paid = f"paid a {TITLES[kind]} Candy (${kind})"
    if new.owed:
        return f"{paid}, leaving ${new.owed} to pay"
    built = old.focus is not None and new.harvesters < old.harvesters
    return f"{paid} and set the Harvester on {cell_text(old.focus)}" if built and old.focus else paid


def _card(old: PublicState, number: int, new: Seat) -> str:
    card = next(card for card in new.cards + new.finished if card.number == number)
    result = f"it needs {card.left} more" if card.left else f"it is complete, for {card.vp} VP"
    return f"put a {TITLES[old.in_hand]} Candy on card {number}: {result}"


def _deed(old: PublicState, move: str, new: PublicState) -> str:
    assert old.mover is not None
    (verb, _, target), seat, later = move.partition(" "), old.seats[old.mover], new.seats[old.mover]
    if verb in ("end", "skip"):
        return "ended the turn" if verb == "end" else "declined the Pumpkin Bonus"
    if verb == "buy":
        return f"picked a {TITLES[new.waiting[-1]]} Patch from the Market for ${new.owed - old.owed}"
    if verb == "card":
        return _card(old, int(target), later)
    if verb == "bonus":
        return f"chose the {TITLES[KIND_OF[target]]} Bonus"
    if verb == "candy":
        return f"took a {TITLES[KIND_OF[target]]} Candy for a card"
    cell = parse_cell(target)
    kind = later.patches[cell].kind
    if verb == "sprite":
        return _sprite(seat, cell, later)
    if verb == "pay":
        return _payment(old, kind, new)
    return {
        "feed": f"picked up a {TITLES[kind]} Candy from {target} for a card",
        "harvester": f"ordered a Harvester for {target} at ${new.owed}",
        "place": f"placed a {TITLES[kind]} Patch at {target}",
        "retrieve": f"retrieved a Sprite from the {TITLES[kind]} Patch at {target}",
        "withhold": f"lost the new {TITLES[kind]} Candy on {target} to Sour Igor",
    }[verb]


def _bonus(old: PublicState, move: str, new: PublicState) -> Iterator[str]:
    """The Bonuses that take effect at once. The others ask for a move, which is told in its turn."""
    assert old.mover is not None
    verb, seat, later = move.partition(" ")[0], old.seats[old.mover], new.seats[old.mover]
    if verb not in ("retrieve", "bonus", "place"):
        return
    if later.money > seat.money:
        pieces = sum(p.candy for p in later.patches.values()) - sum(p.candy for p in seat.patches.values())
        yield f"The Bonus grew {pieces} Candy there, worth ${later.money - seat.money}."
    if len(new.waiting) > len(old.waiting) - (verb == "place"):
        yield f"The Bonus drew a {TITLES[new.waiting[0]]} Patch from the Bag."
    for card in later.cards:
        if card.number not in {held.number for held in seat.cards}:
            yield f"The Bonus drew card {card.number}, worth {card.vp} VP."


def _before_sour(before: States, move: str) -> States:
    """The position after a move, with the Sour opponent held back: she rests in the final round."""
    position = before.copy()
    position._records["trigger"], position._records["final_turns"] = LAST_HARVESTER, 2
    position.step([position.parse_move(move)])
    return position


def _sour_turns(start: States, end: States) -> Iterator[str]:
    """Her turns between two positions, from the cards and Patches that were turned up."""
    first, last, table = start._state(0), end._state(0), public_state(start)
    cards = first["pile"][first["pile_next"] : last["pile_next"]].tolist()
    drawn = iter(first["bag"][first["bag_next"] : last["bag_next"]].tolist())
    market, stacks, harvesters = table.market, Counter(table.sour_stacks), table.harvesters
    name = f"Sour {str(table.sour).title()}"
    while cards or harvesters > last["harvesters_left"]:
        kind, height = stacks.most_common(1)[0]
        if height == table.sour_set:
            stacks[kind], harvesters = 0, harvesters - 1
            yield (
                f"{name} returned {table.sour_set} {TITLES[kind]} Patches "
                + f"and a Harvester, leaving {harvesters}."
            )
            continue
        vp = first["card_vp"][cards.pop(0)]
        if vp == FROM_BAG:
            kind, source = next(drawn), "the Bag"
        else:
            kind = market.pop(0 if vp == LEFTMOST else -1)
            source = f"the Market's {'left' if vp == LEFTMOST else 'right'}"
            market.insert(0, next(drawn, EMPTY))
        stacks[kind] += 1
        yield (
            f"{name} turned up a {vp} VP card and took a {TITLES[kind]} Patch from {source} "
            f"({stacks[kind]} of {table.sour_set})."
        )


def tell(before: States, move: str, after: States, names: Names) -> list[Event]:
    old, last, seat = public_state(before), public_state(after), int(before.seats[0])
    turn_over = after._state(0)["turns"] > before._state(0)["turns"]
    moved = _before_sour(before, move) if old.sour and turn_over else after
    new = last if moved is after else public_state(moved)
    events = [Event(f"{names[seat]} {_deed(old, move, new)}.", seat, move.startswith(("feed", "candy")))]
    events += [Event(line, seat) for line in _bonus(old, move, new)]
    if moved is not after:
        events += map(Event, _sour_turns(moved, after))
    if last.trigger and not old.trigger and last.mover is not None:
        left = [names[(last.mover + turn) % len(names)] for turn in range(last.final_turns)]
        turns = counted(len(left), "last turn")
        events.append(
            Event(f"The end is triggered, as {ENDINGS[last.trigger]}: {turns}, for {joined(left)}.")
        )
    return events


def summary(before: States, moves: Sequence[str], after: States, names: Names) -> str:
    seat, verbs = int(before.seats[0]), Counter(move.partition(" ")[0] for move in moves)
    old, new = public_state(before).seats[seat], public_state(after).seats[seat]
    finished = [card.vp for card in new.finished if card not in old.finished]
    deeds = {
        f"bought {counted(verbs['buy'], 'Patch', 'Patches')}": verbs["buy"],
        "bought a Harvester": verbs["harvester"],
        f"retrieved {counted(verbs['retrieve'], 'Sprite')}": verbs["retrieve"],
        f"placed {counted(verbs['sprite'], 'Sprite')}": verbs["sprite"],
        f"put {verbs['card']} Candy on cards": verbs["card"],
        f"completed {counted(len(finished), 'Concoction')} for {sum(finished)} VP": len(finished),
    }
    return f"{names[seat]} {joined([deed for deed, done in deeds.items() if done]) or 'began a turn'}."
