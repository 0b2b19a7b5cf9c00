"""Generalised advantage estimation, where seats take turns and one may move several times running."""

import dataclasses

import numpy as np

from ...agents.policy.payoff import Payoff
from ...envs.compiler.jit import inline, kernel
from ...envs.engine.core import Array, seat_after
from ...envs.util.checks import real_number
from .collector import Moves


@inline
def look_back_one_move(
    step: int,
    game: int,
    seats: Array,
    values: Array,
    rewards: Array,
    done: Array,
    learned: Array,
    gamma: float,
    gae_lambda: float,
    to_come: Array,
    returns: Array,
) -> None:
    """`to_come` starts as each seat's value after the last step, and holds its λ-return from each step on."""
    mover, players = seats[step, game], rewards.shape[2]
    for place in range(players):
        seat = seat_after(mover, place, players)
        total = rewards[step, game, seat] + (0 if done[step, game] else to_come[game, seat])
        returns[step, game, place] = to_come[game, seat] = total
    # Only a seat's own move discounts its return, and mixes its value in.
    trust = (1 - gae_lambda) * learned[step, game]
    to_come[game, mover] = gamma * (trust * values[step, game, 0] + (1 - trust) * to_come[game, mover])


@kernel
def _look_back(
    seats: Array,
    values: Array,
    rewards: Array,
    done: Array,
    learned: Array,
    gamma: float,
    gae_lambda: float,
    to_come: Array,
    returns: Array,
) -> None:
    steps, games = seats.shape
    for step in range(steps - 1, -1, -1):
        for game in range(games):
            look_back_one_move(
                step, game, seats, values, rewards, done, learned, gamma, gae_lambda, to_come, returns
            )


def _checked(rollout: Moves, name: str, shape: tuple[int, ...], dtype: type) -> Array:
    array: Array = np.require(getattr(rollout, name), dtype, ["C", "A", "W"])
    if array.shape != shape:
        raise ValueError(f"the rollout's {name} must have shape {shape}, not {array.shape}")
    if name.endswith("seats") and not np.all((array >= 0) & (array < rollout.values.shape[-1])):
        raise ValueError(f"the rollout's {name} must be from 0 to {rollout.values.shape[-1] - 1}")
    return array


def advantages(rollout: Moves, gamma: float = 1.0, gae_lambda: float = 0.9) -> tuple[Array, Array]:
    """Compute generalised advantage estimates (GAE) for a game in which seats take turns.

    A seat's trace runs from each of its moves to its next move, and includes every reward that it receives in
    between. A truncated game counts as ended, since its players can see how many rounds are left.

    Args:
        rollout: A rollout from `Collector.collect`.
        gamma: The discount, from 0 to 1. It applies once for each of a seat's own moves.
        gae_lambda: GAE's λ, from 0 to 1. Lower values rely more on `rollout.values`.

    Returns:
        A pair of float32 arrays, `(advantages, returns)`, in units of the reward. `advantages` has shape
        `(steps, games)`, and holds each move's advantage to the seat that made it. It is not normalised.
        `returns` has shape `(steps, games, players)`, and holds the targets for `rollout.values`.

    Raises:
        ValueError: `gamma` or `gae_lambda` is out of range, or the rollout's arrays do not agree in shape.
    """
    gamma, gae_lambda = real_number("gamma", gamma, 0, 1), real_number("gae_lambda", gae_lambda, 0, 1)
    shape = steps, games, players = np.shape(rollout.values)
    values, rewards = (_checked(rollout, name, shape, np.float32) for name in ("values", "rewards"))
    done, learned = (_checked(rollout, name, (steps, games), bool) for name in ("done", "learned"))
    seats = _checked(rollout, "seats", (steps, games), np.int64)
    places = (np.arange(players) - _checked(rollout, "last_seats", (games,), np.int64)[:, None]) % players
    to_come = np.take_along_axis(
        _checked(rollout, "last_values", (games, players), np.float32), places, axis=1
    )
    to_come[places == 0] *= gamma
    returns = np.empty(shape, np.float32)
    _look_back(seats, values, rewards, done, learned, gamma, gae_lambda, to_come, returns)
    return returns[..., 0] - values[..., 0], returns


def paid_advantages(moves: Moves, payoff: Payoff, gamma: float, gae_lambda: float) -> tuple[Array, Array]:
    """`advantages` for what `payoff` pays, in place of the game's own rewards."""
    paid = dataclasses.replace(moves, rewards=payoff.paid(moves.rewards, moves.points))
    return advantages(paid, gamma, gae_lambda)
