"""An exact endgame solver for two-player Dandelions: expectiminimax on the win share.

A Puff averages over every roll. Shares lie between 0 and 1, so alpha-beta also cuts a Puff short once
the rolls so far settle it (Ballard's Star1).

The champion starts earlier than it can afford to be exact, and averages each Puff over a sample of its rolls
(sparse sampling: Kearns, Mansour and Ng, 2002).
"""

import itertools
import math
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from ...envs.compiler.bits import members, minus
from ...envs.compiler.interrupts import heed_interrupts
from ...envs.compiler.jit import inline, kernel, rule
from ...envs.compiler.memory import copy
from ...envs.compiler.simd_bytes import store
from ...envs.dandelions.rules import dice_in_hand, offer_moves
from ...envs.dandelions.simd import rolled
from ...envs.dandelions.state import DICE, FACES, START_SPACE, WAYS
from ...envs.engine import core
from ...envs.engine.chance import derive
from ...envs.engine.core import RUNNING, Array, State
from ...envs.engine.game import Game
from ...envs.util.checks import whole_number
from ..compiled import Choices
from ..search.mcts import Mcts

PLAYERS = 2
MAX_DICE = 16  # in both hands; with more, no budget that one would wait for is enough
MAX_POSITIONS = 10**10
_SAME_SHARE = 1e-6
_POSITIONS_A_LOOK = 2**22  # between two looks for Ctrl-C
_UNLIMITED = 2**60  # as a width, no number of Puffs brings it down to a sample
_ROLLS_TO_VALUE = 16  # the least on which a move is valued, where a few may do to choose one
_NARROWING = 5  # a later Puff gets this many times fewer rolls, as it is met again in each roll before it
_GOLDEN_STEP = -0x61C8864680B583EB  # 2**64 over the golden ratio: its multiples spread evenly over the rolls


class Rolls(NamedTuple):
    """Every distinct roll of each number of dice, the likeliest first."""

    hands: Array  # (rolls, FACES)
    chances: Array
    starts: Array  # the rolls of n dice are starts[n] to starts[n + 1]


