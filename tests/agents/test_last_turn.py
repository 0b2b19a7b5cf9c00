"""Agents with a value network play the end of Sour Solo by the rules' own scores."""

import functools

import numpy as np
import pytest
from support import DATA

from meadowgym import agents, envs

# A network cut down to four units, whose forecasts are tens of points off.
BLIND = f"weights={DATA / 'formats' / 'value-sour_solo-1.npz'}"


@functools.cache
def last_turns(sour, cards, games):
    """Every position of the last turn in some of `easy`'s games, which the Sour opponent ended."""
    states = envs.States.lanes(envs.game("sour_solo", sour=sour, cards=cards), games, seed=4)
    easy, found = agents.load("easy"), []
    while not states.done.all():
        rows = np.flatnonzero(~states.done & (states._records["final_turns"] == 1))
        found += [states[row] for row in rows]
        states.step(easy.act(envs.View(states)))
    return found


def only_feeding_is_left(position):
    moves = position.legal_moves()
    return "end" in moves and all(move.startswith(("feed", "end")) for move in moves)


def best_score(position, known):
    """By trying every line. The Candy's places no longer matter, so a position is known by its counts."""
    if position.done[0]:
        return int(position.scores[0, 0])
    state, meadow = position._records[0], position._records[0]["meadows"][0]
    candy = np.bincount(meadow["kind"], meadow["candy"])
    key = candy.tobytes(), state["card_left"].tobytes(), state["card_lacks"].tobytes(), int(state["in_hand"])
    if key not in known:
        known[key] = max(
            best_score(after(position, action), known) for action in position.legal_moves().values()
        )
    return known[key]


def after(position, action):
    position = position.copy()
    position.step([action])
    return position


@pytest.mark.filterwarnings("ignore::meadowgym.agents.UntrainedWarning")
@pytest.mark.parametrize(("sour", "cards"), [("jack", "standard"), ("leaf", "cheap"), ("luna", "random")])
def test_once_the_action_is_over_each_value_is_the_best_final_score(sour, cards):
    positions = list(filter(only_feeding_is_left, last_turns(sour, cards, 30)))
    advisers, gains = [agents.load(f"{name}:{BLIND}") for name in ("value", "champion")], 0
    for position in positions:
        known, legal = {}, list(position.legal_moves().values())
        truth = [best_score(after(position, action), known) for action in legal]
        for adviser in advisers:
            assert adviser.values(envs.View(position))[0, legal].tolist() == truth
        gains += max(truth) > truth[0]
    assert gains >= 5


def test_before_the_action_a_value_is_a_score_that_the_agent_goes_on_to_reach():
    agent, checked = agents.load(f"value:{BLIND}"), 0
    for position in last_turns("jack", "standard", 30):
        position, promised = position.copy(), np.nanmax(agent.values(envs.View(position)))
        unseen = position._records[["bag_next", "pile_next"]].copy()
        while not position.done[0]:
            position.step(agent.act(envs.View(position)))
        if position._records[["bag_next", "pile_next"]] == unseen and promised == round(promised):
            assert position.scores[0, 0] >= promised
            checked += 1
    assert checked > 50


@pytest.mark.parametrize("options", [{}, {"max_rounds": 4}, {"sour": "leaf"}])
def test_value_reaches_the_best_score_that_its_last_action_leaves(options):
    states = envs.States.lanes(envs.game("sour_solo", **options), 100, seed=0, split="test")
    agent, history = agents.load("value"), []
    while not states.done.all():
        history.append(states.copy())
        states.step(agent.act(envs.View(states)))
    checked = 0
    for row, moves in enumerate(states.moves):
        turns = [position._records["turns"][row] for position in history[:moves]]
        last_turn = [position[row] for position in history[turns.index(turns[-1]) : moves]]
        if closing := list(filter(only_feeding_is_left, last_turn)):
            assert states.scores[row, 0] == best_score(closing[0], {})
            checked += 1
    assert checked > 5
