"""Roll to add to your stake, or hold to bank it. A 1 loses the stake.

The round in which someone reaches the goal is the last.
"""

import numpy as np

from meadowgym.envs import Game
from meadowgym.envs.compiler.jit import rule
from meadowgym.envs.compiler.memory import record, variant
from meadowgym.envs.engine import core
from meadowgym.envs.engine.chance import below, derive
from meadowgym.envs.engine.layout import Field, Layout
from meadowgym.envs.util.checks import whole_number

MOVES = ("roll", "hold")
ROLL, HOLD = range(len(MOVES))
GOAL = 30
MOST = 2 * GOAL + 6  # a stake that reaches the goal must be held

STATE = record(*core.common_fields(len(MOVES)), ("stake", np.int8))


@rule
def offer_moves(s):
    s.legal[0] = (s.stake < GOAL) << ROLL | (s.stake > 0) << HOLD


@rule
def end_turn(s, banked):
    s.scores[s.seat] += banked
    s.stake, s.seat = 0, (s.seat + 1) % s.players


@rule
def move(s, action, banked_on_a_one):
    die = 1 + below(derive(s.chance, s.moves), 6)
    if action == HOLD:
        end_turn(s, s.stake)
    elif die == 1:
        end_turn(s, banked_on_a_one)
    else:
        s.stake += die
    offer_moves(s)
    for seat in range(s.players):
        if s.seat == 0 and s.scores[seat] >= GOAL:
            core.finish(s, core.TERMINATED)


core.deal.implement(STATE)(offer_moves)


@core.apply.implement(STATE)
@rule
def apply(s, action):
    move(s, action, 0)


@core.observe.implement(STATE)
@rule
def observe(s, seat, row):
    row[0] = s.stake
    for place in range(s.players):
        row[1 + place] = s.scores[core.seat_after(seat, place, s.players)]


class Pig(Game):
    name = "pig"
    state = STATE

    def __init__(self, players=2, reward="win"):
        self.players = whole_number("players", players, 2, 4)
        self.options = {"players": self.players, "reward": reward}
        self.template = self._new_template(self.state, reward)
        self.num_actions, self.forfeit_score = len(MOVES), -1
        self.layout = Layout(
            [
                Field("stake", (), 0, MOST, "What holding would bank."),
                Field("scores", (self.players,), -1, MOST, "Yours, then each rival's."),
            ]
        )

    def move_text(self, state, action):
        return MOVES[action]

    def details(self, states):
        seats = states["scores"][:, : self.players].tolist()
        return [{"points": [{"banked": score} for score in scores], "ended_by": "goal"} for scores in seats]


# Version 1 stands beside version 0, and keeps every hook that it does not replace.
FORGIVING_STATE = variant(STATE, "version_1")


@core.apply.implement(FORGIVING_STATE)
@rule
def apply_forgivingly(s, action):
    move(s, action, 1)


class ForgivingPig(Pig):
    """A 1 still banks one point."""

    name = "pig-v1"
    state = FORGIVING_STATE
