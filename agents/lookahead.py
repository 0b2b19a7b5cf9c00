"""Judge each legal move by the value of the position just after it. Each game has a `features` module."""

from typing import Any, NamedTuple

import numpy as np

from ..envs.base import Game
from ..envs.chance import derive, uniform
from ..envs.compiler.jit import Hook, inline, rule
from ..envs.core import Array, State
from .network import PROBE, Probe, aligned_zeros, forecast, forget, forward


class Sight(NamedTuple):
    """One thread's network and room."""

    network: Array  # (1,)
    probe: Array  # (1,)
    scratch: Array  # (1,): a state
    actions: Array  # the moves that were weighed
    values: Array  # and the value of each
    building_bonus: float  # points for each unit of `Probe.built`; 0 outside training


def new_sight(game: Game, network: Array, building_bonus: float = 0.0) -> Sight:
    actions, values = np.empty(game.num_actions, np.int64), np.empty(game.num_actions)
    return Sight(network, aligned_zeros(PROBE), game.template.copy(), actions, values, building_bonus)


@Hook
def describe(s: State, action: int, scratch: State, probe: Probe) -> None:
    """Fill in the probe for the position after `action`, leaving out whatever that move would draw."""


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
def look(sight: Sight, s: State, action: int) -> float:
    """The mover's value after `action`. The probe then holds every seat's."""
    probe = sight.probe[0]
    describe(s, action, sight.scratch[0], probe)
    probe.leads[0] += sight.building_bonus * probe.built
    forward(sight.network[0], probe)
    return forecast(probe, 0)


@rule
def weigh(sight: Sight, s: State, candidates: int) -> int:
    """Value the first `candidates` of `sight.actions`, and return the place of the best."""
    forget(sight.probe[0])
    best = 0
    for place in range(candidates):
        sight.values[place] = look(sight, s, sight.actions[place])
        best = place if sight.values[place] > sight.values[best] else best
    return best


@rule
def blur(sight: Sight, candidates: int, temperature: float, key: int) -> int:
    """Pick a weighed place with a chance that falls by a factor e for each `temperature` points lost."""
    chosen, top = 0, -np.inf
    for place in range(candidates):
        gumbel = -np.log(-np.log(uniform(derive(key, place)) + 1e-300))
        if sight.values[place] + temperature * gumbel > top:
            chosen, top = place, sight.values[place] + temperature * gumbel
    return chosen
