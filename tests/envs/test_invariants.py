"""The invariants and the soak notice a spoilt state. The property tests show that real states pass."""

import pytest

from meadowgym import envs
from meadowgym.envs import soak as soaking
from meadowgym.envs.invariants import check_invariants

SPOILT = {
    "dandelions": ["hands", "planted", "dice", "pips", "scores", "landings", "ends", "moves", "winners"],
    "sour_solo": [
        *("scores", "harvesters_left", "bag_counts", "market", "pile", "pile_next", "unseen_cards"),
        *("card_vp", "card_left", "card_lacks", "sour_stacks"),
        *(f"meadows.{field}" for field in ("candy", "sprites", "supply", "money", "with_candy", "kind")),
        *(f"meadows.{field}" for field in ("x", "near", "around", "cells", "cell_x", "harvesters")),
        *(f"meadows.{field}" for field in ("cluster_points", "card_points", "open_cards")),
    ],
}


def midgame(name):
    states = envs.States.lanes(envs.game(name), 3, seed=0)
    for _ in range(15):
        states.step(states.random_actions())
    return states


@pytest.mark.parametrize(("name", "field"), [(name, field) for name in SPOILT for field in SPOILT[name]])
def test_a_change_to_any_one_field_is_noticed(name, field):
    states = midgame(name)
    check_invariants(states)
    values = states._records
    for part in field.split("."):
        values = values[part]
    values[1:2] += 1
    with pytest.raises(AssertionError, match=r"^in row 1 it does not hold that \w+"):
        check_invariants(states)


def test_the_soak_plays_the_moves_asked_for_and_the_same_games_on_any_threads():
    game = envs.game("dandelions")
    alone, shared = (list(soaking.soak(game, 64 * 22 * 3 + 5, threads=threads)) for threads in (1, 2))
    assert alone == shared == [(64 * 22 * 3 + 5, 64 * 3)]


def test_the_soak_names_the_deal_and_move_of_a_fault():
    game = envs.game("dandelions")
    game.layout.high = game.layout.low.copy()
    with pytest.raises(soaking.SoakError, match=r"Deal\(.*lane=0.*move 16: .* observations stay within"):
        list(soaking.soak(game, 10_000, threads=1))


def test_the_soak_meets_an_index_out_of_bounds_as_a_fault():
    game = envs.game("dandelions")
    game.layout.low = game.layout.low[:1]
    with pytest.raises(soaking.SoakError, match="out of bounds"):
        list(soaking.soak(game, 10_000, threads=1))


def test_the_soak_refuses_to_run_unchecked(monkeypatch):
    monkeypatch.setattr(soaking, "bounds_are_checked", lambda: False)
    with pytest.raises(soaking.SoakError, match="bounds checks are off"):
        list(soaking.soak(envs.game("dandelions"), 1))
