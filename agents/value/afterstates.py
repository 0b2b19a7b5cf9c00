"""Judge each legal move by the value of its afterstate: the position just after it, before any draw."""

from typing import Any, NamedTuple

import numpy as np

from ...envs.compiler.jit import Hook, inline, optional_hook, rule
from ...envs.compiler.memory import clear
from ...envs.engine.chance import derive, uniform
from ...envs.engine.core import Array, State
from ...envs.engine.game import Game
from .network import Activations, activations_for, aligned_zeros, forecast, forget, forward


class Evaluator(NamedTuple):
    """One thread's network and room."""

    network: Array  # (1,)
    activations: Array  # (1,)
    scratch: Array  # (1,): a state
    actions: Array  # the moves that were weighed
    values: Array  # and the value of each
    building_bonus: float  # points for each unit of `Activations.built`; 0 outside training


def new_evaluator(
    game: Game, network: Array, building_bonus: float = 0.0, inputs: int | None = None
) -> Evaluator:
    """`inputs` is how many features the network reads, if it was widened from an earlier design."""
    activations = aligned_zeros(activations_for(network.dtype))
    activations["inputs"] = inputs or activations["features"].size
    actions, values = np.empty(game.num_actions, np.int64), np.empty(game.num_actions)
    return Evaluator(network, activations, game.template.copy(), actions, values, building_bonus)


@optional_hook
def describe_position(s: State, activations: Activations) -> None:
    """Write the features that all of a position's afterstates share, if `describe` leaves them out."""


@Hook
def describe(s: State, action: int, scratch: State, activations: Activations) -> None:
    """Fill in the activations for the position after `action`, leaving out whatever that move would draw.

    Where a small choice follows at once, take its way number `activations.follow_up`,
    and say how many there are.
    """


@optional_hook
def is_last_turn(s: State) -> bool:
    """Whether the game is sure to end with this turn, and nobody else has a part in it."""
    return False


@Hook
def list_candidates(s: State, actions: Array) -> int:
    """Write the legal actions, less any that another is sure to match, and return how many."""
    raise NotImplementedError


@Hook
def utility(s: State, seat: int) -> float:
    """What the network forecasts, in points: mostly a finished game's lead, and some more for winning."""
    raise NotImplementedError


@inline
def lead(scores: Any, players: int, seat: int) -> float:
    """A seat's points, less the mean of its rivals'."""
    total = 0
    for other in range(players):
        total += scores[other]
    return float(scores[seat] - (total - scores[seat]) / max(players - 1, 1))


@rule
def _evaluate_way(evaluator: Evaluator, s: State, action: int, follow_up: int) -> float:
    activations = evaluator.activations[0]
    activations.follow_up = follow_up
    describe(s, action, evaluator.scratch[0], activations)
    activations.leads[0] += evaluator.building_bonus * activations.built
    if activations.exact:
        clear(activations.outputs)
    else:
        forward(evaluator.network[0], activations)
    return forecast(activations, 0)


@inline
def _best_way(evaluator: Evaluator, s: State, action: int) -> tuple[int, float]:
    """The best way to follow `action` up, and the mover's value after it."""
    best, top = 0, _evaluate_way(evaluator, s, action, 0)
    for way in range(1, evaluator.activations[0].follow_ups):
        value = _evaluate_way(evaluator, s, action, way)
        best, top = (way, value) if value > top else (best, top)
    return best, top


@rule
def evaluate(evaluator: Evaluator, s: State, action: int) -> float:
    """The mover's value after `action`. The activations then hold that afterstate, and every seat's value."""
    describe_position(s, evaluator.activations[0])
    way, value = _best_way(evaluator, s, action)
    return value if way == evaluator.activations[0].follow_up else _evaluate_way(evaluator, s, action, way)


@rule
def weigh_again(evaluator: Evaluator, s: State, candidates: int) -> int:
    """`weigh`, for a later position of the same game. It is quicker, as it starts from the last sums."""
    describe_position(s, evaluator.activations[0])
    best = 0
    for place in range(candidates):
        evaluator.values[place] = _best_way(evaluator, s, evaluator.actions[place])[1]
        best = place if evaluator.values[place] > evaluator.values[best] else best
    return best


@inline
def weigh(evaluator: Evaluator, s: State, candidates: int) -> int:
    """Value the first `candidates` of `evaluator.actions`, and return the place of the best."""
    forget(evaluator.activations[0])
    return weigh_again(evaluator, s, candidates)


@rule
def softmax_choice(evaluator: Evaluator, candidates: int, temperature: float, key: int) -> int:
    """Pick a weighed place with a chance that falls by a factor e for each `temperature` points lost."""
    chosen, top = 0, -np.inf
    for place in range(candidates):
        gumbel = -np.log(-np.log(uniform(derive(key, place)) + 1e-300))
        if evaluator.values[place] + temperature * gumbel > top:
            chosen, top = place, evaluator.values[place] + temperature * gumbel
    return chosen
