"""An exact search of the last turn of Sour Solo: expectimax on the final score, by the rules themselves.

Every legal move is played, and a card or Patch that a Bonus draws is averaged over all that it can be.
A transposition table merges the positions that different orders of moves lead to.
"""

from typing import NamedTuple

import numpy as np

from ....envs.compiler.bits import has, members, some
from ....envs.compiler.interrupts import heed_interrupts
from ....envs.compiler.jit import inline, kernel, rule
from ....envs.dreadful_meadows.rules.table import bag_left, pile_left
from ....envs.dreadful_meadows.state import (
    BUYING,
    CARDS,
    CHOOSING_BONUS,
    EMPTY,
    GUMMY,
    NINA,
    SENDING_SPRITE,
    TREE,
    WITHHOLDING,
)
from ....envs.engine import core
from ....envs.engine.chance import derive
from ....envs.engine.core import RUNNING, WORD, Array, State
from ..clock import is_last_turn

MOVES = 5_000_000  # that one search may play
_DEEPEST = 256  # moves in a turn
_MOVES_A_LOOK = 2**18  # between two looks for Ctrl-C
_TABLE_SIZE = 2**20


class _Search(NamedTuple):
    stack: Array  # a state for each depth
    keys: Array  # the transposition table, in which a new position replaces an old one
    scores: Array
    budget: Array  # (1,): the moves that may still be played


@inline
def _may_grow(s: State) -> bool:
    """Whether a Sprite may still be placed, or its Candy withheld. If not, Candy of a kind is all alike."""
    in_bonus = s.phase == CHOOSING_BONUS or s.phase == SENDING_SPRITE or s.phase == WITHHOLDING
    earns_bonus = some(s.retrievable) or (s.first_patch and s.meadows[0].confectioner == NINA)
    return bool(not s.acted or in_bonus or earns_bonus)


@inline
def _with(key: int, byte: int) -> int:
    return key << 8 | byte & 0xFF


@rule
def _key(s: State) -> int:
    """A hash of all that the rest of this turn depends on, whatever the order of the Patches."""
    m, may_grow = s.meadows[0], _may_grow(s)
    flags = s.acted + 2 * s.first_patch + 4 * s.bought_harvester + 8 * s.retrieved
    key = derive(derive(s.unseen_cards, m.open_cards), m.card_points)
    key = derive(key, _with(_with(_with(_with(s.phase, flags), s.owed), s.in_hand), s.focus))
    for place in range(len(s.waiting)):
        for_sale = s.market[place] if not s.acted or s.phase == BUYING else EMPTY
        key = derive(key, _with(s.waiting[place], for_sale))
    for card in members(m.open_cards):
        lacks = int(s.card_left[card])
        for kind in range(GUMMY, TREE + 1):
            lacks = _with(lacks, s.card_lacks[kind, card])
        key = derive(key, lacks)
    for kind in range(GUMMY, TREE + 1):
        candy = 0
        for patch in members(m.of_kind[kind] & m.with_candy):
            candy += m.candy[patch]
        key = derive(key, _with(candy, s.bag_counts[kind] if may_grow else 0))
    patches = 0
    for patch in range(m.size):
        facts = _with(_with(_with(m.x[patch], m.y[patch]), m.kind[patch]), has(m.harvesters, patch))
        if may_grow:
            marks = has(s.retrievable, patch) * s.settled[patch] * 2 + has(s.fresh, patch)
            facts = _with(_with(_with(facts, m.candy[patch]), m.sprites[patch]), marks)
        patches += derive(0, facts)
    return derive(key, patches) | 1  # 0 marks an empty slot


@inline
def _swap(items: Array, one: int, other: int) -> None:
    items[one], items[other] = items[other], items[one]


@rule
def _expected_score(search: _Search, depth: int, action: int) -> float:
    """The final score after `action` in `stack[depth]`, with best play from there on."""
    before, s = search.stack[depth], search.stack[depth + 1]
    search.stack[depth + 1] = before
    core.play(s, action)
    # A move earns one Bonus at most. Other draws refill the Market, when it is too late to buy.
    drew_card = s.pile_next != before.pile_next
    drew_patch = s.bag_next != before.bag_next and s.waiting[0] != EMPTY
    total = 0.0
    for outcome in range(pile_left(before) if drew_card else TREE if drew_patch else 1):
        chance = 1.0
        if drew_card or drew_patch:
            search.stack[depth + 1] = before
            if drew_card:
                chance = 1 / pile_left(before)
                _swap(s.pile, s.pile_next, CARDS - 1 - outcome)
            else:
                chance, place = s.bag_counts[GUMMY + outcome] / bag_left(s), int(s.bag_next)
                if chance == 0:
                    continue
                while s.bag[place] != GUMMY + outcome:
                    place += 1
                _swap(s.bag, s.bag_next, place)
            core.play(s, action)
        search.budget[0] = search.budget[0] - 1 if depth + 2 < len(search.stack) else -1
        if search.budget[0] < 0:
            return 0.0
        heed_interrupts(search.budget[0], _MOVES_A_LOOK)
        best = float(s.scores[0])
        if s.status == RUNNING:
            key = _key(s)
            slot = key >> 1 & len(search.keys) - 1
            if search.keys[slot] == key:
                best = search.scores[slot]
            else:
                best = -np.inf
                for word in range(len(s.legal)):
                    for bit in members(s.legal[word]):
                        best = max(best, _expected_score(search, depth + 1, word * WORD + bit))
                search.keys[slot], search.scores[slot] = key, best
        total += chance * best
    return total


@kernel
def _search_moves(search: _Search, actions: Array, scores: Array) -> None:
    for place in range(len(actions)):
        scores[place] = _expected_score(search, 0, actions[place])


@kernel
def _mark_last_turns(states: Array, marks: Array) -> None:
    for i in range(len(states)):
        marks[i] = states[i].status == RUNNING and is_last_turn(states[i])


def in_last_turn(states: Array) -> Array:
    """For each solo game, whether it is sure to end with this turn, whatever is played."""
    marks = np.empty(len(states), bool)
    _mark_last_turns(states, marks)
    return marks


def final_scores(state: Array, actions: Array, moves: int = MOVES) -> Array | None:
    """The expected final score after each of these legal actions, or None if `moves` do not suffice.

    `state` is an array of one game, which is `in_last_turn`.
    """
    table = np.zeros(_TABLE_SIZE, np.int64), np.empty(_TABLE_SIZE)
    search, scores = (
        _Search(np.empty(_DEEPEST, state.dtype), *table, np.array([moves])),
        np.empty(len(actions)),
    )
    search.stack[0] = state[0]
    _search_moves(search, actions, scores)
    return scores if search.budget[0] >= 0 else None
