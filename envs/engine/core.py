"""The contract between a game and the generic code: the fields of every state, and the hooks.

A state is one record. After `deal` and after each `apply`, a game has brought `legal`, `seat` and
`scores` up to date, or has called `finish`.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..compiler.bits import count, has, members, nth, shift_down
from ..compiler.jit import Hook, inline, optional_hook, rule
from ..compiler.memory import assign, clear, prefetch, spread, window
from .chance import below, derive

State: TypeAlias = Any  # one record of a game's state dtype
Array: TypeAlias = NDArray[Any]

MAX_SEATS = 4
NOBODY = -1
RUNNING, TERMINATED, TRUNCATED = range(3)
WORD = 64
_CHANCE_STREAM, _TAG_STREAM, _VEIL_STREAM, _POSITION_STREAM = range(4)


def common_fields(num_actions: int) -> list[Any]:
    return [
        ("legal", np.int64, (-(-num_actions // WORD),)),  # one bit an action
        ("actions", np.int8, (num_actions, 0)),  # takes no room: its length tells compiled code their number
        ("tag", np.int64),  # public: tells games apart, and keys the agents' own chance
        ("moves", np.int32),
        ("split", np.int8),
        ("players", np.int8),
        ("seat", np.int8),
        ("status", np.int8),
        ("chance", np.int64),  # hidden: the key of all that the deal fixes
        ("seed", np.int64),  # hidden, with lane, episode and split: the deal
        ("lane", np.int32),
        ("episode", np.int32),
        ("scores", np.int16, (MAX_SEATS,)),
        ("target", np.int16),  # the score that wins a game for one
        ("winners", np.int8),  # one bit a seat
        ("forfeiter", np.int8),
        ("pays_score", np.bool_),  # reward="score"
        ("from_position", np.bool_),  # the game began at a given position, not at its deal's opening
        ("first_move", np.int8),  # `moves` at that position. It grows between any two that a draw separates
    ]


@Hook
def deal(s: State) -> None:
    """Turn a copy of the game's template into the opening position, drawing on `s.chance`."""


@Hook
def apply(s: State, action: int) -> None:
    """Play a legal action."""


@Hook
def observe(s: State, seat: int, row: Array) -> None:
    """Write every byte of what `seat` sees."""


@optional_hook
def observe_changes(s: State, row: Array) -> None:
    """`observe` for the seat to move, where `row` holds what the last mover saw, one move ago."""
    observe(s, s.seat, row)


@optional_hook
def warm(s: State, first: int, stop: int) -> None:
    """Prefetch what a step uses of `s`, for a range of seats. Read none of it, as that would wait."""
    prefetch(s, s)


@optional_hook
def sort_unseen(s: State) -> None:
    """Put whatever has a hidden order into one fixed order."""


@optional_hook
def shuffle_unseen(s: State) -> None:
    """Give whatever has a hidden order a new one, drawing on `s.chance`."""


@optional_hook
def draws(s: State) -> int:
    """A count that rises whenever a move draws on chance. By default, any move may have."""
    return int(s.moves)


@optional_hook
def standing(s: State, seat: int) -> int:
    """A number that ranks the seats: the score, then the tie-breaks."""
    return int(s.scores[seat])


@inline
def _rekey(s: State, key: int) -> None:
    s.chance = derive(key, _CHANCE_STREAM)
    s.tag = derive(key, _TAG_STREAM) ^ derive(key, _VEIL_STREAM)  # one alone could be run backwards to `key`


@inline
def _deal_key(s: State) -> int:
    """A position may come from a game of this very deal, whose chance it must not use again.

    That game may have begun at an earlier position, which has another `first_move`.
    """
    key = derive(derive(derive(derive(0, s.split), s.seed), s.lane), s.episode)
    return derive(derive(key, _POSITION_STREAM), s.first_move) if s.from_position else key


@inline
def has_deal(s: State) -> bool:
    """False once a state has been concealed or given another future."""
    return bool(s.chance == derive(_deal_key(s), _CHANCE_STREAM))


@inline
def start(s: State, split: int, seed: int, lane: int, episode: int) -> None:
    """Deal a game into a copy of the template."""
    s.split, s.seed, s.lane, s.episode = split, seed, lane, episode
    _rekey(s, _deal_key(s))
    deal(s)


@inline
def start_at_position(s: State, split: int, seed: int, lane: int, episode: int) -> None:
    """Give a position that was just read the future of a deal."""
    s.split, s.seed, s.lane, s.episode = split, seed, lane, episode
    _rekey(s, _deal_key(s))
    shuffle_unseen(s)


@inline
def restart(states: Array, row: int, template: Array) -> None:
    """Start the next episode of a row's lane."""
    s = states[row]
    split, seed, lane, episode = s.split, s.seed, s.lane, s.episode + 1
    assign(s, template[0])
    start(s, split, seed, lane, episode)


