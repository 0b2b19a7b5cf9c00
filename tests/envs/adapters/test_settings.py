"""The arguments, reset options and habits that all the envs share."""

import copy
import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode

from meadowgym import agents, envs
from meadowgym.agents.weights.choice import SHIPPED
from meadowgym.training.vec_env import MeadowVecEnv

pytestmark = pytest.mark.filterwarnings("error::UserWarning:meadowgym")
DANDELIONS = "meadowgym/dandelions-v0"
DEAL, OTHER_DEAL = envs.Deal("test", 41, 2, 5), envs.Deal("train", 1)
KINDS = {
    "aec": envs.aec,
    "single": lambda name, **options: gymnasium.make(f"meadowgym/{name}-v0", **options),
    "vector": lambda name, **options: gymnasium.make_vec(f"meadowgym/{name}-v0", 3, **options),
    "same step": lambda name, **options: KINDS["vector"](name, autoreset_mode="SameStep", **options),
    "sb3": lambda name, **options: MeadowVecEnv(name, 3, **{"seed": 0} | options),
}
SHORT = {"dandelions": {}, "dreadful_meadows": {"max_rounds": 2}, "sour_solo": {"max_rounds": 3}}
every_kind = pytest.mark.parametrize("kind", KINDS)
every_game = pytest.mark.parametrize("name", SHORT)


def sights(kind, env, steps=30):
    """The observation and the info of each step, through the ends of games."""
    first = env.reset() if kind == "sb3" else env.reset(seed=0)
    if kind in ("single", "vector", "same step"):
        yield first
    for _ in range(steps):
        over, actions = env.states().done.all(), env.view().random_actions()
        if kind == "aec":
            seen, *_, info = env.last()
            yield seen["observation"], info
            env.reset() if over else env.step(actions[0])
        else:
            result = (
                env.reset()
                if over and kind == "single"
                else env.step(actions[0 if kind == "single" else ...])
            )
            yield result[0], result[-1][0] if kind == "sb3" else result[-1]


def form(value):
    if isinstance(value, dict):
        extras = ("terminal_observation", "TimeLimit.truncated", "episode")  # Stable-Baselines3's own
        return {key: form(inner) for key, inner in value.items() if key not in extras}
    array = np.asarray(value)
    assert array.dtype.kind in "biuf", f"{value!r} is not numeric"
    return array.shape, array.dtype


@every_kind
@every_game
def test_numeric_infos_keep_one_form_and_the_full_ones_numbers(kind, name):
    full, numeric = (KINDS[kind](name, infos=infos, **SHORT[name]) for infos in ("full", "numeric"))
    forms, endings = [], 0
    for (_, whole), (_, info) in zip(sights(kind, full), sights(kind, numeric), strict=True):
        forms.append(form(info))
        whole, info = whole.get("final_info", whole), info.get("final_info", info)
        endings += "score" in whole
        points = {f"points_{source}": value for source, value in whole.get("points", {}).items()}
        for key in ("score", "is_success", *(key for key in points if not key.startswith("points__"))):
            assert np.all(info[key] == (whole | points).get(key, 0))
    assert endings and all(later == forms[0] for later in forms)


def test_numeric_infos_keep_their_form_through_a_forfeit():
    env = KINDS["single"]("dandelions", infos="numeric")
    _, first = env.reset(seed=0)
    with pytest.warns(UserWarning, match="forfeited"):
        *_, last = env.step(first["action_mask"].argmin())
    assert form(last) == form(first) and last["forfeit"] and last["points_forfeit"] == last["score"] == -1


@every_kind
@every_game
@pytest.mark.parametrize("observation", ["raw", "float32"])
def test_float_observations_are_the_same_numbers_or_the_scaled_ones(kind, name, observation):
    plain, floats = (KINDS[kind](name, observation=one, **SHORT[name]) for one in ("int8", observation))
    space = floats.state_space if kind == "aec" else getattr(floats, "single_observation_space", None)
    space, scale = space or floats.observation_space, 1 if observation == "raw" else plain.game.layout.scale
    for (whole, info), (scaled, other) in zip(sights(kind, plain), sights(kind, floats), strict=True):
        assert (whole.dtype, scaled.dtype, space.dtype) == (np.int8, np.float32, np.float32)
        assert (scaled == whole * scale).all() and all(row in space for row in np.atleast_2d(scaled))
        for key in info.keys() & {"terminal_observation", "final_obs"}:
            rows = info.get("_final_obs", ...)
            assert (np.stack(other[key][rows]) == np.stack(info[key][rows]) * scale).all()


