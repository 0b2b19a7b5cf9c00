"""What holds in every game and for every player count, under seeded random play."""

import itertools
from collections import Counter

import gymnasium
import numpy as np
import pytest
from support import conformance_games, every_table

from meadowgym import envs
from meadowgym.envs.dreadful_meadows.state import CONFECTIONER_NAMES
from meadowgym.envs.engine import kernels
from meadowgym.envs.testing.invariants import check_invariants
from meadowgym.training.vec_env import MeadowVecEnv


def positions(name, options, games=24, seed=0):
    """The same `States`, at the opening and after each move, until all of its games are over."""
    states = envs.States.lanes(envs.game(name, **options), games, seed)
    yield states
    while not states.done.all():
        states.step(states.random_actions())
        yield states


def assert_in_bounds(states):
    layout = states.game.layout
    for seat in range(states.game.players):
        seen = states.observe(seat)
        outside = (seen < layout.low) | (seen > layout.high)
        assert not outside.any(), [field for field, flags in layout.split(outside).items() if flags.any()]


def assert_uniform(counts, weights=None):
    """A chi-squared test that a fair draw fails less than once in 10,000 times."""
    counts = np.asarray(counts, float)
    weights = np.ones(len(counts)) if weights is None else np.asarray(weights)
    expected, freedom = counts.sum() * weights / weights.sum(), len(counts) - 1
    assert ((counts - expected) ** 2 / expected).sum() < freedom + 5 * (2 * freedom) ** 0.5 + 7, counts


@every_table
def test_components_are_conserved_and_observations_stay_in_bounds(name, options):
    for states in positions(name, options):
        check_invariants(states)
        assert_in_bounds(states)
        assert (states.masks.any(axis=1) == ~states.done).all()


@pytest.mark.parametrize("name", envs.GAMES)
def test_observations_stay_in_bounds_in_extreme_games(name):
    games = conformance_games(name)
    by_patches = sorted(games, key=lambda game: sum(move.startswith("place") for move in game["moves"]))
    by_score = sorted(games, key=lambda game: max(game["expect"]["scores"]))
    for record in by_patches[-2:] + by_score[:1] + by_score[-2:]:
        for states in itertools.islice(envs.replay(record), 0, None, 3):
            assert_in_bounds(states)


@every_table
def test_masks_the_legality_check_and_move_text_agree(name, options):
    for states in itertools.islice(positions(name, options, games=1), 0, 400, 9):
        if states.done[0]:
            break
        every_action = np.arange(states.game.num_actions)
        row = np.zeros(1, np.int64)
        passes = [
            kernels.first_illegal(states._records, row, row + a) == kernels.ALL_LEGAL for a in every_action
        ]
        assert passes == states.masks[0].tolist()
        moves = states.legal_moves()
        assert list(moves.values()) == every_action[passes].tolist()
        assert all(states.parse_move(states.move_text(action).upper()) == action for action in moves.values())


@every_table
def test_a_view_and_its_samples_owe_nothing_to_the_hidden_order(name, options):
    for states in itertools.islice(positions(name, options, games=4), 0, None, 15):
        reshuffled = states.copy()
        reshuffled.redraw(seed=1)
        for seat in range(states.game.players):
            assert (reshuffled.observe(seat) == states.observe(seat)).all()
        assert (reshuffled._records["chance"] != states._records["chance"]).all()
        reshuffled._records["tag"] = states._records["tag"]  # public, but new with each redraw
        one, other = envs.View(states), envs.View(reshuffled)
        assert one._states._records.tobytes() == other._states._records.tobytes()
        assert one.sample(2, 3)._records.tobytes() == other.sample(2, 3)._records.tobytes()


@every_table
def test_reused_buffers_keep_no_stale_bytes(name, options):
    batch = envs.batch(name, 4, copy=False, **options)
    for _ in range(300):
        batch.observations[:], batch.masks[:] = 77, True
        batch.step(batch.random_actions())
        clean = batch.observations.copy(), batch.masks.copy()
        assert (clean[0] == batch.states().observations).all() and (clean[1] == batch.states().masks).all()


@every_table
@pytest.mark.parametrize("reward", ["win", "score"])
def test_rewards_sum_as_documented(name, options, reward):
    batch = envs.batch(name, 32, autoreset=False, reward=reward, **options)
    totals, players = 0, batch.game.players
    while not batch.done.all():
        result = batch.step(batch.random_actions())
        totals += result.rewards
        assert reward == "score" or not result.rewards[~result.terminated].any()
    ends = batch.states()
    assert np.allclose(totals, ends.returns)
    if reward == "score":
        assert (totals == ends.scores).all()
    elif players == 1:
        assert (totals == np.where(ends.scores >= 40, 1, -1)).all()
    else:
        won = ends.winners[ends.terminated]
        assert np.allclose(
            totals[ends.terminated], (players * won / won.sum(1, keepdims=True) - 1) / (players - 1)
        )
        assert np.allclose(totals.sum(axis=1), 0, atol=1e-6)


