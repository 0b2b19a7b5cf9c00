"""Batches, envs, live games and records that begin at a position."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from support import DATA

from meadowgym import agents, envs
from meadowgym.envs.records.format import extend_record, last_position

TYPED = envs.read_positions(DATA / "formats" / "positions-1.jsonc")
every_game = pytest.mark.parametrize("position", TYPED, ids=lambda position: position["game"])
SOLO, MEADOWS, DANDELIONS = TYPED
SCORES = [[21], [21, 29], [68, 82]]  # of the sample of records


def written(position):
    return envs.States.from_positions([position]).position()


def finished(position):
    states = envs.States.from_positions([position])
    states.playout()
    return states.position()


def check_record(record, position, scores):
    first, *_, last = envs.replay(record)
    assert (record["format"], first.position()) == (2, written(position))
    assert last.outcome()["scores"] == list(scores) == record["result"]["scores"]


def test_the_sample_of_format_2_replays():
    records = list(envs.read_records(DATA / "formats" / "records-2.jsonl"))
    for record, position, scores in zip(records, TYPED, SCORES, strict=True):
        check_record(record, position, scores)


@every_game
def test_a_batch_returns_to_its_positions_and_records_them(position, tmp_path):
    batch, scores = envs.batch(position["game"], [position] * 3, record=tmp_path / "games"), []
    opening = batch.observations.copy()
    while len(scores) < 7:
        result = batch.step(batch.random_actions())
        assert np.array_equal(batch.observations[result.ended], opening[result.ended])
        scores += result.scores[result.ended].tolist()
    records = list(envs.read_records(tmp_path / "games"))
    for record, own in zip(records, scores, strict=True):
        check_record(record, position, own)
    assert len({tuple(record["deal"].values()) for record in records}) == len(records)
    batch.restart()
    assert batch.states().position(2) == written(position)


@every_game
def test_a_pettingzoo_env_begins_at_a_position_for_one_episode(position):
    env = envs.aec(position["game"])
    env.reset(seed=1, options={"position": position})
    assert env.agent_selection == f"player_{written(position)['seat']}"
    for _ in env.agent_iter():
        observation, _, terminated, _, info = env.last()
        env.step(None if terminated else int(observation["action_mask"].argmax()))
    check_record(env.record(), position, info["scores"])
    env.reset()
    assert (env.record()["format"], env.states().moves[0]) == (1, 0)


@pytest.mark.parametrize(("position", "opponent"), [(SOLO, None), (MEADOWS, "greedy"), (DANDELIONS, None)])
def test_the_learner_takes_the_seat_to_move(position, opponent):
    env = gymnasium.make(f"meadowgym/{position['game']}-v0", opponent=opponent).unwrapped
    _, info = env.reset(seed=1, options={"position": position})
    assert (info["seat"], env.states().position()) == (written(position)["seat"], written(position))
    terminated = False
    while not terminated:
        _, _, terminated, _, info = env.step(info["action_mask"].argmax())
    check_record(env.record(), position, info["scores"])


def test_rewards_sum_to_the_final_score_as_in_any_game():
    env = gymnasium.make("meadowgym/sour_solo-v0")
    _, info = env.reset(seed=1, options={"position": SOLO})
    total, terminated = 0, False
    while not terminated:
        _, reward, terminated, _, info = env.step(info["action_mask"].argmax())
        total += reward
    assert total == pytest.approx(info["score"])


def test_a_vector_env_takes_one_position_or_one_for_each_game(tmp_path):
    vector = gymnasium.make_vec("meadowgym/dandelions-v0", 3, record=tmp_path / "games")
    vector.reset(seed=0, options={"position": DANDELIONS})
    assert [vector.states().position(row) for row in range(3)] == [written(DANDELIONS)] * 3
    _, info = vector.reset(seed=0, options={"position": [None, DANDELIONS, None]})
    for _ in range(24):
        *_, info = vector.step(info["action_mask"].argmax(axis=1))
    records = list(envs.read_records(tmp_path / "games"))
    assert [record["format"] for record in records] == [2] + [1] * (len(records) - 1)
    assert all(last_position(record).outcome() == record["result"] for record in records)


def test_a_refused_position_leaves_the_env_as_it_was():
    env = gymnasium.make("meadowgym/sour_solo-v0", sour="leaf").unwrapped
    env.reset(seed=0)
    before = env.states().position()
    for position, message in [
        (SOLO, "name is igor, but the game that it is to be played in has leaf"),
        (DANDELIONS, "a position of dandelions, not of sour_solo"),
        (finished(before), "a game that is over"),
    ]:
        with pytest.raises(ValueError, match=message):
            env.reset(options={"position": position})
    assert env.states().position() == before


@pytest.mark.parametrize("recorded", [False, True])
def test_a_fixed_seat_that_would_never_move_is_refused(recorded, tmp_path):
    states = envs.States.from_positions([DANDELIONS])
    for _ in range(14):
        states.step(states.random_actions())
    settings = {"seat": 0, "record": tmp_path / "games" if recorded else None}
    name = "meadowgym/dandelions-v0"
    for env in (gymnasium.make(name, **settings), gymnasium.make_vec(name, 2, **settings)):
        with pytest.raises(ValueError, match="played to its end before seat 0 moves"):
            env.reset(seed=0, options={"position": states.position()})
    assert not recorded or not (tmp_path / "games").read_bytes()


@every_game
def test_a_live_game_goes_on_from_a_position(position):
    live, player = envs.LiveGame.from_position(position), agents.load("greedy")
    assert (live.chance, live.position.position()) == (None, written(position))
    while not live.done:
        if live.chance:
            live.reveal(max(live.chance.outcomes))
        else:
            live.play(player.act(live.view())[0])
    check_record(live.record(), position, live.position.scores[0])
    for again in (
        envs.LiveGame.from_record(live.record()),
        pickle.loads(pickle.dumps(live)),
        copy.copy(live),
    ):
        assert (again.history, again.record()) == (live.history, live.record())


@every_game
def test_a_record_can_be_extended_and_needs_no_deal(position):
    states, actions = envs.States.from_positions([position], seed=5), []
    record = envs.make_record(states.game, states.deals[0], [], position=position)
    while not states.done[0]:
        actions += states.random_actions().tolist()
        states.step(actions[-1:])
    whole = extend_record(record, actions)
    del whole["deal"]
    check_record(whole, position, states.scores[0])


def test_a_record_whose_draws_do_not_fit_its_position_is_refused():
    record = next(envs.read_records(DATA / "formats" / "records-2.jsonl"))
    for changes, message in [
        ({"deck": [1, *record["deck"][1:]]}, "deck must hold each card of the position's pile once"),
        ({"bag": record["bag"][1:]}, "bag must hold"),
        ({"options": {"target": 3}}, "has its options in that position"),
        ({"position": None}, "position: it must be a JSON object"),
        ({"format": 3}, "format 3 is newer"),
    ]:
        with pytest.raises(ValueError, match=message):
            last_position(record | changes)
