"""Time and memory from one game to a quarter of a million."""

import tracemalloc
from collections.abc import Callable, Iterator

import numpy as np

from ... import envs
from ...envs.util.checks import machine_memory
from .ours import MODES, STEPS, Table, game_length, random_steps
from .timing import Effort, Figure, Workload, interleave, timed

SIZES = tuple(8**power for power in range(7))
_SAMPLE = 512
_ROUNDS = 3
_USUAL_MEMORY = 8 * 2**30  # where the system does not say


def _staggered(game: envs.Game, threads: int) -> envs.States:
    """Positions spread evenly over a game's length. Whole games would take minutes in the largest batch."""
    states, length = envs.States.lanes(game, _SAMPLE, seed=0, threads=threads), game_length(game)
    stages = np.arange(_SAMPLE) % length if length < _SAMPLE else np.arange(_SAMPLE) * length // _SAMPLE
    for move in range(length):
        rows = np.flatnonzero(stages > move)
        states.step(states.random_actions()[rows], rows)
        states.restart(states.done)
    return states


def _batch_of(sample: envs.States, games: int, mode: str = "") -> envs.Batch:
    states = sample[np.random.default_rng(0).integers(len(sample), size=games)]
    states._records["lane"] = np.arange(games)
    states.redraw(seed=0)  # so that no two rows play alike
    return envs.Batch(states, autoreset=True, recorder=None, **MODES[mode])


def at_every_stage(table: Table, threads: int, mode: str) -> Callable[[int], Workload]:
    """Make, for any number of games, a workload whose lap is one step."""
    sample = _staggered(table.game(), threads)

    def workload(games: int) -> Workload:
        batch, details = _batch_of(sample, games, mode), {"batch": games, "threads": threads}
        return Workload(table.title + mode, STEPS, timed(lambda: random_steps(batch, 1)), details)

    return workload


def _weighed(sample: envs.States, games: int) -> tuple[envs.Batch, int]:
    """A batch, and the bytes that it holds."""
    tracemalloc.start()
    try:
        batch = _batch_of(sample, games)
        return batch, tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


def _measure(table: Table, sample: envs.States, games: int, effort: Effort) -> Figure:
    batch, size = _weighed(sample, games)
    details = {"batch": games, "threads": sample.threads, "bytes_a_game": round(size / games)}
    workload = Workload(table.title, STEPS, timed(lambda: random_steps(batch, 1)), details)
    return interleave([workload], effort._replace(rounds=min(effort.rounds, _ROUNDS)))[0]


def by_batch_size(table: Table, threads: int, effort: Effort) -> Iterator[Figure]:
    """A figure for each size that fits in half the machine's memory."""
    sample, bytes_a_game = _staggered(table.game(), threads), 0
    _batch_of(sample, 1)  # what compiling allocates must not be weighed
    for games in SIZES:
        if games <= effort.most_games and games * bytes_a_game <= (machine_memory() or _USUAL_MEMORY) // 2:
            figure = _measure(table, sample, games, effort)
            bytes_a_game = figure.details["bytes_a_game"]
            yield figure
