"""Play very many random moves, and check every state on the way."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from . import core
from .base import Game
from .checks import whole_number
from .compiler.jit import kernel, rule
from .core import RUNNING, Array, State
from .deals import deal_of
from .invariants import check_state, load_invariants
from .states import States
from .threads import run_rows

MAX_MOVES = 10**12
THOROUGH_EVERY = 16  # moves; a game's last position is always checked thoroughly
_LANES = 64  # fixed, so that the same games are played with any number of threads
_MOVES_A_CALL = 4096  # for each lane, so that Ctrl-C is heard


class SoakError(ValueError):
    """The engine broke a bound or an invariant."""


class Progress(NamedTuple):
    moves: int
    games: int  # finished


@kernel
def _read_at(values: Array, index: int) -> int:
    return int(values[index])


def bounds_are_checked() -> bool:
    """Whether compiled code really raises on an index past the end. The probe stays inside its memory."""
    try:
        _read_at(np.zeros(2, np.int64)[:1], 1)
    except IndexError:
        return True
    return False


@rule
def _check_sight(s: State, observation: Array, mask: Array, low: Array, high: Array) -> None:
    for place in range(len(observation)):
        assert low[place] <= observation[place] <= high[place], "observations stay within their bounds"
    allowed = 0
    for action in range(len(mask)):
        assert mask[action] == core.is_legal(s, action), "the mask shows the legal actions"
        allowed += mask[action]
    assert allowed == core.count_legal(s), "every legal action exists"


@kernel
def _soak_rows(
    start: int,
    stop: int,
    states: Array,
    template: Array,
    shares: Array,
    playing: Array,
    samples: Array,
    observations: Array,
    masks: Array,
    low: Array,
    high: Array,
) -> None:
    for i in range(start, stop):
        s = states[i]
        playing[i] = True
        for _ in range(shares[i]):
            core.play(s, core.random_action(s, core.move_key(s, 0)))
            thorough = s.status != RUNNING or (s.moves + s.episode) % THOROUGH_EVERY == 0
            check_state(s, template[0], thorough)
            core.observe(s, (s.seat + s.episode) % s.players, observations[i])
            core.write_mask(s, masks[i])
            if thorough:
                _check_sight(s, observations[i], masks[i], low, high)
                samples[i] = s  # what a search would be given
                core.conceal(samples[i])
                core.imagine(samples[i], core.move_key(s, 1))
                check_state(samples[i], template[0], False)
            if s.status != RUNNING:
                split, seed, episode = s.split, s.seed, s.episode + 1
                states[i] = template[0]
                core.start(s, split, seed, i, episode)
                check_state(s, template[0], True)
        playing[i] = False


def soak(game: Game, moves: int, seed: int = 0, threads: int | None = None) -> Iterator[Progress]:
    """Play `moves` uniformly random moves, telling now and then how far it has come."""
    moves = whole_number("moves", moves, 1, MAX_MOVES)
    if not bounds_are_checked():
        raise SoakError("bounds checks are off: set NUMBA_BOUNDSCHECK=1 before Python starts")
    load_invariants(game)
    states = States.lanes(game, _LANES, seed, threads=threads)
    records, playing = states._records, np.zeros(_LANES, bool)
    scratch = states.copy()._records, states.observations, states.masks, game.layout.low, game.layout.high
    played = 0
    while played < moves:
        portion = min(moves - played, _LANES * _MOVES_A_CALL)
        shares = (portion + np.arange(_LANES)) // _LANES
        try:
            run_rows(_soak_rows, _LANES, states.threads, 1, records, game.template, shares, playing, *scratch)
        except (AssertionError, IndexError) as error:
            state = records[playing.argmax()]
            cause = f"it does not hold that {error}" if isinstance(error, AssertionError) else error
            raise SoakError(f"{game.name}, {deal_of(state)}, move {state['moves']}: {cause}") from None
        played += portion
        yield Progress(played, int(records["episode"].sum()))
