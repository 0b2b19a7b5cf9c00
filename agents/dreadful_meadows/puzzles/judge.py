"""Puzzles for Sour Solo: last turns that are searched in full, and earlier positions judged by rollouts."""

import math
from collections.abc import Collection
from statistics import NormalDist

import numpy as np

from ....envs.engine.core import Array, State
from ....envs.engine.game import Game
from ...puzzles import Answer, Solver, answer, best_moves
from ...review.units import POINTS
from ...value.agent import Value
from ...value.rollouts import new_player
from .last_turn import final_scores, in_last_turn
from .rollouts import rollout_scores

UNIT = POINTS
EXACT = "exact"
KINDS = (EXACT, "searched")
# A puzzle takes the first theme that one of its best moves has. Feeding comes last, since it can often be
# done before or after the move that matters.
_VERBS = {
    "harvesters": ("harvester",),
    "buying": ("buy", "pay"),
    "placing": ("place",),
    "sprites": ("sprite", "withhold"),
    "retrieving": ("retrieve",),
    "bonuses": ("bonus", "candy", "skip"),
    "cards": ("feed", "card", "end"),
}
THEMES = tuple(_VERBS)
PLAYERS = ("greedy", "easy", "medium", "value")

GAP = 0.75  # points: the least that a wrong move loses
EQUAL = 0.25  # points: the most that a best move of a searched puzzle loses
TURNS = 5  # in a rollout, this one included
# A position must look like a puzzle on each of the first samples. Only the last gives its values.
SCREENING_FUTURES, CONFIRMING_FUTURES = (range(16), range(16, 112)), range(112, 624)
_Z = NormalDist().inv_cdf(0.975)
_DIGITS = 2


def check(game: Game) -> None:
    if game.options["reward"] != "score":
        raise ValueError(f"the answers to puzzles of {game.name} are points, so reward must be score")


def candidates(states: Array, kind: str) -> Array:
    return np.asarray(in_last_turn(states) == (kind == EXACT))


def theme_of(game: Game, s: State, best: list[int]) -> str:
    verbs = {game.move_text(s, action).split()[0] for action in best}
    return next(theme for theme in THEMES if verbs.intersection(_VERBS[theme]))


def confirmed_margin(scores: Array, best: Array, favourite: int) -> float | None:
    """Half the widest 95% interval of a move's loss against `favourite`, on (futures, moves) `scores`.

    It is None unless the intervals of the `best` moves lie within `EQUAL` of 0, and the others above `GAP`.
    """
    losses = scores[:, [favourite]] - scores
    means, margins = losses.mean(axis=0), _Z * losses.std(axis=0, ddof=1) / math.sqrt(len(losses))
    sure = np.where(best, abs(means) + margins <= EQUAL, means - margins >= GAP)
    return float(margins.max()) if sure.all() else None


class _Solver:
    def __init__(self, game: Game) -> None:
        self._game, self._value = game, Value(threads=1)
        self._value._prepare(game)

    def __call__(self, state: Array, kind: str, themes: Collection[str], seed: int) -> Answer | None:
        game, actions = self._game, np.array(self._game.legal_actions(state[0]))
        if not any(theme_of(game, state[0], [action]) in themes for action in actions.tolist()):
            return None
        return (
            self._exact(state, actions, themes)
            if kind == EXACT
            else self._searched(state, actions, themes, seed)
        )

    def _exact(self, state: Array, actions: Array, themes: Collection[str]) -> Answer | None:
        scores = final_scores(state, actions)
        if scores is None or (best := best_moves(scores, GAP)) is None:
            return None
        theme = theme_of(self._game, state[0], actions[best].tolist())
        return answer(actions, scores, best, theme, _DIGITS) if theme in themes else None

    def _searched(self, state: Array, actions: Array, themes: Collection[str], seed: int) -> Answer | None:
        player = new_player(self._value._evaluator(self._game))
        for futures in SCREENING_FUTURES:
            means = rollout_scores(player, state, actions, TURNS, seed, futures).mean(axis=0)
            if (best := best_moves(means, GAP, EQUAL)) is None:
                return None
            if (theme := theme_of(self._game, state[0], actions[best].tolist())) not in themes:
                return None
        assert best is not None
        scores = rollout_scores(player, state, actions, TURNS, seed, CONFIRMING_FUTURES)
        margin = confirmed_margin(scores, best, int(means.argmax()))
        return None if margin is None else answer(actions, scores.mean(axis=0), best, theme, _DIGITS, margin)


def solver(game: Game) -> Solver:
    return _Solver(game)
