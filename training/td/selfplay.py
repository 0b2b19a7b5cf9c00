"""Play games with the value network in every seat, and work out what each position should be worth."""

from typing import Any, NamedTuple

import numpy as np

from ...agents.search.heuristics import turns_played
from ...agents.value import afterstates
from ...agents.value.afterstates import Evaluator
from ...agents.value.network import OUTPUTS, POINTS_AN_OUTPUT, forecast, forget
from ...envs.compiler.jit import inline, kernel, rule
from ...envs.compiler.memory import copy, record
from ...envs.engine import core
from ...envs.engine.chance import below, derive, uniform
from ...envs.engine.core import NOBODY, RUNNING, Array, State
from .forks import NO_FORK, Forking, other_action, play_forks

LONGEST_GAME = 2048  # samples; a game that stalls is judged as it stands
_LOOSE_STREAM, _RESTART_STREAM = -1, -2  # of a game's tag, whose other streams are its moves'

# What one lane has done: `episodes` in all, and the rest in the last call.
# `games`, `first_moves` and `points` leave out the restarts.
TALLY = record(
    *(
        (name, np.int64)
        for name in ("episodes", "games", "samples", "forks", "moves", "first_moves", "points")
    )
)


def sample_record(inputs: int) -> np.dtype[Any]:
    return record(
        ("features", np.int8, (inputs,)),
        ("leads", np.float32, (OUTPUTS,)),
        ("forecasts", np.float32, (OUTPUTS,)),
        ("targets", np.float32, (OUTPUTS,)),
        ("best_forecasts", np.float32, (OUTPUTS,)),  # by seat: for the best move, where `strayed`
        ("regret", np.float32),  # the value that exploring gave up on the way here
        ("built", np.float32),
        ("context", np.int8),
        ("seat", np.int8),
        ("strayed", np.bool_),  # on the way here, loose play passed over the best move
    )


class Players(NamedTuple):
    learner: Evaluator
    opponent: Evaluator
    against_opponent: bool  # if not, the learner has every seat
    temperature: float
    td_lambda: float
    loose_games: float  # this and the next four are the settings of the same names
    loose_moves: int
    loose_temperature: float
    restarts: int
    setback: float
    forking: Forking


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


@inline
def _note_straying(sample: State, evaluator: Evaluator, s: State, best_action: int) -> None:
    if sample.strayed:
        return
    sample.strayed = True
    sample.best_forecasts[s.seat] = afterstates.evaluate(evaluator, s, best_action)
    for place in range(1, s.players):
        seat = core.seat_after(s.seat, place, s.players)
        sample.best_forecasts[seat] = forecast(evaluator.activations[0], place)


@inline
def _loose_opening(s: State, players: Players) -> tuple[int, float]:
    """How many moves this game opens with that are played as a weaker player would, and their temperature."""
    key = derive(s.tag, _LOOSE_STREAM)
    is_loose = uniform(derive(key, 0)) < players.loose_games
    moves = int(is_loose * players.loose_moves * uniform(derive(key, 1)))
    return moves, players.loose_temperature * uniform(derive(key, 2))


@inline
def _play(s: State, action: int, other: int, value: float, forking: Forking) -> None:
    if s.moves < len(forking.moves):
        move = forking.moves[s.moves]
        move.action, move.other, move.turn, move.value = action, other, turns_played(s), value
    core.play(s, action)


@rule
def _play_game(s: State, players: Players, seat: int, samples: Array) -> int:
    """Keep the learner's afterstates that the network judges alone, and return how many there are.

    The sample after them says only whether play strayed on the way to the end.
    """
    kept, regret, evaluator, forking = 0, 0.0, players.learner, players.forking
    activations = evaluator.activations[0]
    loose_moves, loose_temperature = _loose_opening(s, players)
    forget(activations)
    samples[0].strayed = False
    while s.status == RUNNING and kept < len(samples) - 1:
        if seat != NOBODY and s.seat != seat:
            opponent = players.opponent
            best = afterstates.weigh(opponent, s, afterstates.list_candidates(s, opponent.actions))
            _play(s, opponent.actions[best], NO_FORK, opponent.values[best], forking)
            continue
        candidates = afterstates.list_candidates(s, evaluator.actions)
        best, loose = afterstates.weigh_again(evaluator, s, candidates), s.moves < loose_moves
        temperature = loose_temperature if loose else players.temperature
        chosen = afterstates.softmax_choice(evaluator, candidates, temperature, derive(s.tag, s.moves))
        action, value, other = evaluator.actions[chosen], evaluator.values[chosen], NO_FORK
        if not loose:
            regret += evaluator.values[best] - value
            other = other_action(evaluator, candidates, chosen, forking, derive(~s.tag, s.moves))
        elif value < evaluator.values[best]:
            _note_straying(samples[kept], evaluator, s, evaluator.actions[best])
        if loose or chosen != candidates - 1:  # the activations hold the last one weighed
            afterstates.evaluate(evaluator, s, action)
        if activations.follow_ups == 0 and not activations.exact:
            _keep(samples[kept], activations, s.seat, regret)
            kept, regret = kept + 1, 0.0
            samples[kept].strayed = False
        _play(s, action, other, value, forking)
    samples[kept].seat = NOBODY
    return kept


