"""Gymnasium's contract for a vector env. Its own SyncVectorEnv over single envs is the reference."""

import copy
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode

from meadowgym import agents, envs
from meadowgym.envs.records.format import last_position

pytestmark = pytest.mark.filterwarnings("error")
every_mode = pytest.mark.parametrize("mode", AutoresetMode)


def make(name="dandelions", games=4, **options):
    return gymnasium.make_vec(f"meadowgym/{name}-v0", games, **options)


class WithoutLabels(gymnasium.Wrapper):
    """A vector env gives text only with the last step of a game."""

    def reset(self, **arguments):
        observation, info = self.env.reset(**arguments)
        return observation, {key: info[key] for key in ("action_mask", "seat")}

    def step(self, action):
        *result, info = self.env.step(action)
        return *result, info if info["ended_by"] else {key: info[key] for key in ("action_mask", "seat")}


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for key in theirs:
            assert_same(ours[key], theirs[key])
    elif isinstance(theirs, tuple) or getattr(theirs, "dtype", None) is np.dtype(object):
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other)
    else:
        assert np.array_equal(ours, theirs)


@every_mode
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("dandelions", {"players": 3, "reward": "score", "opponent": agents.load("random", seed=2)}),
        ("dreadful_meadows", {"max_rounds": 4}),
        ("sour_solo", {}),
    ],
)
def test_every_mode_matches_gymnasiums_own_vector_env(name, options, mode):
    warnings.filterwarnings("ignore", "An illegal action forfeited")
    ours = make(name, autoreset_mode=mode, **options)
    theirs = make(
        name,
        vectorization_mode="sync",
        vector_kwargs={"autoreset_mode": mode},
        wrappers=[WithoutLabels],
        **options,
    )
    assert ours.metadata["autoreset_mode"] is mode and ours.observation_space == theirs.observation_space
    assert_same(ours.reset(seed=[5, 6, 7, 8]), theirs.reset(seed=5))
    endings = 0
    for step in range(160):
        actions = ours.view().random_actions(1)
        if step == 3:
            actions[1] = np.argmin(ours.action_masks()[1])
        result = ours.step(actions)
        assert_same(result, theirs.step(actions))
        ended = result[2] | result[3]
        endings += ended.sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            assert_same(*(env.reset(options={"reset_mask": ended})[0] for env in (ours, theirs)))
    assert endings >= 4


def test_next_step_ignores_the_action_after_an_ending():
    env = make(illegal="raise")
    env.reset(seed=0)
    for _ in range(11):
        terminated = env.step(env.view().random_actions())[2]
    assert terminated.all()
    _, rewards, terminated, _, info = env.step([-1, 1, 99, 0])
    assert not rewards.any() and not terminated.any() and info["action_mask"].any(axis=1).all()


def test_disabled_reads_the_reset_mask_without_popping_it():
    env = make(autoreset_mode="Disabled")
    env.reset(seed=0)
    for _ in range(11):
        env.step(env.view().random_actions())
    options = {"reset_mask": np.array([True, False, True, True])}
    env.reset(options=options)
    assert "reset_mask" in options and env.states().done.tolist() == [False, True, False, False]
    with pytest.raises(ResetNeeded, match="games 1 are over"):
        env.step(env.view().random_actions())
    env.reset(seed=9, options={"reset_mask": ~options["reset_mask"]})
    assert [(deal.seed, deal.episode) for deal in env.states().deals] == [(0, 1), (9, 0), (0, 1), (0, 1)]


def test_neighbouring_seeds_and_splits_share_no_games():
    openings = [
        make("sour_solo", 64, split=split).reset(seed=seed)[0]
        for split, seed in [("train", 0), ("train", 1), ("validation", 0), ("test", 0)]
    ]
    assert len(np.unique(np.concatenate(openings), axis=0)) == 4 * 64


def test_seats_are_shared_out_evenly():
    assert np.bincount(make(games=9, players=3).reset(seed=0)[1]["seat"]).tolist() == [3, 3, 3]


def test_results_of_different_calls_share_no_memory():
    env = make(autoreset_mode=AutoresetMode.SAME_STEP)
    results, copies = [env.reset(seed=0)], []
    for _ in range(24):
        copies.append(copy.deepcopy(results[-1]))
        results.append(env.step(env.view().random_actions()))
    assert_same(tuple(results[:-1]), tuple(copies))


@pytest.mark.parametrize(
    ("actions", "options", "error", "message"),
    [
        ([0, 0, 0], {}, ValueError, r"shape \(4,\)"),
        (np.zeros(4), {}, TypeError, "integer dtype"),
        ([0, 0, 18, 0], {}, ValueError, "action 18 is outside 0 to 17 in game 2"),
        ([0, -1, 0, 0], {}, ValueError, "action -1 is outside 0 to 17 in game 1"),
        ([1, 1, 1, 1], {"illegal": "raise"}, envs.IllegalMoveError, "in game 0; seat 0 may play"),
    ],
)
def test_wrong_actions_change_no_game(actions, options, error, message):
    env = make(**options)
    before = env.reset(seed=0)[0]
    with pytest.raises(error, match=message):
        env.step(actions)
    assert (env.states().observations == before).all()


def test_wrong_modes_masks_and_seeds_are_named():
    with pytest.raises(ValueError, match="NextStep, SameStep, Disabled"):
        make(autoreset_mode="never")
    with pytest.raises(ValueError, match=r"bool with shape \(4,\)"):
        make().reset(options={"reset_mask": [0, 1]})
    with pytest.raises(ValueError, match="one seed or 4"):
        make().reset(seed=[1, 2])
    with pytest.raises(ResetNeeded):
        make().step([0, 0, 0, 0])


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_each_finished_game_is_recorded_once(mode, tmp_path):
    env = make(players=3, autoreset_mode=mode, record=tmp_path / "games.jsonl")
    env.reset(seed=0)
    scores = []
    for _ in range(30):
        *_, terminated, _, info = env.step(env.view().random_actions())
        if terminated.any():
            scores += info.get("final_info", info)["scores"][terminated].tolist()
    replayed = [last_position(record) for record in envs.read_records(tmp_path / "games.jsonl")]
    assert len(scores) == 8 and sorted(last.scores[0].tolist() for last in replayed) == sorted(scores)


def test_the_stock_vector_wrappers_fit():
    """Each has an env of its own, as Gymnasium 1.2.0 cannot stack these two."""
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(make(reward="score", render_mode="ansi"))
    listed = gymnasium.wrappers.vector.DictInfoToList(make(reward="score"))
    env.reset(seed=0)
    listed.reset(seed=0)
    for _ in range(11):
        actions = env.unwrapped.view().random_actions()
        stacked, infos = env.step(actions)[4], listed.step(actions)[4]
    assert stacked["episode"]["r"].tolist() == [info["score"] for info in infos]
    assert len(set(env.render())) == 4