def openings(name, games=6000, **options):
    states = envs.States.lanes(envs.game(name, **options), games, seed=1)
    return states, states.game.layout.split(states.observations)


def test_dice_are_fair_and_independent():
    _, seen = openings("dandelions")
    for owner in ("own", "rival1"):
        assert_uniform(seen[f"{owner}_hand"].sum(axis=0))
    assert abs(seen["own_hand"][:, 5].var() - 11 * (1 / 6) * (5 / 6)) < 0.12
    assert abs(np.corrcoef(seen["own_hand"][:, 5], seen["rival1_hand"][:, 5])[0, 1]) < 0.06


@pytest.mark.parametrize("sampled", [False, True], ids=["dealt", "sampled"])
def test_every_place_in_the_bag_and_the_pile_is_fair(sampled):
    states, _ = openings("sour_solo")
    if sampled:
        states = envs.View(states, [0]).sample(seed=1, count=len(states))
    records = states._records
    kinds = records["bag_counts"][:, 1:].mean(axis=0)
    for place in (4, 5, 20, 37):
        assert_uniform(np.bincount(records["bag"][:, place], minlength=6)[1:][kinds > 0], kinds[kinds > 0])
    for place in (3, 4, 20, 35):
        assert_uniform(list(Counter(records["pile"][:, place].tolist()).values()))
        assert len(set(records["pile"][:, place])) == (33 if sampled else 36)


def test_hands_and_confectioners_are_drawn_fairly():
    states, seen = openings("sour_solo")
    assert_uniform(seen["own_card_open"].sum(axis=0))
    assert_uniform(np.bincount(seen["own_confectioner"] * 5 + seen["sour"] - 1, minlength=25))
    states, _ = openings("dreadful_meadows", 2000, confectioners=[None, "igor", None])
    tables = Counter(tuple(outcome["confectioners"]) for outcome in states.game.outcomes(states._records))
    others = set(CONFECTIONER_NAMES) - {"igor"}
    assert tables.keys() == {(first, "igor", last) for first, last in itertools.permutations(others, 2)}
    assert_uniform(list(tables.values()))


@every_table
def test_random_actions_are_uniform(name, options):
    states = max((states.copy() for states in positions(name, options, games=1)), key=lambda s: s.masks.sum())
    many = envs.View(states).sample(seed=0, count=4000)
    assert_uniform(np.bincount(many.random_actions(), minlength=states.game.num_actions)[states.masks[0]])


@every_table
def test_all_interfaces_play_the_same_game_from_one_seed(name, options, tmp_path):
    paths = [tmp_path / f"{interface}.jsonl" for interface in ("batch", "aec", "single", "vector", "sb3")]
    env_id, seed = envs.game(name).env_id, 5
    batch = envs.batch(name, 1, seed=seed, record=paths[0], **options)
    while not len(batch.step(batch.random_actions()).ended):
        pass
    aec = envs.aec(name, record=paths[1], **options)
    single = gymnasium.make(env_id, record=paths[2], **options)
    vector = gymnasium.make_vec(env_id, 1, record=paths[3], **options)
    sb3 = MeadowVecEnv(name, 1, seed=seed, record=paths[4], **options)
    aec.reset(seed=seed), single.reset(seed=seed), vector.reset(seed=seed), sb3.reset()
    for env, path, chosen in zip((aec, single, vector, sb3), paths[1:], (0, 0, ..., ...), strict=True):
        while not path.stat().st_size:
            env.step(env.states().random_actions()[chosen])
    assert len({path.read_text() for path in paths}) == 1


@every_table
def test_results_are_the_same_bits_for_any_thread_count_and_batch_size(name, options):
    game = envs.game(name, **options)

    def run(games, threads):
        batch = envs.batch(game, games, seed=3, threads=threads)
        rewards = [batch.step(batch.random_actions()).rewards for _ in range(35)]
        return batch.observations, batch.masks, np.hstack(rewards)

    games = 3 * game.grain + 1
    alone, shared, few = run(games, 1), run(games, 3), run(5, 1)
    assert all((a == b).all() and (a[:5] == c).all() for a, b, c in zip(alone, shared, few, strict=True))
