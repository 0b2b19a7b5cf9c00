"""What everyone at a Dandelions table can see, as plain values."""

from typing import NamedTuple

import numpy as np

from ..engine.states import States
from .game import hand_pips
from .state import DICE, FACES, GARDEN_POINTS


class Garden(NamedTuple):
    points: int
    spaces: range
    dice: list[list[int]]  # each seat's, by pips

    @property
    def seeds(self) -> dict[int, int]:
        """The seats that would take this garden's Seed score now, with their points."""
        claims = [(len(dice), -sum(dice)) for dice in self.dice]
        return {seat: -claim[1] for seat, claim in enumerate(claims) if claim == max(claims) and claim[0]}


class Seat(NamedTuple):
    pawn: int
    hand: list[int]
    rolls: int  # how often it has rolled
    score: int
    sprout: int
    seed: int


class PublicState(NamedTuple):
    gardens: list[Garden]
    seats: list[Seat]
    mover: int | None  # None once the game is over
    round: int

    @property
    def length(self) -> int:
        return self.gardens[-1].spaces.stop

    def garden_at(self, space: int) -> int:
        return next(number for number, garden in enumerate(self.gardens) if space in garden.spaces)


def public_state(position: States) -> PublicState:
    state, players = position._state(0), position.game.players
    pips, starts = np.arange(1, FACES + 1), [0, *state["ends"].tolist()]
    gardens = [
        Garden(
            points,
            range(*starts[garden : garden + 2]),
            [np.repeat(pips, planted).tolist() for planted in state["planted"][:players, garden]],
        )
        for garden, points in enumerate(GARDEN_POINTS)
    ]
    seats = [
        Seat(
            int(state["pawns"][seat]),
            hand_pips(state, seat),
            int(state["rolls"][seat]),
            int(state["scores"][seat]),
            points["sprout"],
            points["seed"],
        )
        for seat, points in enumerate(position.outcome()["points"])
    ]
    mover = None if position.done[0] else int(state["seat"])
    return PublicState(gardens, seats, mover, min(int(state["moves"]) // players + 1, DICE))