@every_kind
def test_observations_are_unscaled_by_default_and_float32_except_in_pettingzoo(kind):
    usual, whole = KINDS[kind]("dandelions"), KINDS[kind]("dandelions", observation="int8")
    (seen, _), (expected, _) = next(sights(kind, usual)), next(sights(kind, whole))
    assert seen.dtype == (np.int8 if kind == "aec" else np.float32) and (seen == expected).all()


def sent_to_a_worker(env):
    """Pickled with arrays that come back read-only, as with Ray."""
    buffers = []
    data = pickle.dumps(env, protocol=5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[bytes(buffer) for buffer in buffers])


@pytest.mark.parametrize("kind", [*KINDS, "batch", "batch in place"])
def test_a_pickle_goes_on_recording_and_a_deep_copy_records_nothing(kind, tmp_path):
    def play(env, moves):
        for _ in range(moves):
            env.step(env.view().random_actions()[0 if kind in ("aec", "single") else ...])

    path = tmp_path / "games.jsonl"
    if kind in KINDS:
        env = KINDS[kind]("dandelions", record=path)
        env.reset()
    else:
        env = envs.batch("dandelions", 3, record=path, copy=False, in_place=kind != "batch")
    left = (22 if kind in ("aec", "batch", "batch in place") else 11) - 4
    play(env, 4)
    play(copy.deepcopy(env), left)
    assert not path.read_text()
    play(sent_to_a_worker(env), left)
    sent = path.read_text()
    assert len(sent.splitlines()) == len(env.states())
    play(env, left)
    assert path.read_text() == 2 * sent


def test_torchrl_plays_whole_games():
    torchrl = pytest.importorskip("torchrl.envs")
    env = KINDS["aec"]("dandelions", infos="numeric")
    wrapped = torchrl.PettingZooWrapper(env, use_mask=True, categorical_actions=True, seed=0)
    assert wrapped.rollout(30, break_when_any_done=False)["next", "done"].any()


def test_numpy_to_torch_plays_whole_games():
    pytest.importorskip("array_api_compat")
    env = gymnasium.wrappers.vector.NumpyToTorch(KINDS["same step"]("dandelions", infos="numeric"))
    _, info = env.reset(seed=0)
    for _ in range(11):
        *_, info = env.step(info["action_mask"].argmax(1))
    assert info["final_info"]["score"].all()


def test_minari_stores_games_with_their_infos(tmp_path, monkeypatch):
    minari = pytest.importorskip("minari")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env = minari.DataCollector(KINDS["single"]("dandelions", infos="numeric"), record_infos=True)
    _, info = env.reset()  # it draws a seed of 64 bits
    for _ in range(11):
        *_, info = env.step(int(info["action_mask"].argmax()))
    with warnings.catch_warnings(action="ignore"):
        (episode,) = env.create_dataset("dandelions/one-v0")
    assert episode.infos["score"][-1] == info["score"]


def test_vector_envs_play_the_deals_that_they_are_given():
    vector, sb3 = KINDS["vector"]("dandelions"), KINDS["sb3"]("dandelions")
    for given, deals in ((DEAL, [DEAL] * 3), ([DEAL, OTHER_DEAL, DEAL], [DEAL, OTHER_DEAL, DEAL])):
        vector.reset(options={"deal": given, "unknown": 1})
        assert vector.states().deals == deals
    vector.reset(options={"deal": OTHER_DEAL, "reset_mask": np.array([True, False, False])})
    assert vector.states().deals == [OTHER_DEAL, OTHER_DEAL, DEAL]
    with pytest.raises(ValueError, match="one deal or 3, not 2"):
        vector.reset(options={"deal": [DEAL, DEAL]})
    sb3.set_options([{}, {"deal": DEAL}, {"unknown": 1}])
    sb3.reset()
    assert sb3.states().deals == [envs.Deal("train", 0, 0), DEAL, envs.Deal("train", 0, 2)]


@pytest.mark.parametrize("name", ["opponent", "seat", "illegal", "split", "players", "reward", "game"])
def test_a_setting_of_a_live_env_is_refused(name):
    wrapped = gymnasium.wrappers.TimeLimit(KINDS["single"]("dandelions"), 5)
    vector, sb3 = KINDS["vector"]("dandelions"), KINDS["sb3"]("dandelions")
    for setter in (wrapped.set_wrapper_attr, sb3.set_attr, vector.__setattr__):
        with pytest.raises(AttributeError, match=f"{name} cannot be changed"):
            setter(name, 1)


def test_an_aec_env_gains_no_seat_and_no_other_game():
    env = KINDS["aec"]("dandelions")
    env.reset()
    env.possible_agents += ["a", "b", "c"]
    with pytest.raises(ValueError, match="one of player_0, player_1, not 'c'"):
        env.observe("c")
    with pytest.raises(AttributeError, match="game cannot be changed"):
        env.game = envs.game("sour_solo")