@inline
def play(s: State, action: int) -> None:
    s.moves += 1
    apply(s, action)


@rule
def conceal(s: State) -> None:
    """Erase all that the players cannot know."""
    s.chance = s.split = s.seed = s.lane = s.episode = 0
    sort_unseen(s)


@inline
def determinize(s: State, key: int) -> None:
    """Give a concealed state one of its possible futures."""
    _rekey(s, key)
    shuffle_unseen(s)


@rule
def _leaders(s: State) -> int:
    if s.players == 1:
        return int(s.scores[0] >= s.target and s.forfeiter == NOBODY)
    leaders, best = 0, 0
    for seat in range(s.players):
        rank = standing(s, seat)
        if seat == s.forfeiter:
            continue
        if leaders == 0 or rank > best:
            leaders, best = 1 << seat, rank
        elif rank == best:
            leaders |= 1 << seat
    return leaders


@rule
def finish(s: State, status: int) -> None:
    s.status = status
    s.winners = _leaders(s) if status == TERMINATED else 0
    clear(s.legal)


@inline
def forfeit(s: State, score: int) -> None:
    """End the game against the seat to move."""
    s.forfeiter = s.seat
    s.scores[s.seat] = score
    finish(s, TERMINATED)


@inline
def seat_after(seat: int, places: int, players: int) -> int:
    return seat + places if seat + places < players else seat + places - players


@inline
def win_share(s: State, seat: int) -> float:
    return 1.0 / count(s.winners) if has(s.winners, seat) else 0.0


@inline
def win_reward(s: State, seat: int) -> float:
    if s.status != TERMINATED:
        return 0.0
    if s.players == 1:
        return 2.0 * win_share(s, seat) - 1.0
    return float((s.players * win_share(s, seat) - 1.0) / (s.players - 1))


@inline
def total_reward(s: State, seat: int) -> float:
    """All that `seat` has been paid so far. A step's reward is the change in this."""
    if s.pays_score:
        return float(s.scores[seat]) if s.moves > s.first_move or s.status != RUNNING else 0.0
    return win_reward(s, seat)


@inline
def total_rewards(s: State) -> tuple[float, float, float, float]:
    """`total_reward` of all `MAX_SEATS` seats. Those beyond the players mean nothing."""
    if s.status == RUNNING and not s.pays_score:
        return 0.0, 0.0, 0.0, 0.0
    return total_reward(s, 0), total_reward(s, 1), total_reward(s, 2), total_reward(s, 3)


@inline
def allow(s: State, first_action: int, choices: int) -> None:
    """Make the action `first_action + i` legal for each i in a narrow set."""
    word, shift = first_action >> 6, first_action & (WORD - 1)
    if word < len(s.legal):
        s.legal[word] |= choices << shift
    if shift > 0 and word + 1 < len(s.legal):
        s.legal[word + 1] |= shift_down(choices, WORD - shift)


@inline
def is_legal(s: State, action: int) -> bool:
    return 0 <= action < len(s.legal) * WORD and has(s.legal[action >> 6], action & (WORD - 1))


@inline
def count_legal(s: State) -> int:
    total = 0
    for word in range(len(s.legal)):
        total += count(s.legal[word])
    return total


@inline
def list_legal(s: State, actions: Array) -> int:
    """Write the legal actions in rising order, and return how many there are."""
    total = 0
    for word in range(len(s.legal)):
        for bit in members(s.legal[word]):
            actions[total] = word * WORD + bit
            total += 1
    return total


@inline
def random_action(s: State, bits: int) -> int:
    """A uniform choice among the legal actions of a running game."""
    rank = below(bits, count_legal(s))
    chosen = skipped = total = 0
    for word in range(len(s.legal) - 1):  # branch-free, since the word is unpredictable
        total += count(s.legal[word])
        passed = total <= rank
        chosen += passed
        skipped = total if passed else skipped
    return int(chosen * WORD + nth(s.legal[chosen], rank - skipped))


@inline
def write_mask(s: State, mask: Array) -> None:
    last = len(s.legal) - 1
    for word in range(last):
        spread(window(mask, word * WORD, WORD), s.legal[word])
    spread(window(mask, last * WORD, len(s.actions) - last * WORD), s.legal[last])


@inline
def move_key(s: State, seed: int) -> int:
    """The key of an agent's chance for this move: it depends on the seed, the deal and the move alone."""
    return derive(derive(s.tag, seed), s.moves)


@rule
def play_randomly(s: State, key: int) -> None:
    """Finish the game with uniformly random moves."""
    while s.status == RUNNING:
        play(s, random_action(s, derive(key, s.moves)))
