"""Play very many random moves in the batch engine, and check every state on the way."""

import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..compiler.jit import kernel
from ..compiler.memory import record
from ..engine.batch import Batch, StepResult
from ..engine.core import Array
from ..engine.game import Game
from ..engine.states import States
from ..factories import batch
from ..gpu.driver import MismatchError
from ..util.checks import games_on_gpu, whole_number
from .invariants import check_invariants

MAX_MOVES = 10**12
THOROUGH_EVERY = 16  # steps; a game's last position is always checked thoroughly
LANES = 256  # few enough for their states to stay in the processor's cache


class SoakError(ValueError):
    """The engine broke a bound or an invariant, or a GPU's games differ from the CPU's."""


class Progress(NamedTuple):
    moves: int
    games: int  # finished


@kernel
def _read_field(records: Array, index: int) -> int:
    return int(records[0].values[index])


def bounds_are_checked() -> bool:
    """Whether compiled code really raises past the end of a field. Otherwise the probe reads the next one."""
    try:
        _read_field(np.zeros(1, record(("values", np.int8, (1,)), ("next", np.int8))), 1)
    except IndexError:
        return True
    return False


def _check_observations(game: Game, observations: Array) -> None:
    if (observations.min(axis=0) < game.layout.low).any() or (
        observations.max(axis=0) > game.layout.high
    ).any():
        raise AssertionError("it does not hold that observations stay within their bounds")


def _check_thoroughly(states: States, seat: int) -> None:
    check_invariants(states)
    _check_observations(states.game, states.observe(seat))


def _stepper(games: Batch, seed: int, device: str) -> Callable[[], StepResult]:
    """A random move in each game. A GPU plays the same games beside them, and must give the same bits."""
    if not games_on_gpu(device):
        return lambda: games.step(games.random_actions())
    twin = batch(games.game, len(games), seed=seed, copy=False, threads=1, device=device)
    from ..gpu.batch import step_both

    return functools.partial(step_both, twin, games)


def _check_step(games: Batch, result: StepResult, number: int) -> int:
    """Return how many games ended."""
    turn, rest = divmod(number, THOROUGH_EVERY)
    if rest:
        check_invariants(games._states, thorough=False)
    else:
        _check_thoroughly(games._states, turn % games.game.players)
        _check_observations(games.game, games.observations)
        check_invariants(games.view().sample(number), thorough=False)  # what a search is given
    if len(finals := result.final_states):
        _check_thoroughly(finals, number % games.game.players)
    return len(finals)


def soak(game: Game, moves: int, seed: int = 0, device: str = "cpu") -> Iterator[Progress]:
    """Play `moves` uniformly random moves, rounded up to whole steps. Tell how far it has come after each."""
    moves = whole_number("moves", moves, 1, MAX_MOVES)
    if not bounds_are_checked():
        raise SoakError("bounds checks are off: set NUMBA_BOUNDSCHECK=1 before Python starts")
    games, finished = batch(game, LANES, seed=seed, copy=False, threads=1), 0
    step = _stepper(games, seed, device)
    for number in range(1, -(-moves // LANES) + 1):
        try:
            finished += _check_step(games, step(), number)
        except (AssertionError, IndexError, MismatchError) as error:
            raise SoakError(f"{game.name}, seed {seed}, step {number} of {LANES} games: {error}") from None
        yield Progress(number * LANES, finished)
