"""The searches that answer puzzles, and what counts as one."""

import threading

import numpy as np
import pytest

from meadowgym import agents, envs
from meadowgym.agents.dandelions import puzzles as dandelions
from meadowgym.agents.dreadful_meadows.puzzles import judge, last_turn
from meadowgym.agents.puzzles import answer, best_moves
from meadowgym.benchmarks import puzzles
from meadowgym.envs.compiler.interrupts import stopped_by


def last_turns(games, **options):
    """Every position in the last turns of some games."""
    states, player = envs.States.lanes(envs.game("sour_solo", **options), games, 4), agents.load("medium")
    found = []
    while not states.done.all():
        found += [states[row] for row in np.flatnonzero(last_turn.in_last_turn(states._records))]
        states.step(player.act(envs.View(states)))
    return found


def outcomes(state, action):
    """The state after a move, once for each card or Patch that can lie on top if the move draws one."""
    after = state.copy()
    after.step([action])
    for stack, top, end in (("pile", "pile_next", 36), ("bag", "bag_next", state._records["bag_end"][0])):
        if (first := state._records[top][0]) != after._records[top][0]:
            for place in range(first, end):
                other = state.copy()
                items = other._records[stack][0]
                items[[first, place]] = items[[place, first]]
                other.step([action])
                yield other
            return
    yield after


def brute_force(state, action, drew):
    scores = [
        each.scores[0, 0] if each.done[0] else max(brute_force(each, a, drew) for a in legal(each))
        for each in outcomes(state, action)
    ]
    if len(set(scores)) > 1:
        drew.append(action)
    return float(np.mean(scores))


def legal(state):
    return np.flatnonzero(state.masks[0])


def test_the_last_turn_search_equals_brute_force():
    compared, drew = 0, []
    for state in last_turns(100, confectioner="luna", sour="leaf") + last_turns(40, cards="cheap"):
        scores = last_turn.final_scores(envs.View(state)._states._records, legal(state), moves=200)
        if scores is not None:
            assert scores == pytest.approx([brute_force(state, action, drew) for action in legal(state)])
            compared += 1
    assert compared > 500
    assert drew  # some scores were true averages


def test_the_transposition_table_changes_no_score(monkeypatch):
    found = last_turns(60)
    merged = [last_turn.final_scores(each._records, legal(each), moves=3000) for each in found]
    monkeypatch.setattr(last_turn, "_TABLE_SIZE", 1)
    compared = 0
    for state, scores in zip(found, merged, strict=True):
        if (
            scores is not None
            and (plain := last_turn.final_scores(state._records, legal(state), 50_000)) is not None
        ):
            assert scores == pytest.approx(plain)
            compared += 1
    assert compared > 150


def test_ctrl_c_ends_both_searches():
    event, shipped = threading.Event(), puzzles.load("sour_solo-1")
    states = envs.View(shipped.states())._states
    solve, row = judge.solver(shipped.game), [each.kind for each in shipped.puzzles].index("searched")
    exact = states[[each.kind for each in shipped.puzzles].index("exact")]
    event.set()
    with stopped_by(event):
        with pytest.raises(KeyboardInterrupt):
            solve(states[row]._records, "searched", judge.THEMES, 0)
        with pytest.raises(KeyboardInterrupt):
            last_turn.final_scores(exact._records, legal(exact), moves=last_turn._MOVES_A_LOOK)


@pytest.mark.parametrize(
    ("values", "best"),
    [
        ([5, 4, 3], [True, False, False]),
        ([5, 4.9, 4, 1], [True, True, False, False]),
        ([5, 5, 5], None),  # every move is as good
        ([5, 5, 1], None),  # most are
        ([5, 4.5, 1], None),  # one is neither as good nor clearly worse
    ],
)
def test_a_puzzle_has_few_best_moves_and_a_clear_gap(values, best):
    found = best_moves(np.array(values, float), gap=0.75, equal=0.25)
    assert (found if found is None else found.tolist()) == best


def test_equally_good_moves_get_one_value():
    found = answer(
        np.array([3, 7, 9]), np.array([5.1, 4.9, 1.234]), np.array([True, True, False]), "cards", 2
    )
    assert found.values == {3: 5.0, 7: 5.0, 9: 1.23}


def test_a_gap_is_confirmed_by_its_interval_and_not_by_its_mean():
    noise, best = np.resize([-1.0, 1.0], 100), np.array([True, True, False])

    def margin(tied, worse):
        return judge.confirmed_margin(
            np.column_stack([10 * noise, 10 * noise + tied, 10 * noise + worse]), best, 0
        )

    assert margin(0, noise - 1) == pytest.approx(0.197, abs=1e-3)  # luck that all moves share cancels
    assert margin(0, 2 * noise - 1) is None
    assert margin(2 * noise, -5) is None


def test_a_dandelions_theme_is_what_all_the_best_moves_do():
    seats = [
        {"pawn": 11, "hand": [1, 2, 3, 4, 5, 6], "planted": {"1": [6, 6], "2": [1, 1, 1]}},
        {"pawn": 12, "hand": [1, 1, 1, 1, 1, 1], "planted": {"1": [2, 2, 2], "5": [2, 2]}},
    ]
    states = envs.States.from_positions([{"game": "dandelions", "seat": 0, "seats": seats}])

    def theme(*moves):
        return dandelions.theme_of(states._state(0), [states.parse_move(move) for move in moves])

    assert [theme(move) for move in ("1", "2 cw", "3", "4", "5")] == [
        "float",
        "gust",
        "majority",
        "puff",
        "quiet",
    ]
    assert theme("2 cw", "2 ccw") == "gust"
    assert theme("2 cw", "5") is None
