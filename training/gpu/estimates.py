"""Drawing actions and estimating advantages on a GPU, by the same compiled steps as on a CPU."""

import dataclasses
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...agents.policy import inputs
from ...agents.policy.payoff import Payoff
from ...envs.compiler.jit import inline
from ...envs.engine.chance import derive
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.gpu.batch import TRIAL_GAMES, trial_states
from ...envs.gpu.device import Gpu, demand_same
from ..neural.torch_learner import log_softmax
from ..selfplay import collector, estimates
from ..selfplay.collector import NOT_FINITE, Collector, Moves, draw
from ..selfplay.estimates import look_back_one_move
from .learner import legal_list

_TOLERANCE = 1e-4  # where torch does part of the sums, and may round them otherwise than numpy
_TRIAL_STEPS = 16


@inline
def _draw(game: int, starts: Array, probabilities: Array, seed: int, chosen: Array) -> None:
    chosen[game] = draw(game, starts, probabilities, 1.0, derive(seed, 0))


def _drawn(gpu: Gpu, legal: Any, log_probs: Tensor, seed: int) -> Tensor:
    chosen = gpu.zeros(len(legal.starts) - 1)
    gpu.launch(_draw, len(chosen), legal.starts, log_probs.exp(), seed, chosen)
    return chosen


def sample_actions(gpu: Gpu, legal: Any, logits: Tensor, seed: int) -> tuple[Tensor, Tensor]:
    """A logit that is not finite gives log-probabilities of NaN, which `paid_advantages` reports."""
    log_probs = log_softmax(logits, legal)
    chosen = _drawn(gpu, legal, log_probs, seed)
    return chosen, torch.where(logits.isfinite().all(), log_probs[chosen], torch.nan)


@inline
def _look_back(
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
    for step in range(len(seats) - 1, -1, -1):
        look_back_one_move(
            step, game, seats, values, rewards, done, learned, gamma, gae_lambda, to_come, returns
        )


def paid_advantages(
    gpu: Gpu, moves: Any, payoff: Payoff, gamma: float, gae_lambda: float
) -> tuple[Tensor, Tensor]:
    """This ends a rollout, so it waits for the GPU and reports what went wrong on the way."""
    if not all(each.isfinite().all() for each in (moves.log_probs, moves.values, moves.last_values)):
        raise ValueError(NOT_FINITE)
    games, players = moves.last_values.shape
    rewards = payoff.scale * moves.rewards + moves.points.float() @ gpu.upload(payoff.point_rewards(players))
    places = (torch.arange(players, device=gpu.device) - moves.last_seats[:, None]) % players
    to_come = moves.last_values.gather(1, places)
    to_come, returns = torch.where(places == 0, gamma * to_come, to_come), torch.empty_like(moves.values)
    played = moves.seats, moves.values, rewards, moves.done, moves.learned
    gpu.launch(_look_back, games, *played, float(gamma), float(gae_lambda), to_come, returns)
    gpu.wait()
    return returns[..., 0] - moves.values[..., 0], returns


def upload_moves(gpu: Gpu, moves: Moves) -> Moves:
    tensors: dict[str, Any] = {
        field.name: gpu.upload(getattr(moves, field.name)) for field in dataclasses.fields(Moves)
    }
    return Moves(**tensors)


def estimate_beside_the_cpu(gpu: Gpu, game: Game) -> None:
    """The check of this module's two kernels, for `Gpu.verify`."""
    rng, masks = np.random.default_rng(0), trial_states(game).masks
    logits = rng.standard_normal(np.count_nonzero(masks), np.float32)
    legal = legal_list(gpu.upload(masks))
    chosen = _drawn(gpu, legal, log_softmax(gpu.upload(logits), legal), seed=1)
    demand_same("sampled actions", chosen, collector.sample_actions(inputs.legal_list(masks), logits, 1)[0])

    def policy(_: Array, masks: Array) -> tuple[Array, Array]:
        return np.zeros(masks.shape), rng.standard_normal((len(masks), game.players))

    moves = Collector(game, TRIAL_GAMES, seed=0, threads=1).collect(policy, _TRIAL_STEPS)
    terms = Payoff.shaped(game, 0.125), 0.99, 0.9
    returns = paid_advantages(gpu, upload_moves(gpu, moves), *terms)[1]
    demand_same("returns", returns, estimates.paid_advantages(moves, *terms)[1], _TOLERANCE)
