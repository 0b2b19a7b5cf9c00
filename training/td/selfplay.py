"""Play games with the value network in every seat, and work out what each position should be worth."""

from typing import NamedTuple

import numpy as np

from ...agents import lookahead
from ...agents.lookahead import Sight
from ...agents.network import INPUTS, OUTPUTS, POINTS_AN_OUTPUT, forecast
from ...envs import core
from ...envs.chance import derive
from ...envs.compiler.jit import inline, kernel, rule
from ...envs.compiler.memory import copy, record
from ...envs.core import RUNNING, Array, State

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
def _keep(sample: State, probe: State, seat: int, regret: float) -> None:
    copy(sample.features, probe.features)
    copy(sample.leads, probe.leads)
    for place in range(OUTPUTS):
        sample.forecasts[place] = forecast(probe, place)
    sample.context, sample.built, sample.seat, sample.regret = probe.context, probe.built, seat, regret


@rule
def _play_game(s: State, sight: Sight, temperature: float, samples: Array) -> int:
    """Keep the position after each move that needs no follow-up, and return how many there are."""
    kept, regret, probe = 0, 0.0, sight.probe[0]
    while s.status == RUNNING and kept < len(samples):
        candidates = lookahead.list_candidates(s, sight.actions)
        best = lookahead.weigh(sight, s, candidates)
        chosen = lookahead.blur(sight, candidates, temperature, derive(s.tag, s.moves))
        regret += sight.values[best] - sight.values[chosen]
        if chosen != candidates - 1:  # the probe holds the last one weighed
            lookahead.look(sight, s, sight.actions[chosen])
        if probe.settled:
            _keep(samples[kept], probe, s.seat, regret)
            kept, regret = kept + 1, 0.0
        core.play(s, sight.actions[chosen])
    return kept


@rule
def _set_targets(s: State, seat: int, place: int, samples: Array, trace: float, bonus: float) -> None:
    """TD(lambda) along one seat's own positions, for its forecast of the seat `place` after it.

    Regret is added back, so that the targets are those of the best moves, not of the exploring ones.
    """
    outcome, last = lookahead.utility(s, core.seat_after(seat, place, s.players)), True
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
    sight: Sight,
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
        kept = _play_game(s, sight, exploration.temperature, room)
        for seat in range(s.players):
            tally.points += s.scores[seat]
            for place in range(s.players):
                _set_targets(s, seat, place, room[:kept], exploration.trace, sight.building_bonus)
        tally.episodes += 1
        tally.games += 1
        tally.samples += kept
        tally.moves += s.moves