@rule
def _set_targets(s: State, seat: int, place: int, samples: Array, td_lambda: float, bonus: float) -> None:
    """TD(lambda) along one seat's own positions, for its forecast of the seat `place` after it.

    The targets are those of the best moves. So a small regret is added back, and where loose play strayed,
    the return is cut short at the best move's forecast, as in Watkins's Q(lambda).
    """
    judged = core.seat_after(seat, place, s.players)
    outcome, last = afterstates.utility(s, judged), True
    for i in range(len(samples) - 1, -1, -1):
        sample = samples[i]
        if sample.seat == seat:
            if last and place == 0:
                outcome += bonus * sample.built
            last = False
            sample.targets[place] = (outcome - sample.leads[place]) / POINTS_AN_OUTPUT
            outcome = td_lambda * outcome + (1 - td_lambda) * sample.forecasts[place]
            outcome += sample.regret * (place == 0)
        if sample.strayed:
            outcome, last = sample.best_forecasts[judged], False


@rule
def _learn_from_game(
    s: State, players: Players, learner: int, samples: Array, forks: Array, tally: State
) -> float:
    """Play on from `s`, and keep its samples and forks. Return how far it ended below the first forecast."""
    room, first_move = samples[tally.samples : tally.samples + LONGEST_GAME], s.moves
    players.forking.states[0] = s
    kept = _play_game(s, players, learner, room)
    for seat in range(s.players):
        for place in range(s.players):
            _set_targets(s, seat, place, room[: kept + 1], players.td_lambda, players.learner.building_bonus)
    tally.samples += kept
    tally.forks += play_forks(players.learner, players.forking, s, forks[tally.forks :])
    tally.moves += s.moves - first_move
    return float(room[0].forecasts[0] - afterstates.utility(s, room[0].seat)) if kept else 0.0


@inline
def _has_room(samples: Array, tally: State) -> bool:
    # A game that the rules decide from its first move gives no sample, so games count too.
    return bool(max(tally.samples, tally.games) + LONGEST_GAME <= len(samples))


@rule
def _restart(game: Array, players: Players, learner: int, samples: Array, forks: Array, tally: State) -> None:
    """Go back to positions of the game in `game[0]`, last first, and play each on in a new future."""
    s, moves = game[0], players.forking.moves
    length, key = min(s.moves, len(moves)), s.tag
    for restart in range(players.restarts, 0, -1):
        if not _has_room(samples, tally):
            return
        game[0] = game[1]
        for move in range(length * restart // (players.restarts + 1)):  # no restart so far has changed these
            core.play(s, moves[move].action)
        core.determinize(s, derive(key, _RESTART_STREAM - restart))
        _learn_from_game(s, players, learner, samples, forks, tally)


@kernel
def play_lane(
    templates: Array,
    game: Array,
    deal: tuple[int, int, int],
    players: Players,
    samples: Array,
    forks: Array,
    tallies: Array,
) -> None:
    """Play a lane's next episodes until `samples` has no room for another. `deal` lacks the episode.

    Each is played by the rules of one of the templates. `game` is room for a state and its opening.
    """
    tally, s = tallies[0], game[0]
    tally.games = tally.samples = tally.forks = tally.moves = tally.first_moves = tally.points = 0
    while _has_room(samples, tally):
        game[0] = templates[below(derive(deal[2], tally.episodes), len(templates))]
        core.start(s, deal[0], deal[1], deal[2], tally.episodes)
        game[1] = s
        learner = tally.episodes % s.players if players.against_opponent else NOBODY
        is_loose = _loose_opening(s, players)[0] > 0
        setback = _learn_from_game(s, players, learner, samples, forks, tally)
        for seat in range(s.players):
            tally.points += s.scores[seat]
        tally.episodes += 1
        tally.games += 1
        tally.first_moves += s.moves
        if setback > players.setback and not is_loose:
            _restart(game, players, learner, samples, forks, tally)
