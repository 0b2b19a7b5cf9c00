"""Play games with the value network in every seat, and work out what each position should be worth."""

from typing import Any, NamedTuple

import numpy as np

from ...agents.value import afterstates
from ...agents.value.afterstates import Evaluator
from ...agents.value.network import OUTPUTS, POINTS_AN_OUTPUT, forecast, forget
from ...envs.compiler.jit import inline, kernel, rule
from ...envs.compiler.memory import copy, record
from ...envs.engine import core
from ...envs.engine.chance import below, derive
from ...envs.engine.core import NOBODY, RUNNING, Array, State

LONGEST_GAME = 2048  # samples; a game that stalls is judged as it stands

# What one lane has done: `episodes` in all, and the rest in the last call.
TALLY = record(*((name, np.int64) for name in ("episodes", "games", "samples", "moves", "points")))


def sample_record(inputs: int) -> np.dtype[Any]:
    return record(
        ("features", np.int8, (inputs,)),
        ("leads", np.float32, (OUTPUTS,)),
        ("forecasts", np.float32, (OUTPUTS,)),
        ("targets", np.float32, (OUTPUTS,)),
        ("regret", np.float32),  # the value that exploring gave up on the way here
        ("built", np.float32),
        ("context", np.int8),
        ("seat", np.int8),
    )


class Players(NamedTuple):
    learner: Evaluator
    opponent: Evaluator
    against_opponent: bool  # if not, the learner has every seat
    temperature: float
    td_lambda: float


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
def _play_game(s: State, players: Players, seat: int, samples: Array) -> int:
    """Keep the learner's afterstates that need no follow-up, and return how many there are."""
    kept, regret, evaluator, temperature = 0, 0.0, players.learner, players.temperature
    activations = evaluator.activations[0]
    forget(activations)
    while s.status == RUNNING and kept < len(samples):
        if seat != NOBODY and s.seat != seat:
            opponent = players.opponent
            core.play(
                s,
                opponent.actions[
                    afterstates.weigh(opponent, s, afterstates.list_candidates(s, opponent.actions))
                ],
            )
            continue
        candidates = afterstates.list_candidates(s, evaluator.actions)
        best = afterstates.weigh_again(evaluator, s, candidates)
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
def _set_targets(s: State, seat: int, place: int, samples: Array, td_lambda: float, bonus: float) -> None:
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
        outcome = (
            td_lambda * outcome + (1 - td_lambda) * sample.forecasts[place] + sample.regret * (place == 0)
        )


@kernel
def play_lane(
    templates: Array,
    game: Array,
    deal: tuple[int, int, int],
    players: Players,
    samples: Array,
    tallies: Array,
) -> None:
    """Play a lane's next episodes until `samples` has no room for another. `deal` lacks the episode.

    Each is played by the rules of one of the templates.
    """
    tally, s = tallies[0], game[0]
    tally.games = tally.samples = tally.moves = tally.points = 0
    while tally.samples + LONGEST_GAME <= len(samples):
        game[0] = templates[below(derive(deal[2], tally.episodes), len(templates))]
        core.start(s, deal[0], deal[1], deal[2], tally.episodes)
        room = samples[tally.samples : tally.samples + LONGEST_GAME]
        learner = tally.episodes % s.players if players.against_opponent else NOBODY
        kept = _play_game(s, players, learner, room)
        for seat in range(s.players):
            tally.points += s.scores[seat]
            for place in range(s.players):
                _set_targets(s, seat, place, room[:kept], players.td_lambda, players.learner.building_bonus)
        tally.episodes += 1
        tally.games += 1
        tally.samples += kept
        tally.moves += s.moves
