"""A deal names all the chance in one game."""

from typing import NamedTuple

import numpy as np

from ..util.checks import MAX_GAMES, MAX_SEED, one_of, seed_number, whole_number
from .core import Array, State

SPLITS = ("train", "validation", "test")
MAX_INDEX = 2**31 - 1


class Deal(NamedTuple):
    """A named tuple that fixes all the randomness in one game: the Bag, the pile, the setup and every roll.

    A deal is checked when it is used. An invalid deal raises `ValueError` then.

    Args:
        split: `"train"` for learning, `"validation"` for tuning, or `"test"` for published results.
        seed: An integer from 0 to `2**63 - 1`.
        lane: An integer from 0 to `2**31 - 1`. Row i of a batch or a vector env plays lane i.
        episode: An integer from 0 to `2**31 - 1`, which counts the games of a lane.
    """

    split: str
    seed: int
    lane: int = 0
    episode: int = 0


def deal_numbers(deal: Deal) -> tuple[int, int, int, int]:
    """Check a deal, and give it as kernels take it."""
    if not isinstance(deal, tuple | list) or len(deal) != len(Deal._fields):
        raise ValueError(f"a deal must be (split, seed, lane, episode), not {deal!r:.60}")
    split, seed, lane, episode = deal
    return (
        SPLITS.index(one_of("split", split, SPLITS)),
        seed_number(seed),
        whole_number("lane", lane, 0, MAX_INDEX),
        whole_number("episode", episode, 0, MAX_INDEX),
    )


def deal_seed(seed: object) -> int:
    """Libraries draw seeds of 64 or 128 bits. One that is too large for a deal stands for its hash."""
    if isinstance(seed, int | np.integer) and seed > MAX_SEED:
        return int(np.random.SeedSequence(int(seed)).generate_state(1, np.uint64)[0]) & MAX_SEED
    return seed_number(seed)


def first_episodes(split: str, seed: int, lanes: int) -> Array:
    """The `deal_numbers` of a seed's first game in each lane."""
    lanes = whole_number("the number of games", lanes, 1, MAX_GAMES)
    deals = np.full((lanes, len(Deal._fields)), deal_numbers(Deal(split, deal_seed(seed))))
    deals[:, Deal._fields.index("lane")] = np.arange(lanes)
    return deals


def deal_of(state: State) -> Deal:
    return Deal(SPLITS[state["split"]], int(state["seed"]), int(state["lane"]), int(state["episode"]))


def deal_numbers_of(states: Array) -> Array:
    """The `deal_numbers` of each state, a row each."""
    return np.column_stack([states[field] for field in Deal._fields])
