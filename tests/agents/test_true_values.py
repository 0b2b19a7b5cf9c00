"""What `value` and `champion` say of a position is so."""

import numpy as np
import pytest

from meadowgym import agents, envs


def after(states, agent, moves):
    for _ in range(moves):
        states.step(agent.act(envs.View(states)))
    return states


@pytest.mark.parametrize("player", ["value", "easy", "greedy"])
def test_the_forecast_of_value_is_what_it_goes_on_to_score(player):
    value = agents.load("value")
    states = after(envs.States.lanes(envs.game("sour_solo"), 600, 1, "validation"), agents.load(player), 40)
    forecasts = np.nanmax(value.values(envs.View(states)), axis=1)
    while not states.done.all():
        after(states, value, 1)
    assert abs(np.mean(forecasts - states.scores[:, 0])) < 1.5


@pytest.mark.parametrize(("name", "moves"), [("sour_solo", 30), ("dreadful_meadows", 30)])
def test_the_champion_gives_its_own_estimates_and_nan_for_moves_that_it_did_not_search(name, moves):
    value, champion = agents.load("value"), agents.load("champion:simulations=12")
    view = envs.View(after(envs.States.lanes(envs.game(name), 24, 1), value, moves))
    looks, estimates, actions = value.values(view), champion.values(view), champion.act(view)
    best = np.nanmax(estimates, axis=1)
    assert (estimates[np.arange(24), actions] == best).all()
    assert (abs(best - np.nanmax(looks, axis=1)) > 1e-3).all()
    assert (np.isfinite(looks) & np.isnan(estimates)).any() and np.isnan(estimates[~view.masks]).all()


def test_two_rivals_see_one_game_alike():
    """A seat's lead after its turn is about what its rival then expects to trail by."""
    value, gaps = agents.load("value"), []
    states = after(envs.States.lanes(envs.game("dreadful_meadows"), 100, 1), value, 20)
    for _ in range(10):
        seats, before = states.seats.copy(), np.nanmax(value.values(envs.View(states)), axis=1)
        later = np.nanmax(value.values(envs.View(after(states, value, 1))), axis=1)
        gaps += list((before + later)[states.seats != seats])
    assert len(gaps) > 50 and abs(np.mean(gaps)) < 4  # with the cost of the rounds, it would be far below 0


def test_the_dandelions_champion_is_not_sure_on_a_few_rolls():
    """With 14 dice left, another seed draws other rolls."""
    view = envs.View(after(envs.States.lanes(envs.game("dandelions"), 12, 1), agents.load("value"), 8))
    one, other = (np.nanmax(agents.load("champion", seed).values(view), axis=1) for seed in (0, 1))
    assert 0 < abs(one - other).mean() < 0.08


@pytest.mark.parametrize(
    ("name", "options"),
    [("dreadful_meadows", {"confectioners": ["plain", "jack"]}), ("sour_solo", {"sour_set": 3})],
)
def test_the_shipped_values_play_house_rules(name, options):
    view = envs.View(envs.States.lanes(envs.game(name, **options), 2, 0))
    assert np.isfinite(agents.load("value").values(view)).any(axis=1).all()