@pytest.mark.parametrize("opponent", [None, "random"])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_max_episode_steps_truncates_a_vector_env_and_a_single_env_alike(mode, opponent):
    vector = KINDS["vector"]("dandelions", max_episode_steps=3, autoreset_mode=mode, opponent=opponent)
    single = KINDS["single"]("dandelions", max_episode_steps=3)
    vector.reset(seed=0), single.reset(seed=0)
    for step in (1, 2, 3):
        actions = vector.view().random_actions()
        observations, _, terminated, truncated, info = vector.step(actions)
        assert not terminated.any() and truncated.tolist() == [step == 3] * 3
        observation, *_, alone = single.step(actions[0])
        assert (info.get("final_obs", observations)[0] == observation).all()
    final = info.get("final_info", info)
    assert set(final["ended_by"]) == {"max_episode_steps"}
    for key in ("ended_by", "seat", "score", "scores", "is_success", "forfeit"):
        assert final[key][0] == alone[key]


def test_a_game_that_is_cut_at_max_episode_steps_is_recorded(tmp_path):
    paths = {kind: tmp_path / f"{kind}.jsonl" for kind in ("single", "vector", "sb3")}
    for kind, path in paths.items():
        env = KINDS[kind]("dandelions", max_episode_steps=3, record=path)
        env.reset() if kind == "sb3" else env.reset(seed=0)
        for _ in range(3):
            env.step(env.unwrapped.view().random_actions()[0 if kind == "single" else ...])
    single, vector, sb3 = (next(iter(envs.read_records(path))) for path in paths.values())
    assert single == vector == sb3 and len(single["moves"]) == 6


def test_max_cycles_truncates_once_every_agent_has_moved_so_often():
    env = KINDS["aec"]("dandelions", players=3, max_cycles=2)
    env.reset(seed=0)
    for _ in env.agent_iter():
        seen, _, terminated, truncated, info = env.last()
        env.step(None if truncated else seen["action_mask"].argmax())
    assert (terminated, info["ended_by"], len(env.record()["moves"])) == (False, "max_cycles", 6)


def test_none_in_a_list_of_seeds_leaves_that_game_unseeded():
    env = KINDS["vector"]("dandelions")
    env.reset(seed=5)
    env.reset(seed=[3, None, 4])
    assert env.states().deals == [envs.Deal("train", 3), envs.Deal("train", 5, 1, 1), envs.Deal("train", 4)]


@pytest.mark.parametrize("seed", [2**63, np.uint64(2**64 - 1), 2**127])
def test_a_large_seed_deals_one_game_of_its_own_in_every_interface(seed):
    made = [KINDS[kind]("dandelions") for kind in ("aec", "single", "vector")]
    for env in made:
        env.reset(seed=seed)
    made += [KINDS["sb3"]("dandelions", seed=seed), envs.batch("dandelions", 1, seed=seed)]
    (deal,) = {env.states().deals[0] for env in made}
    assert deal.seed not in (0, int(seed) % 2**63)


@pytest.mark.parametrize("kind", ["single", "vector"])
def test_np_random_seed_repeats_an_unseeded_game(kind):
    env, again = KINDS[kind]("dandelions"), KINDS[kind]("dandelions")
    env.reset()
    again.reset(seed=env.np_random_seed)
    assert env.states().deals == again.states().deals


def test_an_opponent_may_be_named_so_that_a_spec_goes_through_json():
    named = gymnasium.make(EnvSpec.from_json(gymnasium.make(DANDELIONS, opponent="greedy").spec.to_json()))
    loaded = gymnasium.make(DANDELIONS, opponent=agents.load("greedy"))
    np.testing.assert_equal(list(sights("single", named)), list(sights("single", loaded)))


def test_an_opponent_may_be_a_path():
    by_path = gymnasium.make(DANDELIONS, opponent=SHIPPED / "ppo-dandelions-2.npz")
    by_name = gymnasium.make(DANDELIONS, opponent="ppo")
    np.testing.assert_equal(list(sights("single", by_path)), list(sights("single", by_name)))


@pytest.mark.parametrize("kind", ["aec", "single", "vector"])
def test_render_warns_without_a_mode_and_heeds_one_that_is_set_later(kind):
    env = KINDS[kind]("dandelions")
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="render_mode"):
        assert env.render() is None
    env.render_mode = "ansi"
    assert len(env.render())


def test_reset_infos_tell_the_seats_and_no_seed_draws_one():
    env, other = (KINDS["sb3"]("dandelions", seed=None) for _ in range(2))
    for _ in sights("sb3", env, steps=12):
        assert [info["seat"] for info in env.reset_infos] == env.states().seats.tolist()
    assert env.states().deals[0].seed != other.states().deals[0].seed
