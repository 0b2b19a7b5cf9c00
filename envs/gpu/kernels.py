"""The GPU batch's kernels. Each is one thread's work, on the game in its row."""

from ..compiler.jit import inline
from ..compiler.memory import assign, clear
from ..engine import core
from ..engine.core import RUNNING, TERMINATED, TRUNCATED, Array, State
from ..engine.kernels import play_for_rewards

REFUSED, REFUSED_ACTION = range(2)  # the columns of `refusals`


@inline
def _show(s: State, row: int, observations: Array, masks: Array, seats: Array, changes_only: bool) -> None:
    if changes_only:
        core.observe_changes(s, observations[row])
    else:
        core.observe(s, s.seat, observations[row])
    core.write_mask(s, masks[row])
    seats[row] = s.seat


@inline
def _next_game(states: Array, row: int, template: Array, starts: Array) -> None:
    """`starts` is empty, or has the position at which each row's games begin."""
    if len(starts) == 0:
        core.restart(states, row, template)
    else:
        s = states[row]
        split, seed, lane, episode = s.split, s.seed, s.lane, s.episode + 1
        assign(s, starts[row])
        core.start_at_position(s, split, seed, lane, episode)


@inline
def step(
    row: int,
    states: Array,
    template: Array,
    starts: Array,
    actions: Array,
    autoreset: int,
    in_place: int,
    refusals: Array,
    observations: Array,
    masks: Array,
    seats: Array,
    rewards: Array,
    scores: Array,
    terminated: Array,
    truncated: Array,
    has_final: Array,
    finals: Array,
) -> None:
    """A row's first illegal action is noted in `refusals`. A game that ends is copied to `finals`."""
    s, action = states[row], actions[row]
    moves = s.status == RUNNING and core.is_legal(s, action)
    if moves:
        play_for_rewards(s, action, rewards[row])
    else:
        clear(rewards[row])
        if s.status == RUNNING and not refusals[row, REFUSED]:
            refusals[row, REFUSED], refusals[row, REFUSED_ACTION] = 1, action
    for seat in range(scores.shape[1]):
        scores[row, seat] = s.scores[seat]
    terminated[row], truncated[row] = moves and s.status == TERMINATED, moves and s.status == TRUNCATED
    has_final[row] = ended = moves and s.status != RUNNING
    if ended:
        assign(finals[row], s)
        if autoreset:
            _next_game(states, row, template, starts)
    _show(s, row, observations, masks, seats, in_place != 0 and moves and not ended)


@inline
def restart(
    row: int,
    states: Array,
    template: Array,
    starts: Array,
    times: Array,
    observations: Array,
    masks: Array,
    seats: Array,
) -> None:
    """Start a row's next game this many times, which may be 0, and show the game that it then has."""
    for _ in range(times[row]):
        _next_game(states, row, template, starts)
    _show(states[row], row, observations, masks, seats, False)


@inline
def random_action(row: int, states: Array, seed: int, actions: Array) -> None:
    s = states[row]
    actions[row] = core.random_action(s, core.move_key(s, seed)) if s.status == RUNNING else 0
