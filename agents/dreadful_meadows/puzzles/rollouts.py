"""Value every legal move by many rollouts of the value network, all moves on the same futures."""

import numpy as np

from ....envs.compiler.interrupts import heed_interrupts
from ....envs.compiler.jit import kernel
from ....envs.engine.chance import derive
from ....envs.engine.core import Array
from ...value.rollouts import Player, try_move

_ROLLOUTS_A_LOOK = 64  # between two looks for Ctrl-C


@kernel
def _roll_out(
    player: Player, state: Array, actions: Array, turns: int, seed: int, first: int, results: Array
) -> None:
    for future in range(len(results)):
        key = derive(seed, first + future)
        for place in range(len(actions)):
            heed_interrupts(future * len(actions) + place, _ROLLOUTS_A_LOOK)
            results[future, place] = try_move(player, state[0], actions[place], turns, key)


def rollout_scores(
    player: Player, state: Array, actions: Array, turns: int, seed: int, futures: range
) -> Array:
    """(futures, actions): the final score, or the network's forecast of it after so many turns.

    `state` is an array of one concealed game. A future is fixed by the seed and its number.
    """
    results = np.empty((len(futures), len(actions)))
    _roll_out(player, state, actions, turns, seed, futures.start, results)
    return results
