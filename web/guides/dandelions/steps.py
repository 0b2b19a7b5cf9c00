"""Dandelions on a real table: what a hand must do, and how to take it back."""

from collections.abc import Iterator, Sequence
from functools import partial

from ....envs import Game, States
from ....envs.dandelions.events import Floated, Gusted, Planted, Puffed
from ....envs.dandelions.picture import die
from ....envs.dandelions.state import DICE, GARDEN_POINTS
from ....envs.drawing.parts import Names, counted
from ....envs.engine.events import Event
from ....envs.live.dealer import Chance
from .. import Answer, Errand, called, icon, owned

LEGEND: dict[str, str] = {}


def answer(game: Game, chance: Chance, outcome: str) -> Answer:
    pips = int(outcome)
    return Answer(
        outcome, f"a {pips}", icon(partial(die, seat=chance.seat or 0, pips=pips), 23), order=(pips,)
    )


def put_back(chance: Chance) -> str:
    return ""  # a die that has been rolled is read again


def setting_up(game: Game, names: Names, answered: Sequence[tuple[Chance, str]]) -> list[Errand]:
    if answered:
        return []
    order = ", ".join(map(str, GARDEN_POINTS))
    steps = [f"Lay the gardens in a ring, clockwise in the order {order}."]
    for seat, name in enumerate(names):
        space = f"{counted(seat, 'space')} clockwise of" if seat else "on"
        steps.append(f"Stand {owned(name)} pawn {space} the start space.")
    return [Errand("Set-up", text) for text in (*steps, f"Roll each player's {DICE} dice.")]


def _steps(events: Sequence[Event], hand: str) -> Iterator[tuple[str, str]]:
    floats = sum(isinstance(event, Floated) for event in events)
    for event in events:
        match event:
            case Planted(pips, _, garden):
                spaces, planted = counted(pips, "space"), GARDEN_POINTS[garden]
                yield f"Move the pawn {spaces}.", f"Move the pawn back {spaces}."
                for _ in range(floats):
                    yield f"Float: it meets a pawn, so move it {pips} more.", f"Move the pawn back {spaces}."
                yield (
                    f"Plant a {pips} in garden {planted}.",
                    f"Take the planted {pips} back from garden {planted}.",
                )
            case Gusted(pips, dice, garden):
                blown, target = counted(dice, f"rival {pips}"), GARDEN_POINTS[garden]
                yield (
                    f"Gust: move {blown} from garden {planted} to garden {target}.",
                    f"Move the {blown} that blew to garden {target} back to garden {planted}.",
                )
            case Puffed(dice):
                left = counted(dice, "die", "dice")
                yield f"Puff: roll the {left} in hand again.", f"Turn the {left} in hand to show {hand}."


def errands(before: States, move: str, events: Sequence[Event], names: Names) -> list[list[Errand]]:
    seat = int(before.seats[0])
    hand = before.position()["seats"][seat]["hand"]
    hand.remove(next(event.pips for event in events if isinstance(event, Planted)))
    steps = _steps(events, ", ".join(map(str, hand)))
    return [[Errand(f"For {called(names[seat])}", *step) for step in steps]]
