"""The entry points that work on rows of states, for every game. Callers have checked all arguments."""

import numpy as np

from ..compiler.bits import shift_down
from ..compiler.interrupts import heed_interrupts
from ..compiler.jit import inline, kernel
from ..compiler.memory import clear, prefetch
from . import core
from .chance import derive
from .core import MAX_SEATS, RUNNING, TERMINATED, TRUNCATED, Array, State

ALL_LEGAL = -1
_HEADS_AHEAD = 8  # rows that a light loop takes while one cache line arrives
_PLAYOUTS_A_LOOK = 2048  # between two looks for Ctrl-C


@inline
def play_for_rewards(s: State, action: int, rewards: Array) -> None:
    paid = core.total_rewards(s)
    core.play(s, action)
    totals = core.total_rewards(s)
    for seat in range(MAX_SEATS):
        if seat < len(rewards):
            rewards[seat] = totals[seat] - paid[seat]


@inline
def _head(states: Array, row: int, stop: int) -> State:
    """A row's state, for a loop that reads only its first fields. It prefetches those of a later row."""
    later = states[np.uint64(min(row + _HEADS_AHEAD, stop - 1))]
    prefetch(later, later.scores[:0])
    return states[np.uint64(row)]


@kernel
def deal_rows(start: int, stop: int, states: Array, rows: Array, template: Array, deals: Array) -> None:
    for i in range(start, stop):
        states[rows[i]] = template[0]
        core.start(states[rows[i]], deals[i, 0], deals[i, 1], deals[i, 2], deals[i, 3])


@kernel
def position_rows(states: Array, rows: Array, positions: Array, deals: Array) -> None:
    for i in range(len(rows)):
        states[rows[i]] = positions[i]
        core.start_at_position(states[rows[i]], deals[i, 0], deals[i, 1], deals[i, 2], deals[i, 3])


@kernel
def restart_rows(states: Array, rows: Array, template: Array) -> None:
    for i in rows:
        if not core.has_deal(states[i]):  # or all that were redrawn would go on to one and the same game
            states[i].seed = shift_down(states[i].chance, 1)
        core.restart(states, i, template)


@kernel
def first_illegal(states: Array, rows: Array, actions: Array) -> int:
    """The first position in `actions` that is illegal in its row's running game, or `ALL_LEGAL`."""
    for i in range(len(rows)):
        s = states[rows[i]]
        if not core.is_legal(s, actions[i]) and s.status == RUNNING:
            return i
    return ALL_LEGAL


@kernel
def all_legal(start: int, stop: int, states: Array, actions: Array) -> bool:
    """`first_illegal` for a whole batch, which threads can share."""
    legal = True
    for i in range(start, stop):
        s = _head(states, i, stop)
        legal &= core.is_legal(s, actions[np.uint64(i)]) | (s.status != RUNNING)
    return legal


@kernel
def play_rows(start: int, stop: int, states: Array, rows: Array, actions: Array) -> None:
    for i in range(start, stop):
        if states[rows[i]].status == RUNNING:
            core.play(states[rows[i]], actions[i])


@kernel
def step_rows(
    start: int,
    stop: int,
    states: Array,
    actions: Array,
    template: Array,
    autoreset: bool,
    in_place: bool | None,
    observations: Array,
    masks: Array,
    seats: Array,
    rewards: Array,
    scores: Array,
    terminated: Array,
    truncated: Array,
    finals: Array,
) -> tuple[int, int]:
    """A batch's whole step in one pass, while each state is in the processor's cache.

    The last positions of games that end go side by side into `finals`, over the range that is returned.
    Each row is observed one round after it is played: wide reads of bytes that were just written stall.
    `in_place` is True or None, as numba compiles a version for None that has none of its branches.
    """
    players, next_final = scores.shape[1], start
    for row in range(start, stop + 1):
        # Unsigned, or each use as an index would be tested for counting from the end.
        behind, i, ahead = np.uint64(row - 1), np.uint64(row), np.uint64(row + 1)
        if row + 1 < stop:
            if in_place is None:
                core.warm(states[ahead], 0, players)
            else:
                core.warm(states[ahead], seats[ahead], seats[ahead] + 1)
        if row < stop:
            s = states[i]
            running = s.status == RUNNING
            if running:
                play_for_rewards(s, actions[i], rewards[i])
            else:
                clear(rewards[i])
            for seat in range(MAX_SEATS):  # a constant count makes straight code
                if seat < players:
                    scores[i, seat] = s.scores[seat]
            terminated[i], truncated[i] = (
                running and s.status == TERMINATED,
                running and s.status == TRUNCATED,
            )
            if running and s.status != RUNNING:
                finals[next_final] = s
                next_final += 1
                if autoreset:
                    core.restart(states, row, template)
            if in_place is not None and s.seat != seats[i]:
                core.warm(s, 0, players)
        if row > start:
            s = states[behind]
            seats[behind] = s.seat
            if in_place is not None and not (terminated[behind] | truncated[behind]):
                core.observe_changes(s, observations[behind])
            else:
                core.observe(s, s.seat, observations[behind])
            core.write_mask(s, masks[behind])
    return start, next_final


@kernel
def observe_rows(start: int, stop: int, states: Array, seats: Array, observations: Array) -> None:
    for i in range(start, stop):
        core.observe(states[i], seats[i], observations[i])


@kernel
def mask_rows(states: Array, masks: Array) -> None:
    for i in range(len(states)):
        core.write_mask(states[i], masks[i])


@kernel
def total_reward_rows(states: Array, totals: Array) -> None:
    for i in range(len(states)):
        for seat in range(totals.shape[1]):
            totals[i, seat] = core.total_reward(states[i], seat)


@kernel
def random_action_rows(start: int, stop: int, states: Array, seed: int, actions: Array) -> None:
    for i in range(start, stop):
        s = _head(states, i, stop)
        actions[np.uint64(i)] = core.random_action(s, core.move_key(s, seed)) if s.status == RUNNING else 0


@kernel
def move_key_rows(states: Array, seed: int, keys: Array) -> None:
    for i in range(len(states)):
        keys[i] = core.move_key(states[i], seed)


@kernel
def copy_rows(states: Array, rows: Array, copies: Array) -> None:
    """numpy copies records field by field, which is many times slower."""
    for i in range(len(rows)):
        copies[i] = states[rows[i]]


@kernel
def conceal_rows(states: Array) -> None:
    for i in range(len(states)):
        core.conceal(states[i])


@kernel
def redraw_rows(states: Array, seed: int, samples: Array) -> None:
    for i in range(len(states)):
        s = states[i]
        core.conceal(s)
        core.determinize(s, derive(core.move_key(s, seed), samples[i]))


@kernel
def playout_rows(start: int, stop: int, states: Array, seed: int) -> None:
    for i in range(start, stop):
        core.play_randomly(states[i], derive(core.move_key(states[i], seed), i))
        heed_interrupts(i, _PLAYOUTS_A_LOOK)


@kernel
def forfeit_rows(states: Array, rows: Array, score: int) -> None:
    for i in rows:
        s = states[i]
        if s.status == RUNNING:
            core.forfeit(s, score)
