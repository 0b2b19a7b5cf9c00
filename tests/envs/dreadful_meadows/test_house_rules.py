"""Random decks, plain roles, and the other house rules."""

import numpy as np
import pytest

from meadowgym import envs
from meadowgym.envs import drawing
from meadowgym.envs.testing.soak import soak

HOUSES = [
    ("sour_solo", {"cards": "random", "sour_set": 6, "harvesters": 13, "confectioner": "plain"}),
    ("sour_solo", {"sour_set": 2, "harvesters": 2, "sour": "plain", "awards": [5, 9, 12]}),
    ("dreadful_meadows", {"cards": "random", "confectioners": ["plain", None, "plain"], "harvesters": 3}),
]


def played(game, deal):
    states, actions = envs.States(game, [deal]), []
    while not states.done[0]:
        actions.append(states.random_actions()[0])
        states.step(actions[-1:])
    return states, actions


@pytest.mark.parametrize(("name", "options"), HOUSES)
def test_the_invariants_and_bounds_hold(name, options):
    *_, last = soak(envs.game(name, **options), 120_000)
    assert last.games > 0


@pytest.mark.parametrize(("name", "options"), HOUSES)
def test_a_record_keeps_the_rules_and_the_deck(name, options):
    game, deal = envs.game(name, **options), envs.Deal("train", 4, 2)
    states, actions = played(game, deal)
    record = envs.make_record(game, deal, actions)
    *_, last = envs.replay(record)
    assert record["options"]["harvesters"] == options["harvesters"]
    assert last.game.deck == game.deck_of(deal)
    assert last.outcome() == states.outcome()
    np.testing.assert_array_equal(last.observations, states.observations)
    assert "Plain" in drawing.text(last) and "No ability" in drawing.svg(last)


def test_random_decks_cover_the_family_and_stay_inside_it():
    game = envs.game("sour_solo", cards="random")
    seen = game.layout.split(envs.States.lanes(game, 4000, seed=0).observations)
    worths, sizes, lacks = seen["card_vp"], seen["card_left"], seen["card_lacks"]
    np.testing.assert_array_equal(sizes, lacks.sum(axis=1))
    copies = np.array([(worths == vp).sum(axis=1) for vp in (3, 6, 9)])
    assert copies.min(axis=1).tolist() == [4] * 3 and copies.max(axis=1).tolist() == [28] * 3
    np.testing.assert_allclose(copies.mean(axis=1), 12, atol=0.3)
    assert [(sizes[worths == vp].min(), sizes[worths == vp].max()) for vp in (3, 6, 9)] == [
        (1, 6),
        (2, 10),
        (3, 14),
    ]
    trees = lacks[:, 4].any(axis=1)
    assert trees.mean() == pytest.approx(1 / 4, abs=0.02)
    assert lacks[trees, 4].sum() / sizes[trees].sum() == pytest.approx(1 / 12, abs=0.005)
    assert ((lacks[:, :4] > 0).sum(axis=1).max(axis=1) == 1).mean() == pytest.approx(1 / 4, abs=0.02)
    np.testing.assert_allclose(lacks[:, :4].sum(axis=(0, 2)) / lacks[:, :4].sum(), 1 / 4, atol=0.01)


def test_the_deal_fixes_a_random_deck_and_a_search_keeps_it():
    game = envs.game("sour_solo", cards="random")
    batch = envs.batch(game, 2, seed=3)
    batch.restart()
    decks = [game.deck_of(deal) for deal in batch.states().deals]
    assert decks[0] != decks[1] and decks[0] != game.deck_of(envs.Deal("train", 3))
    fixed = envs.States(envs.game("sour_solo", cards=decks[1]), batch.states().deals[1:])
    np.testing.assert_array_equal(fixed.observations[0], batch.observations[1])
    np.testing.assert_array_equal(batch.view().sample(seed=1).observations, batch.observations)


@pytest.mark.parametrize("size", [2, 6])
def test_the_sour_opponent_stacks_up_to_her_set(size):
    batch, highest = envs.batch("sour_solo", 64, sour_set=size), 0
    for _ in range(150):
        batch.step(batch.random_actions())
        highest = max(highest, batch.game.layout.split(batch.observations)["sour_stacks"].max())
    assert highest == size


def test_a_house_rule_widens_only_its_own_bounds():
    usual = envs.game("sour_solo").layout
    house = envs.game("sour_solo", confectioner="plain", sour="plain", sour_set=5, harvesters=13).layout
    wider = {new.name: new.high for old, new in zip(usual.fields, house.fields, strict=True) if old != new}
    assert wider == {"sour": 6, "sour_stacks": 5, "own_confectioner": 5}
    np.testing.assert_array_equal(house.scale, usual.scale)


def test_the_target_follows_bronze_unless_it_is_given():
    game = envs.game("sour_solo", awards=[-200, -100, 900])
    assert game.options["target"] == -200
    assert envs.game(game, awards=[1, 2, 3]).options["target"] == 1
    assert envs.game(envs.game(game, target=7), awards=[1, 2, 3]).options["target"] == 7
    outcome = played(game, envs.Deal("train", 0))[0].outcome()
    assert (outcome["award"], outcome["winners"]) == ("silver", [0])


@pytest.mark.parametrize(
    "options",
    [{"harvesters": 1}, {"harvesters": 14}, {"sour_set": 7}, {"awards": [40, 50]}, {"awards": [50, 40, 60]}],
)
def test_a_house_rule_out_of_range_is_refused(options):
    with pytest.raises(ValueError, match=f"^{next(iter(options))} must be"):
        envs.game("sour_solo", **options)
