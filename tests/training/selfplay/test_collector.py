"""The public parts of self-play: the collector, and the advantages against a plain twin."""

import dataclasses

import numpy as np
import pytest
from support import every_table

from meadowgym import training


def uniform(game, values=None):
    chance = np.random.default_rng(0)

    def policy(observations, masks):
        shape = len(masks), game.players
        return np.zeros(masks.shape), chance.normal(size=shape) if values is None else np.full(shape, values)

    return policy


def collect(name, steps, games=6, **options):
    collector = training.Collector(name, games, seed=1, threads=1, **options)
    return collector.collect(uniform(collector.game), steps)


def test_collectors_play_the_same_games_only_if_they_are_given_the_same_seed():
    def games(**seed):
        return set(training.Collector("dandelions", 4, threads=1, **seed).view().tags.tolist())

    assert not games() & games() and games(seed=0) == games(seed=0)


def plain_advantage(rollout, step, game, gamma, gae_lambda):
    """GAE's sum of discounted errors, from one move along its seat's later moves."""
    steps, _, players = rollout.values.shape
    seat, total, weight = rollout.seats[step, game], 0.0, 1.0
    error = -rollout.values[step, game, 0]
    for now in range(step, steps):
        if now > step and rollout.seats[now, game] == seat:
            value = rollout.values[now, game, 0]
            total += weight * (error + gamma * value)
            error, weight = -value, weight * gamma * gae_lambda
        error += rollout.rewards[now, game, seat]
        if rollout.done[now, game]:
            return total + weight * error
    place = (seat - rollout.last_seats[game]) % players
    return total + weight * (error + rollout.last_values[game, place] * (gamma if place == 0 else 1))


@every_table
def test_advantages_run_along_each_seats_own_moves(name, options):
    rollout = collect(name, 60, reward="score", **options)
    gains, returns = training.advantages(rollout, gamma=0.97, gae_lambda=0.8)
    plain = [[plain_advantage(rollout, step, game, 0.97, 0.8) for game in range(6)] for step in range(60)]
    np.testing.assert_allclose(gains, plain, atol=1e-3)
    np.testing.assert_allclose(returns[..., 0] - rollout.values[..., 0], gains, atol=1e-5)


def test_with_lambda_1_every_seats_return_is_its_result():
    rollout = collect("dandelions", 150, players=3)
    _, returns = training.advantages(rollout, gae_lambda=1)
    end = rollout.done[:, 0].argmax()
    assert rollout.done[end, 0]
    for step in range(end + 1):
        by_place = np.roll(rollout.rewards[end, 0], -rollout.seats[step, 0])
        np.testing.assert_allclose(returns[step, 0], by_place, atol=1e-6)


@every_table
def test_moves_are_legal_and_drawn_by_the_policy(name, options):
    rollout = collect(name, 20, **options)
    assert np.take_along_axis(rollout.masks, rollout.actions[..., None], axis=2).all()
    np.testing.assert_allclose(rollout.log_probs, -np.log(rollout.masks.sum(axis=2)), atol=1e-5)
    assert rollout.learned.all()


def test_an_opponents_moves_are_marked():
    rollout = collect("dandelions", 200, games=8, opponent="greedy", opponent_share=0.5)
    assert rollout.learned[:, 4:].all()
    assert rollout.learned[:, :4].mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (lambda seen, masks: (np.zeros((6, 2)), np.zeros((6, 2))), "logits must have shape"),
        (lambda seen, masks: (np.zeros(masks.shape), np.zeros(6)), r"values must have shape \(6, 2\)"),
        (lambda seen, masks: (np.full(masks.shape, np.nan), np.zeros((6, 2))), "not finite"),
    ],
)
def test_a_policy_that_answers_wrongly_is_named(policy, message):
    with pytest.raises(ValueError, match=message):
        training.Collector("dandelions", 6).collect(policy, 2)


@pytest.mark.parametrize(("field", "change"), [("seats", lambda a: a + 2), ("rewards", lambda a: a[1:])])
def test_a_rollout_that_does_not_fit_together_is_refused(field, change):
    rollout = collect("dandelions", 4)
    with pytest.raises(ValueError, match=f"the rollout's {field}"):
        training.advantages(dataclasses.replace(rollout, **{field: change(getattr(rollout, field))}))
