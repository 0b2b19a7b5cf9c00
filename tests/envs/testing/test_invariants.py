"""The invariants and the soak notice a spoilt state. The property tests show that real states pass."""

import pytest

from meadowgym import envs
from meadowgym.envs.testing import soak as soaking
from meadowgym.envs.testing.invariants import check_invariants

SPOILT = {
    "dandelions": [
        "hands",
        "planted",
        "dice",
        "pips",
        "scores",
        "landings",
        "gusts",
        "ends",
        "moves",
        "winners",
    ],
    "sour_solo": [
        *("scores", "harvesters_left", "bag_counts", "market", "pile", "pile_next", "unseen_cards"),
        *("card_vp", "card_left", "card_lacks", "sour_stacks"),
        *(f"meadows.{field}" for field in ("candy", "sprites", "supply", "money", "with_candy", "kind")),
        *(f"meadows.{field}" for field in ("x", "near", "around", "cells", "cell_x", "harvesters")),
        *(f"meadows.{field}" for field in ("cluster_points", "card_points", "open_cards", "reach", "wanted")),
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


def test_the_soak_counts_its_moves_and_games():
    *_, last = soaking.soak(envs.game("dandelions"), soaking.LANES * 22 * 3 - 5)
    assert last == (soaking.LANES * 22 * 3, soaking.LANES * 3)


def test_the_soak_notices_an_observation_out_of_bounds():
    game = envs.game("dandelions")
    game.layout.high = game.layout.low
    with pytest.raises(soaking.SoakError, match=r"dandelions, seed 3, step 16 .* observations stay within"):
        list(soaking.soak(game, 10_000, seed=3))


def test_the_soak_notices_a_broken_invariant():
    game = envs.game("sour_solo")
    vars(game)["template"] = game.template.copy()
    game.template["meadows"]["money"] = 1
    with pytest.raises(
        soaking.SoakError, match=r"step 1 .* row 0 .* money is the value of the Meadow's Candy"
    ):
        list(soaking.soak(game, 10_000))


def test_the_soak_refuses_to_run_unchecked(monkeypatch):
    monkeypatch.setattr(soaking, "bounds_are_checked", lambda: False)
    with pytest.raises(soaking.SoakError, match="bounds checks are off"):
        list(soaking.soak(envs.game("dandelions"), 1))
