"""The compiled step of games in which one seat learns and an opponent plays the others."""

import numpy as np

from ..compiler.jit import inline, kernel
from ..compiler.memory import record
from ..engine import core
from ..engine.core import NOBODY, RUNNING, TERMINATED, TRUNCATED, Array, State

OPENING, LEARNER_MOVES, OPPONENT_MOVES = range(3)  # what a call's actions are; an opening has none
NEVER, SAME_STEP, NEXT_STEP = range(3)  # when a finished game gives way to the next
RANDOM_SEED = 0  # the default opponent plays as the agent "random" does with this seed

SETTINGS = record(
    ("forfeit_score", np.int16),
    ("seat", np.int8),  # the learner's, or NOBODY if it rotates
    ("restart", np.int8),
    ("random_opponent", np.bool_),  # if not, Python is asked for the other seats' moves
)
# The learner's account in one game.
ACCOUNT = record(
    ("reward", np.float32),  # this and the next two are for the last step
    ("terminated", np.bool_),
    ("truncated", np.bool_),
    ("seat", np.int8),
    ("waiting", np.bool_),  # for a move of the opponent
    ("paid", np.float32),
    ("steps", np.int32),
    ("final_seat", np.int8),  # these three are for the game that ended last
    ("final_paid", np.float32),
    ("final_steps", np.int32),
)


@inline
def _take_seat(s: State, account: State, settings: State) -> None:
    rotating = (s.seed % s.players + s.lane + s.episode) % s.players
    usual = s.seat if s.from_position else rotating
    account.seat = usual if settings.seat == NOBODY else settings.seat
    account.paid = account.steps = 0


@inline
def _pay(s: State, account: State) -> None:
    """What an opponent's opening moves earn the learner is paid with its first step."""
    if account.steps > 0:
        total = core.total_reward(s, account.seat)
        account.reward += total - account.paid
        account.paid = total


@inline
def _close(s: State, account: State) -> None:
    account.terminated, account.truncated = s.status == TERMINATED, s.status == TRUNCATED
    account.final_seat, account.final_paid, account.final_steps = account.seat, account.paid, account.steps


@inline
def _reply_randomly(s: State, account: State, settings: State) -> None:
    while settings.random_opponent and s.status == RUNNING and s.seat != account.seat:
        core.play(s, core.random_action(s, core.move_key(s, RANDOM_SEED)))


@kernel
def advance_rows(
    start: int,
    stop: int,
    stage: int,
    rows: Array,
    actions: Array,
    states: Array,
    accounts: Array,
    all_settings: Array,
    max_steps: int,
    template: Array,
    finals: Array,
    observations: Array,
    masks: Array,
) -> None:
    """Play an action in each of `rows`, and go on until the learner or Python's opponent must move.

    An illegal action forfeits. Every seat moves before a game can end, so an opening never ends one,
    unless it began at a position. `LearnerGames.open` looks for that.
    """
    settings = all_settings[0]
    for place in range(start, stop):
        core.warm(states[rows[min(place + 1, stop - 1)]], 0, template[0].players)
        i = rows[place]
        s, account = states[i], accounts[i]
        if stage != OPPONENT_MOVES:
            account.reward, account.terminated, account.truncated = 0, False, False
        if stage == OPENING:
            _take_seat(s, account, settings)
            restart = False
        elif s.status != RUNNING:
            restart = settings.restart == NEXT_STEP
        else:
            account.steps += stage == LEARNER_MOVES
            if core.is_legal(s, actions[place]):
                core.play(s, actions[place])
            else:
                core.forfeit(s, settings.forfeit_score)
            _reply_randomly(s, account, settings)
            if account.steps >= max_steps and s.status == RUNNING and s.seat == account.seat:
                core.finish(s, TRUNCATED)
            _pay(s, account)
            if s.status != RUNNING:
                _close(s, account)
                finals[i] = s
            restart = s.status != RUNNING and settings.restart == SAME_STEP
        if restart:
            core.restart(states, i, template)
            _take_seat(s, account, settings)
        _reply_randomly(s, account, settings)
        account.waiting = s.status == RUNNING and s.seat != account.seat
        if not account.waiting:
            core.observe(s, account.seat, observations[i])
            core.write_mask(s, masks[i])