def _all_rolls() -> Rolls:
    hands, chances, starts = [], [], [0]
    for dice in range(MAX_DICE // PLAYERS):
        rolls = map(Counter, itertools.combinations_with_replacement(range(FACES), dice))
        counted = [
            (math.prod(map(math.factorial, roll.values())), [roll[f] for f in range(FACES)]) for roll in rolls
        ]
        for repeats, hand in sorted(counted):
            hands.append(hand)
            chances.append(math.factorial(dice) / repeats / FACES**dice)
        starts.append(len(hands))
    return Rolls(np.array(hands, np.int8), np.array(chances), np.array(starts))


_ROLLS = _all_rolls()


class Room(NamedTuple):
    stack: Array  # a state for each depth
    rolls: Rolls
    budget: Array  # (1,): the positions that may still be visited
    visited: Array  # (1,): in all the games
    killers: Array  # for each depth: the set of the one reply that was last best there


def _new_room(state: np.dtype[Any]) -> Room:
    counters = np.zeros(1, np.int64), np.zeros(1, np.int64), np.zeros(MAX_DICE + 1, np.int64)
    return Room(np.empty(MAX_DICE + 1, state), _ROLLS, *counters)


@inline
def _puffs(s: State) -> int:
    """The legal actions that end in a Puff."""
    actions = 0
    for face in range(FACES):
        actions |= (s.landings[face] == START_SPACE) * ((1 << WAYS) - 1) << (face * WAYS)
    return int(actions & s.legal[0]) if dice_in_hand(s, s.seat) > 1 else 0


@inline
def _take_roll(room: Room, s: State, seat: int, dice: int, roll: int, width: int, key: int) -> float:
    """Give `seat` one of the rolls of its Puff, and return its weight."""
    first, stop = room.rolls.starts[dice], room.rolls.starts[dice + 1]
    if stop - first > width:
        store(s.hands[seat], rolled(key + roll * _GOLDEN_STEP, dice))
    else:
        copy(s.hands[seat], room.rolls.hands[first + roll])
    offer_moves(s)
    return 1 / width if stop - first > width else float(room.rolls.chances[first + roll])


@rule
def _share(room: Room, depth: int, action: int, low: float, high: float, width: int, key: int) -> float:
    """The mover's expected win share after `action` in `stack[depth]`, exact if inside (low, high).

    A Puff with more than `width` distinct rolls is judged on that many, which `key` draws.
    """
    before, s = room.stack[depth], room.stack[depth + 1]
    room.stack[depth + 1] = before
    core.play(s, action)
    room.budget[0] -= 1
    room.visited[0] += 1
    heed_interrupts(room.visited[0], _POSITIONS_A_LOOK)
    if s.status != RUNNING or room.budget[0] < 0:
        return core.win_share(s, before.seat)

    puffed = s.rolls[before.seat] != before.rolls[before.seat]
    dice = dice_in_hand(s, before.seat) if puffed else 0  # the one roll of no dice is certain
    total, unknown, chance, later_width, later_key = 0.0, 1.0, 1.0, width, key
    for roll in range(min(room.rolls.starts[dice + 1] - room.rolls.starts[dice], width)):
        if puffed:
            chance = _take_roll(room, s, before.seat, dice, roll, width, key)
            later_width, later_key = max(width // _NARROWING, 1), derive(key, roll)
        unknown -= chance
        # The rival's share in this roll matters only between these.
        best, enough = max(1 - (high - total) / chance, 0.0), min(1 - (low - total - unknown) / chance, 1.0)
        dear = _puffs(s)
        killer = room.killers[depth] & s.legal[0] & ~dear
        for replies in (killer, s.legal[0] & ~dear & ~killer, dear):  # cheap ones may make the rest needless
            for reply in members(replies):
                if best < enough:
                    share = _share(room, depth + 1, reply, best, enough, later_width, later_key)
                    if share > best:
                        best, room.killers[depth] = share, 1 << reply
        total += chance * (1 - best)
        if total >= high or total + unknown <= low:
            return float(total if total >= high else total + unknown)
    return float(total)


@kernel
def _solve_rows(states: Array, shares: Array, dice: int, positions: int, room: Room) -> None:
    for i in range(len(states)):
        if DICE * PLAYERS - states[i].moves > dice:
            continue
        room.stack[0] = states[i]
        room.budget[0] = positions
        room.killers[:] = 0  # so that what fits the budget depends on no other game
        for action in members(states[i].legal[0]):
            shares[i, action] = _share(room, 0, action, -1.0, 2.0, _UNLIMITED, 0)
        if room.budget[0] < 0:
            for action in members(states[i].legal[0]):
                shares[i, action] = np.nan


@inline
def _value_moves(room: Room, chosen: int, shares: Array, width: int, key: int) -> None:
    """Each move's mean share over fresh samples. The sample that chose a move would flatter it."""
    s, samples = room.stack[0], -(-_ROLLS_TO_VALUE // width)
    for action in members(s.legal[0]):
        total = 0.0
        for number in range(samples):
            total += _share(room, 0, action, -1.0, 2.0, width, derive(~key, number))
        shares[action] = total / samples
    for action in members(s.legal[0]):
        shares[action] = min(shares[action], shares[chosen])


@kernel
def _sample_rows(
    states: Array, actions: Array, shares: Array, seed: int, width: int, all_values: bool, room: Room
) -> None:
    for i in range(len(states)):
        s, favourite, key = states[i], actions[i], core.move_key(states[i], seed)
        room.stack[0] = s
        room.budget[0] = _UNLIMITED
        top = _share(room, 0, favourite, -1.0, 2.0, width, key)
        for action in members(minus(s.legal[0], favourite)):
            if top < 1 - _SAME_SHARE:
                share = _share(room, 0, action, top, 2.0, width, key)
                if share > top + _SAME_SHARE:
                    top, actions[i] = share, action
        if all_values:
            _value_moves(room, actions[i], shares[i], width, key)


def sample(choices: Choices, seed: int, width: int, all_values: bool) -> None:
    """Search running games to the end, on at most `width` rolls of a Puff. A tie keeps the move in `choices`.

    Only `all_values` writes values, which takes many times longer. None is above the chosen move's.
    """
    _sample_rows(*choices, seed, width, all_values, _new_room(choices.states.dtype))


def _checked(dice: int, positions: int) -> tuple[int, int]:
    return whole_number("dice", dice, 1, MAX_DICE), whole_number("positions", positions, 1, MAX_POSITIONS)


def solve(game: Game, states: Array, dice: int, positions: int) -> Array:
    """(games, actions): each legal move's exact win share.

    A game's row is all NaN if its hands hold more than `dice` dice, or it needs more `positions`.
    """
    shares = np.full((len(states), game.num_actions), np.nan)
    _solve_rows(states, shares, *_checked(dice, positions), _new_room(states.dtype))
    return shares


def finish(game: Game, choices: Choices, dice: int, positions: int) -> None:
    """Overrule a search where `solve` can. Among best moves its favourite stays, since rivals err."""
    shares = solve(game, choices.states, dice, positions)
    solved = np.flatnonzero(~np.isnan(shares).all(axis=1))
    exact = np.nan_to_num(shares[solved], nan=-1)
    best = exact >= exact.max(axis=1, keepdims=True, initial=0) - _SAME_SHARE
    liked = np.nan_to_num(choices.values[solved], nan=-1e9)
    liked[np.arange(len(solved)), choices.actions[solved]] = np.inf
    choices.actions[solved] = np.where(best, liked, -np.inf).argmax(axis=1)
    choices.values[solved] = np.where(best, exact.max(axis=1, keepdims=True, initial=0), shares[solved])


class Solver(Mcts):
    """Exact once the hands hold at most `dice` dice and `positions` suffice. Until then it is `mcts`."""

    def __init__(
        self,
        seed: int = 0,
        dice: int = 10,
        positions: int = 100_000_000,
        simulations: int | None = None,
        threads: int | None = None,
    ) -> None:
        super().__init__(seed, simulations, threads)
        self.dice, self.positions = _checked(dice, positions)

    def _prepare(self, game: Game) -> None:
        if game.name != "dandelions" or game.players != PLAYERS:
            raise ValueError(f"solver plays dandelions for 2 players, not {game.name} for {game.players}")
        super()._prepare(game)

    def _choose(self, game: Game, choices: Choices) -> None:
        super()._choose(game, choices)
        finish(game, choices, self.dice, self.positions)
