"""The learner's opponent in a batch on a GPU. `greedy` and `random` play there, and any other on the CPU."""

import warnings
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor

from ...agents.base import RandomAgent
from ...agents.parts import HEURISTICS
from ...agents.search.greedy import Greedy, best_action
from ...envs.compiler.jit import inline
from ...envs.compiler.memory import assign
from ...envs.engine import core
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.engine.view import Actor, View
from ...envs.gpu.batch import GpuBatch, trial_states
from ...envs.gpu.device import Gpu, demand_same
from ...envs.util.checks import integer_array

# From a flag for each of a batch's first games, to an action for each. Only the flagged ones' count.
Opponent: TypeAlias = Callable[[Tensor], Tensor]


@inline
def _greedy(
    row: int,
    states: Array,
    to_move: Array,
    seed: int,
    spare: Array,
    legal: Array,
    values: Array,
    actions: Array,
) -> None:
    if to_move[row]:
        concealed = spare[row, 0]
        assign(concealed, states[row])
        core.conceal(concealed)
        actions[row] = best_action(concealed, spare[row, 1], seed, legal[row], values[row])


def _greedy_opponent(batch: GpuBatch, games: int, seed: int) -> Opponent:
    gpu, game = batch._gpu, batch.game
    HEURISTICS.of(game)
    gpu.verify(_play_greedy_beside_the_cpu, game)
    spare, legal = gpu.empty_records(game.template.dtype, games, 2), gpu.zeros(games, game.num_actions)
    values = gpu.zeros(games, game.num_actions, dtype=torch.float32)

    def act(to_move: Tensor) -> Tensor:
        actions = gpu.zeros(games)
        gpu.launch(_greedy, games, batch._states, to_move, seed, spare, legal, values, actions)
        return actions

    return act


def _play_greedy_beside_the_cpu(gpu: Gpu, game: Game) -> None:
    states = trial_states(game)
    act = _greedy_opponent(GpuBatch(gpu, states, autoreset=True, copy=False), len(states), seed=1)
    found = act(gpu.upload(np.ones(len(states), bool)))
    demand_same("moves for greedy", found, Greedy(seed=1, threads=1).act(View(states)))


def opponent_in(batch: GpuBatch, games: int, agent: Actor) -> Opponent:
    """`agent` as the opponent in the first `games` of a batch."""
    if type(agent) is Greedy:
        return _greedy_opponent(batch, games, agent.seed)
    if type(agent) is RandomAgent:
        seed = agent.seed
        return lambda _: batch.random_actions(seed)[:games]
    warnings.warn(
        "snapshots, and baselines other than greedy and random, play on the CPU, which slows a GPU's run",
        stacklevel=1,
    )

    def act(to_move: Tensor) -> Tensor:
        actions = np.zeros(games, np.int64)
        if len(rows := np.flatnonzero(to_move.numpy(force=True))):
            actions[rows] = integer_array("the opponent's actions", agent.act(batch.view(rows)), len(rows))
        return batch._gpu.upload(actions)

    return act
