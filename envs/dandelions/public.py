"""What everyone at a Dandelions table can see, as plain values."""

from typing import NamedTuple

import numpy as np

from ..engine.core import Array
from ..engine.states import States
from .state import DICE, FACES, GARDEN_POINTS


class Garden(NamedTuple):
    points: int
    spaces: range
    dice: list[list[int]]  # each seat's, by pips
    seeds: dict[int, int]  # the seats that hold its Seed score now, with their points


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


def pips_of(counts: Array) -> list[int]:
    """Dice that are counted by face, as their pips, lowest first."""
    pips: list[int] = np.arange(1, FACES + 1).repeat(counts).tolist()
    return pips


def public_state(position: States) -> PublicState:
    state, players = position._state(0), position.game.players
    starts = [0, *state["ends"].tolist()]
    gardens = [
        Garden(
            points,
            range(*starts[garden : garden + 2]),
            list(map(pips_of, state["planted"][:players, garden])),
            {seat: seed for seat, seed in enumerate(state["seeds"][garden].tolist()) if seed},
        )
        for garden, points in enumerate(GARDEN_POINTS)
    ]
    seats = [
        Seat(
            int(state["pawns"][seat]),
            pips_of(state["hands"][seat]),
            int(state["rolls"][seat]),
            int(state["scores"][seat]),
            points["sprout"],
            points["seed"],
        )
        for seat, points in enumerate(position.outcome()["points"])
    ]
    mover = None if position.done[0] else int(state["seat"])
    return PublicState(gardens, seats, mover, min(int(state["moves"]) // players + 1, DICE))
