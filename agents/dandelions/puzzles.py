"""Puzzles for two-player Dandelions: endgames, with the exact solver's win shares."""

import functools
from collections.abc import Collection

import numpy as np

from ...envs.dandelions.state import CALM, DICE, START_SPACE, WAYS
from ...envs.engine.core import Array, State
from ...envs.engine.game import Game
from ..puzzles import Answer, Solver, answer, best_moves
from ..review.units import WIN_SHARE
from .solver import PLAYERS as SEATS
from .solver import solve

UNIT = WIN_SHARE
KINDS = ("exact",)
THEMES = ("puff", "gust", "float", "majority", "quiet")
PLAYERS = ("random", "greedy", "easy", "value")
MOST_DICE = 11  # in both hands
GAP = 0.05  # the least that a wrong move loses
_POSITIONS = 100_000_000
_DIGITS = 4


def check(game: Game) -> None:
    if game.players != SEATS:
        raise ValueError(
            f"{game.name} has puzzles only for {SEATS}, as the solver cannot answer for {game.players}"
        )
    if game.options["reward"] != "win":
        raise ValueError(f"the answers to puzzles of {game.name} are win shares, so reward must be win")


def candidates(states: Array, kind: str) -> Array:
    return np.asarray(DICE * SEATS - states["moves"] <= MOST_DICE)


def _themes_of(s: State, action: int) -> set[str]:
    face, way = divmod(action, WAYS)
    seat, space, garden = int(s["seat"]), int(s["landings"][face]), s["gardens"][face]
    (own_dice, rival_dice), (own_pips, rival_pips) = (
        s[field][[seat, 1 - seat], garden].tolist() for field in ("dice", "pips")
    )
    led = own_dice > 0 and (own_dice, -own_pips) >= (rival_dice, -rival_pips)
    leads = (own_dice + 1, -own_pips - face - 1) >= (rival_dice, -rival_pips)
    holds = {
        "puff": space == START_SPACE,
        "gust": way != CALM,
        "float": space != (int(s["pawns"][seat]) + face + 1) % int(s["ends"][-1]),
        "majority": leads and not led,
    }
    return {theme for theme in holds if holds[theme]} or {"quiet"}


def theme_of(s: State, best: list[int]) -> str | None:
    """The first of `THEMES` that all the best moves have, if there is one."""
    shared = set.intersection(*(_themes_of(s, action) for action in best))
    return min(shared, key=THEMES.index, default=None)


def _answer(game: Game, state: Array, kind: str, themes: Collection[str], seed: int) -> Answer | None:
    actions = np.array(game.legal_actions(state[0]))
    if not any(_themes_of(state[0], action).intersection(themes) for action in actions.tolist()):
        return None
    shares = solve(game, state, MOST_DICE, _POSITIONS)[0, actions]
    if np.isnan(shares).any() or (best := best_moves(shares, GAP)) is None:
        return None
    theme = theme_of(state[0], actions[best].tolist())
    return answer(actions, shares, best, theme, _DIGITS) if theme and theme in themes else None


def solver(game: Game) -> Solver:
    return functools.partial(_answer, game)
