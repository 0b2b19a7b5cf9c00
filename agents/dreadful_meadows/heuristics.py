"""How a careful beginner judges a Meadow. Random rollouts score almost nothing, so a policy guides them."""

from ...envs.compiler.bits import count, members, some
from ...envs.compiler.jit import inline, rule
from ...envs.dreadful_meadows.rules.meadow import Meadow
from ...envs.dreadful_meadows.rules.table import card_penalty
from ...envs.dreadful_meadows.state import GUMMY, SIDES, SPRITES, STATES, TREE
from ...envs.engine import core
from ...envs.engine.chance import derive
from ...envs.engine.core import RUNNING, Array, State
from ..search import heuristics
from .rollout_policy import FULL_MEADOW, LONG_GAME, rollout_policy, turns_left

SIMULATIONS = 400
EXPLORATION, WIDENING = 0.25, 0.25
VALUE_SCALE, VALUE_UNIT = 20.0, "points"
ROLLOUT_ROUNDS = 4

# In points. Those for the Meadow hold with a long game ahead, and fade to nothing at its end.
A_PIECE_ON_A_CARD = 1.0
A_TURN_OF_CANDY = 1.2  # pieces that a turn puts on cards
A_DOLLAR = 0.15
A_PIECE_OF_CANDY = 0.3
A_SPRITE_IN_SUPPLY = 0.1
A_SPRITE_AT_WORK = 0.6  # its Bonus is still to come
A_PATCH = 3.5
A_SPARE_PATCH = 1.0
A_KIND = 2.0
A_HARVESTER = 6.0
A_SITE = (0.0, 0.0, 0.3, 1.0, 2.5)  # a plain Patch, by its neighbours


@inline
def _card_prospects(s: State, m: Meadow, turns: int) -> float:
    """An open card counts for its worth, less the Candy that it lacks, if there is time to finish it."""
    total, needed = 0.0, 0
    for card in members(m.open_cards):
        stake = s.card_vp[card] + card_penalty(s, card)
        total += stake * 2 / (2 + s.card_left[card] * A_PIECE_ON_A_CARD) * 1.1
        needed += s.card_left[card]
    return total * min(1.0, 0.3 + A_TURN_OF_CANDY * turns / (needed + 1))


@inline
def _meadow_prospects(m: Meadow) -> float:
    total = A_PATCH * min(m.size, FULL_MEADOW) + A_SPARE_PATCH * max(m.size - FULL_MEADOW, 0)
    total += A_HARVESTER * count(m.harvesters) + A_DOLLAR * m.money
    for kind in range(GUMMY, TREE):
        total += A_KIND * some(m.of_kind[kind])
    for patch in members(m.patches & ~m.of_kind[TREE]):
        total += A_SITE[min(m.sides[patch], SIDES)]
    return float(total)


@heuristics.estimate.implement(*STATES)
@rule
def estimate(s: State, seat: int) -> float:
    if s.status != RUNNING:
        return float(s.scores[seat])
    m, turns = s.meadows[seat], turns_left(s)
    at_hand = A_PIECE_OF_CANDY * count(m.with_candy) + A_DOLLAR * m.money
    at_hand += A_SPRITE_IN_SUPPLY * m.supply + A_SPRITE_AT_WORK * (SPRITES - m.supply)
    ahead = _meadow_prospects(m) * turns / LONG_GAME + _card_prospects(s, m, turns)
    return float(m.card_points - m.penalty + m.harvester_points + m.cluster_points + at_hand + ahead)


@heuristics.turns_played.implement(*STATES)
@inline
def turns_played(s: State) -> int:
    return int(s.turns)


@heuristics.rollout.implement(*STATES)
@rule
def rollout(s: State, key: int, values: Array) -> None:
    last_turn = s.turns + ROLLOUT_ROUNDS * s.players
    while s.status == RUNNING and s.turns < last_turn:
        core.play(s, rollout_policy(s, derive(key, s.moves)))
    for seat in range(s.players):
        values[seat] = heuristics.estimated_lead(s, seat) / VALUE_SCALE
