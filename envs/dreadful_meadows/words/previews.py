"""The legal moves of Dreadful Meadows, each with its price, its yield and what the turn then brings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...drawing.parts import counted
from ...engine.events import Event
from ...engine.states import States
from ...words.parts import Preview, tried
from .. import events as ev
from ..public import Cell, Patch, cell_text, members_of, parse_cell, public_state
from ..state import GUMMY, TREE
from ..text import LAPSES, TITLES, bonuses, sour_name
from .outlook import Outlook, Outlooks

_BONUS_NAMES = dict(
    enumerate(("Any Candy", "2 Candy here", "Free Patch", "Place a Sprite", "Draw a card"), GUMMY)
)
_BONUS_BADGES = dict(enumerate(("+Candy", "+$4", "+Patch", "+Sprite", "+card"), GUMMY))
_FREE = ("feed", "card")  # they may come before the action


class _Words(NamedTuple):
    label: str
    sentences: Sequence[str] = ()
    badge: str = ""


class _Describer:
    """Describes the legal moves of one position, each by the events that it would lead to."""

    def __init__(self, position: States) -> None:
        self.position, self.table = position, public_state(position)
        self.seat, self.bonuses = self.table.seats[int(position.seats[0])], bonuses(self.table)
        self.cells, self.sour = list(self.seat.patches), sour_name(self.table)
        self.outlooks = Outlooks(position)
        self.sights = position.game.layout.split(position.observations[0])

    def describe(self, move: str, after: States, events: Sequence[Event]) -> Preview:
        verb, _, target = move.partition(" ")
        before_the_action = verb in _FREE and not self.table.acted
        ahead = Outlook([], [], False, True) if before_the_action else self.outlooks.of(move, after, events)
        label, sentences, badge = self._words(target, after, events, ahead)
        detail = " ".join([*sentences, *self._turns_end(after, events, ahead)])
        return Preview(move, label, detail, badge, after, events, self._where(after, events))

    def _where(self, after: States, events: Sequence[Event]) -> str:
        if grown := [self.cells[event.patch] for event in events if isinstance(event, ev.Grew)]:
            named = (f"{cell_text(cell)} {TITLES[self.seat.patches[cell].kind]}" for cell in grown)
            return f"The new Candy: {'; '.join(named)}."
        if isinstance(events[0], ev.Placed):
            old, new = (each._state(0)["meadows"][self.position.seats[0]] for each in (self.position, after))
            cells, sites = (
                [*self.cells, events[0][:2]],
                {*members_of(new["enclosed"])} - {*members_of(old["enclosed"])},
            )
            return " ".join(
                f"A Harvester on {cell_text(cells[site])} would cost ${new['around'][site]}."
                for site in sorted(sites)
                if new["kind"][site] != TREE
            )
        return ""

    def _words(self, target: str, after: States, events: Sequence[Event], ahead: Outlook) -> _Words:
        match events[0]:
            case ev.Picked(kind, price):
                return _Words(
                    f"Buy the {TITLES[kind]} Patch for ${price}", [*self._purchase(events, ahead)], "buy"
                )
            case ev.Ordered(patch, price):
                points, built = int(self.sights["harvester_points"][patch]), _first(ahead.sure, ev.Built)
                sentences = [f"It adds {points} VP as your Meadow stands."]
                if built.sprites:
                    sentences.append(f"It sends {counted(built.sprites, 'Sprite')} back, with no Bonus.")
                return _Words(f"Buy a Harvester for ${price}", sentences, f"${price}\n{points:+}VP")
            case ev.Paid(kind, owed, excess):
                sentences = [f"That leaves ${owed} to pay." if owed else "That covers the price."]
                sentences += [f"The ${excess} over is lost."] * (excess > 0)
                return _Words(f"Pay with {TITLES[kind]} Candy", sentences, f"${kind}")
            case ev.Placed(x, y, _):
                return self._place(target, (x, y), events)
            case ev.SpritePlaced():
                return self._sprite(target, after, events, ahead)
            case ev.Withheld(_, kind):
                return _Words(f"Give up this {TITLES[kind]} Candy", badge=f"-${kind}")
            case ev.Retrieved(_, kind):
                return self._retrieval(target, kind, events)
            case ev.BonusChosen(kind):
                label = _BONUS_NAMES[kind] + " (lapses)" * (_first(events, ev.BonusLapsed) is not None)
                return _Words(label, [self._bonus(kind, events)])
            case ev.BonusCandy(kind):
                return _Words(TITLES[kind] + " (wild)" * (kind == TREE))
            case ev.BonusDeclined():
                return _Words("Decline the Bonus", ["You keep your Candy, and place no Sprite."])
            case ev.Lifted(_, kind):
                sentences = ["This is free, and not your action.", f"The ${kind} can no longer be spent."]
                return _Words(f"Move a {TITLES[kind]} Candy to a card", sentences)
            case ev.Filled(_, _, left):
                return self._filling(target, left, events)
        return _Words("End turn")

    def _patch(self, row: int) -> Patch:
        return self.seat.patches[self.cells[row]]

    def _bonus(self, kind: int, events: Sequence[Event]) -> str:
        if lapsed := _first(events, ev.BonusLapsed):
            return f"The {TITLES[kind]} Bonus lapses, as {LAPSES[lapsed.cause]}."
        return f"{TITLES[kind]} Bonus: {self.bonuses[kind]}."

    def _ninas_bonus(self, events: Sequence[Event]) -> Iterator[str]:
        if earned := _first(events, ev.BonusEarned):
            yield "Nina's first Patch earns its Bonus."
            yield self._bonus(earned.kind, events)

    def _purchase(self, events: Sequence[Event], ahead: Outlook) -> Iterator[str]:
        total = self.table.owed + events[0].price
        yield f"That is ${total} in all, of your ${self.seat.money}, with no change."
        if waived := _first(events, ev.Waived):
            yield f"Jack saves the surcharge of ${waived.surcharge}."
        if self.table.sour == "jack":
            yield "Sour Jack allows no second Patch."
        if not self.table.waiting:
            yield from self._ninas_bonus(ahead.sure)

    def _place(self, target: str, cell: Cell, events: Sequence[Event]) -> _Words:
        row = self.table.free_cells.index(cell)
        points, cluster, sites = (
            int(self.sights[f"cell_{n}"][row]) for n in ("points", "cluster", "encloses")
        )
        notes = [f"It joins {counted(cluster, 'Patch', 'Patches')} in a Cluster."] * (cluster > 0)
        notes += [f"It adds {points} VP."] * (points > 0)
        notes += [f"It surrounds {counted(sites, 'Patch', 'Patches')}, ready for a Harvester."] * (sites > 0)
        badge = f"+{points}VP" if points else "site" if sites else ""
        return _Words(f"Place it at {target}", [*notes, *self._ninas_bonus(events)], badge)

    def _sprite(self, target: str, after: States, events: Sequence[Event], ahead: Outlook) -> _Words:
        patch, discarded, pieces, worth = events[0]
        kind = self._patch(patch).kind
        notes = [f"It grows {pieces} Candy worth ${worth}." if worth else "It grows nothing."]
        if igors := sum(isinstance(event, ev.GrewForIgor) for event in events):
            notes.append(f"Igor's ability grows {igors} of that.")
        if _first(events, ev.Shared):
            notes.append("Leaf lets it share this Patch.")
        if lost := discarded * kind:
            notes.append(f"You discard the ${lost} here first.")
        owed = [move.split()[1] for move in after.legal_moves() if move.startswith("withhold")]
        if taken := min((self.seat.patches[parse_cell(cell)].kind for cell in owed), default=0):
            notes.append(f"Sour Igor then takes 1 of your choice, worth at least ${taken}.")
        is_last = (
            ahead.ends_game
            or self.table.trigger
            or (not self.table.sour and _first(ahead.sure, ev.Triggered))
        )
        if self.seat.confectioner != "luna" and not is_last:
            unless = ", if another Sprite is retrieved before it" * (self.table.sour == "luna")
            notes.append(f"On a later turn, it may earn this Bonus{unless}: {self.bonuses[kind]}.")
        gain = worth - lost - taken
        return _Words(f"Place a Sprite on {target}", notes, f"{'-' if gain < 0 else '+'}${abs(gain)}")

    def _retrieval(self, target: str, kind: int, events: Sequence[Event]) -> _Words:
        label = f"Retrieve the Sprite on {target}"
        if _first(events, ev.BonusCancelled):
            return _Words(label, ["Its Bonus is lost, as Sour Luna cancels the first."], "nothing")
        if self.seat.confectioner == "luna":
            return _Words(label, ["Luna chooses the Bonus."], "any")
        badge = "nothing" if _first(events, ev.BonusLapsed) else _BONUS_BADGES[kind]
        return _Words(label, [self._bonus(kind, events)], badge)

    def _filling(self, target: str, left: int, events: Sequence[Event]) -> _Words:
        label = f"Put it on card {target}"
        if not (completed := _first(events, ev.Completed)):
            return _Words(label, [f"It then needs {left} more."], f"{left} to go")
        refund = sum(event.points for event in events if isinstance(event, ev.Refunded))
        sentences = [f"That completes it, for {completed.vp} VP."]
        sentences += [f"Sour Leaf stops charging {refund} VP for it."] * (refund > 0)
        return _Words(label, sentences, f"+{completed.vp + refund} VP")

    def _turns_end(self, after: States, events: Sequence[Event], ahead: Outlook) -> Iterator[str]:
        if ahead.ends_game:
            # A new card may take some Candy, and then the turn goes on.
            at_once = after.done[0] and not _first(events, ev.BonusCard)
            yield "This ends the game." if at_once else "The game ends with this turn."
            return
        if not self.table.sour:
            if _first(ahead.sure, ev.Triggered):
                yield "This turn triggers the end, and each rival gets one more."
            return
        who = "If you stop there, " * ahead.may_grow + self.sour
        extra_turns = [event.own for event in ahead.sure if isinstance(event, ev.SourExtraTurn)]
        for own in extra_turns:
            yield f"{who} takes an extra turn for {'her set' if own else 'the Harvester'}."
        if _first(ahead.possible, ev.SourExtraTurn):
            yield f"{self.sour} may complete a set, and take another turn for it."
        if _first(ahead.sure, ev.Triggered):
            yield f"{who} triggers the end, and you get one last turn."
        elif _first(ahead.possible, ev.Triggered):
            yield f"{self.sour} may trigger the end."


def _first(events: Sequence[Event], kind: type) -> Event:
    return next((event for event in events if isinstance(event, kind)), None)


def previews(position: States) -> list[Preview]:
    describer = _Describer(position)
    return [describer.describe(*trial) for trial in tried(position)]
