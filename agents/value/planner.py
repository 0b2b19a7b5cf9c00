"""Plan whole games for one with the future in sight: `value`'s own game, improved on by a beam search."""

from collections import deque

import numpy as np

from ...envs.compiler.interrupts import raise_if_stopped
from ...envs.engine.core import Array, State
from ...envs.engine.states import States
from ...envs.engine.view import View
from ...envs.util.checks import whole_number
from ..base import Agent
from .agent import Value
from .beam import NO_NODE, Beam, new_beam, search_turn

DEFAULT_WIDTH = 8000  # a few seconds of one core for a deal of Sour Solo
MAX_WIDTH = 1_000_000
_NARROWEST, _WIDENING = 8, 8


def widths_up_to(width: int) -> list[int]:
    """The searches that are tried in turn for a win. Together they cost at most 8/7 of the last."""
    widths = [width]
    while widths[0] // _WIDENING >= _NARROWEST:
        widths.insert(0, widths[0] // _WIDENING)
    return widths


def _line_to(turns: list[Array], node: int) -> list[int]:
    """The actions that lead to a node of the last turn. `turns` holds each turn's nodes."""
    actions, turn = [], len(turns) - 1
    while (step := turns[turn][node])["parent"] != NO_NODE:
        actions.append(int(step["action"]))
        turn, node = turn - int(step["depth"] == 0), step["parent"]
    return actions[::-1]


def improve(beam: Beam, start: State, last: Array) -> list[int] | None:
    """The actions of a better game than the one that ended in `last[0]`, which is then updated, or None."""
    beam.best[0], beam.ends[0], beam.end_nodes[0] = last[0], start, (NO_NODE, 0, 0, 0)
    tally, count, line = beam.tally[0], 1, None
    turns: list[Array] = []  # a few bytes a node, against kilobytes for its state
    while count and not (beam.prefers_wins and beam.best[0]["winners"]):
        search_turn(beam, count)
        turns.append(beam.nodes[: tally["nodes"]].copy())
        if tally["best_node"] != NO_NODE:
            line = [*_line_to(turns, tally["best_node"]), int(tally["best_action"])]
        count = int(tally["ends"])
    last[0] = beam.best[0]
    return line


class Planner(Agent):
    """Plays one batch of games for one. It plans them all at its first view, and then follows the plans.

    Each later view must hold the games that are still running, in the same order.
    With `stops_at_a_win`, it widens its search step by step, and leaves a game as soon as it has won it.
    """

    clairvoyant = True

    def __init__(self, value: Value, width: int, stops_at_a_win: bool) -> None:
        super().__init__(value.seed)
        self._value, self._stops_at_a_win = value, stops_at_a_win
        self._width = whole_number("width", width, 1, MAX_WIDTH)
        self._plans: list[deque[int]] | None = None

    def _play_as_value(self, states: States) -> list[list[int]]:
        lines: list[list[int]] = [[] for _ in range(len(states))]
        while len(rows := np.flatnonzero(~states.done)):
            raise_if_stopped()
            actions = self._value.act(View(states, rows))
            states.step(actions, rows)
            for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
                lines[row].append(action)
        return lines

    def _plan(self, view: View) -> list[list[int]]:
        if view.game.players != 1 or not view.clairvoyant:
            raise ValueError("a plan needs a game for one, and a view with clairvoyant=True")
        game, starts, finals = view.game, view._states._records, view._states.copy()
        lines = self._play_as_value(finals)
        for width in widths_up_to(self._width) if self._stops_at_a_win else [self._width]:
            for row in np.flatnonzero(~(finals.winners[:, 0] & self._stops_at_a_win)):
                # Each search has fresh buffers, so that nothing carries over from another game.
                beam = new_beam(game, self._value._evaluator(game), width, self._stops_at_a_win)
                lines[row] = improve(beam, starts[row], finals._records[row : row + 1]) or lines[row]
                del beam
        return lines

    def act(self, view: View) -> Array:
        plans = map(deque, self._plan(view)) if self._plans is None else self._plans
        self._plans = [plan for plan in plans if plan]
        return np.array([plan.popleft() for plan in self._plans], np.int64)
