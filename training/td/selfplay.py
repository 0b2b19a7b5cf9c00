"""Play games with the value network in every seat, and work out what each position should be worth."""

from typing import NamedTuple

import numpy as np

from ...agents.value import afterstates
from ...agents.value.afterstates import Evaluator
from ...agents.value.network import INPUTS, OUTPUTS, POINTS_AN_OUTPUT, forecast
from ...envs.compiler.jit import inline, kernel, rule
from ...envs.compiler.memory import copy, record
from ...envs.engine import core
from ...envs.engine.chance import derive
from ...envs.engine.core import RUNNING, Array, State

LONGEST_GAME = 2048  # samples; a game that stalls is judged as it stands

SAMPLE = record(
    ("features", np.int8, (INPUTS,)),
    ("leads", np.float32, (OUTPUTS,)),
    ("forecasts", np.float32, (OUTPUTS,)),
    ("targets", np.float32, (OUTPUTS,)),
    ("regret", np.float32),  # the value that exploring gave up on the way here
    ("built", np.float32),
    ("context", np.int8),
    ("seat", np.int8),
)
# What one lane has done: `episodes` in all, and the rest in the last call.
TALLY = record(*((name, np.int64) for name in ("episodes", "games", "samples", "moves", "points")))


class Exploration(NamedTuple):
    temperature: float
    trace: float


@inline
def _keep(sample: State, activations: State, seat: int, regret: float) -> None:
    copy(sample.features, activations.features)
    copy(sample.leads, activations.leads)
    for place in range(OUTPUTS):
        sample.forecasts[place] = forecast(activations, place)
    sample.context, sample.built, sample.seat, sample.regret = (
        activations.context,
        activations.built,
        seat,
        regret,
    )


@rule
def _play_game(s: State, evaluator: Evaluator, temperature: float, samples: Array) -> int:
    """Keep the position after each move that needs no follow-up, and return how many there are."""
    kept, regret, activations = 0, 0.0, evaluator.activations[0]
    while s.status == RUNNING and kept < len(samples):
        candidates = afterstates.list_candidates(s, evaluator.actions)
        best = afterstates.weigh(evaluator, s, candidates)
        chosen = afterstates.softmax_choice(evaluator, candidates, temperature, derive(s.tag, s.moves))
        regret += evaluator.values[best] - evaluator.values[chosen]
        if chosen != candidates - 1:  # the activations holds the last one weighed
            afterstates.evaluate(evaluator, s, evaluator.actions[chosen])
        if activations.settled:
            _keep(samples[kept], activations, s.seat, regret)
            kept, regret = kept + 1, 0.0
        core.play(s, evaluator.actions[chosen])
    return kept


@rule
def _set_targets(s: State, seat: int, place: int, samples: Array, trace: float, bonus: float) -> None:
    """TD(lambda) along one seat's own positions, for its forecast of the seat `place` after it.

    Regret is added back, so that the targets are those of the best moves, not of the exploring ones.
    """
    outcome, last = afterstates.utility(s, core.seat_after(seat, place, s.players)), True
    for i in range(len(samples) - 1, -1, -1):
        sample = samples[i]
        if sample.seat != seat:
            continue
        if last and place == 0:
            outcome += bonus * sample.built
        last = False
        sample.targets[place] = (outcome - sample.leads[place]) / POINTS_AN_OUTPUT
        outcome = trace * outcome + (1 - trace) * sample.forecasts[place] + sample.regret * (place == 0)


@kernel
def play_lane(
    template: Array,
    game: Array,
    deal: tuple[int, int, int],
    evaluator: Evaluator,
    exploration: Exploration,
    samples: Array,
    tallies: Array,
) -> None:
    """Play a lane's next episodes until `samples` has no room for another. `deal` lacks the episode."""
    tally, s = tallies[0], game[0]
    tally.games = tally.samples = tally.moves = tally.points = 0
    while tally.samples + LONGEST_GAME <= len(samples):
        game[0] = template[0]
        core.start(s, deal[0], deal[1], deal[2], tally.episodes)
        room = samples[tally.samples : tally.samples + LONGEST_GAME]
        kept = _play_game(s, evaluator, exploration.temperature, room)
        for seat in range(s.players):
            tally.points += s.scores[seat]
            for place in range(s.players):
                _set_targets(s, seat, place, room[:kept], exploration.trace, evaluator.building_bonus)
        tally.episodes += 1
        tally.games += 1
        tally.samples += kept
        tally.moves += s.moves
