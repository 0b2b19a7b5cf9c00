"""The batch engine and `States`: what they return, and what they refuse."""

import pickle
import tracemalloc

import numpy as np
import pytest

from meadowgym import envs


def test_a_finished_game_is_reported_and_restarted_in_one_step():
    batch, twin = envs.batch("dandelions", 3, seed=4), envs.batch("dandelions", 3, seed=4, autoreset=False)
    for _ in range(22):
        actions = batch.random_actions()
        result, _ = batch.step(actions), twin.step(actions)
    ends = twin.states()
    assert result.terminated.all() and not result.truncated.any() and result.ended.tolist() == [0, 1, 2]
    assert (result.scores == ends.scores).all() and (result.rewards == ends.returns).all()
    assert (result.final_observations([1, 0, 1]) == ends.observe([1, 0, 1])).all()
    assert result.deals == [envs.Deal("train", 4, lane, 0) for lane in range(3)]
    assert batch.states().deals == [deal._replace(episode=1) for deal in result.deals]

    idle = twin.step([-1, 99, 0])  # finished games ignore their actions
    assert twin.done.all() and not idle.rewards.any() and not len(idle.ended) and not twin.masks.any()
    twin.restart()
    assert (twin.observations == batch.observations).all()


@pytest.mark.parametrize("copy", [True, False])
def test_arrays_stay_valid_unless_reuse_is_asked_for(copy):
    batch = envs.batch("dandelions", 4, copy=copy)
    first = batch.step(batch.random_actions())
    before = batch.observations, batch.masks, batch.seats, first.scores
    second = batch.step(batch.random_actions())
    now = batch.observations, batch.masks, batch.seats, second.scores
    assert [np.shares_memory(*pair) for pair in zip(before, now, strict=True)] == [not copy] * 4


def test_search_steps_chosen_copies_and_leaves_the_game_alone():
    batch, untouched = envs.batch("sour_solo", 2, seed=1), envs.batch("sour_solo", 2, seed=1)
    samples = batch.view().sample(seed=0, count=8)
    samples.step(samples.random_actions()[:3], rows=[0, 1, 2])
    assert samples.moves.tolist() == [1] * 3 + [0] * 13
    samples.playout(seed=1)
    assert samples.terminated.all() and len(set(samples.scores[:, 0])) > 3
    for _ in range(150):
        batch.step(batch.random_actions()), untouched.step(untouched.random_actions())
    assert (batch.observations == untouched.observations).all()


def test_only_a_clairvoyant_view_keeps_the_true_future():
    truth = envs.batch("sour_solo", 4).states()
    for clairvoyant in (True, False):
        sample = envs.View(truth, clairvoyant=clairvoyant)[:].sample(seed=0)
        assert (sample._records["bag"] == truth._records["bag"]).all() == clairvoyant


def test_states_survive_a_pickle_with_read_only_buffers():
    states, buffers = envs.batch("dandelions", 2).states(), []
    data = pickle.dumps(states, protocol=5, buffer_callback=buffers.append)
    twin = pickle.loads(data, buffers=[bytes(buffer) for buffer in buffers])
    twin.playout(), states.playout()
    assert (twin.scores == states.scores).all()


def test_states_that_were_pickled_with_other_fields_are_refused():
    states = envs.batch("dandelions", 2).states()
    states._records = np.zeros(2, [("seat", np.int8)])
    with pytest.raises(ValueError, match="pickled by another version"):
        pickle.loads(pickle.dumps(states))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("chess", {}, "one of dandelions, dreadful_meadows, sour_solo, not 'chess'"),
        ("dandelions", {"cards": "cheap"}, "no option 'cards'; its options are players, track, reward"),
        ("dandelions", {"players": 4}, "players must be a whole number from 2 to 3, not 4"),
        ("dandelions", {"players": 2.0}, "players must be a whole number"),
        ("dandelions", {"track": [1, 2, 3]}, "track must be 5 counts"),
        ("dandelions", {"track": [1, 1, 0, 1, 1]}, "from 1 to 120, not 0"),
        ("dandelions", {"track": [100] * 5}, "at most 120"),
        ("dandelions", {"reward": "points"}, "one of win, score"),
        ("dandelions", {"seed": -1}, "seed must be a whole number from 0"),
        ("dandelions", {"split": "dev"}, "one of train, validation, test"),
        ("dandelions", {"threads": 0}, "threads must be a whole number from 1"),
        ("dreadful_meadows", {"players": 1}, "from 2 to 4"),
        ("dreadful_meadows", {"confectioners": "jack"}, "must be a list"),
        ("dreadful_meadows", {"players": 3, "confectioners": ["jack"] * 2}, "3 names, one for each seat"),
        ("dreadful_meadows", {"confectioners": ["jack", "jill"]}, "jack, nina, igor, .*not 'jill'"),
        ("dreadful_meadows", {"max_rounds": 0}, "from 1 to 10,000"),
        ("sour_solo", {"sour": "lemon"}, "jack, nina, igor, luna, leaf"),
        ("sour_solo", {"target": 40_000}, "from -1,000 to 1,000"),
        ("sour_solo", {"sour_nina_harvesters": "hers"}, "one of any, yours"),
        ("sour_solo", {"sour_leaf_penalty": 10}, "from 0 to 9"),
    ],
)
def test_a_wrong_option_names_the_valid_values(name, options, message):
    with pytest.raises(ValueError, match=message):
        envs.batch(name, 2, **options)


@pytest.mark.parametrize("games", [0, -1, 2.5, "2", 2**40, [("train", 1)], [("train", 0, -1, 0)]])
def test_a_wrong_number_of_games_or_deal_is_refused(games):
    with pytest.raises(ValueError, match="must be"):
        envs.batch("dandelions", games)


@pytest.mark.parametrize(
    ("spoil", "error", "message"),
    [
        (lambda actions: actions[:2], ValueError, r"shape \(3,\), one for each game, not \(2,\)"),
        (lambda actions: actions[:, None], ValueError, r"shape \(3,\)"),
        (lambda actions: actions.astype(float), TypeError, "integer dtype, not float64"),
        (lambda actions: actions.astype(bool), TypeError, "integer dtype, not bool"),
        (
            lambda actions: [*actions[:2], 1],
            envs.IllegalMoveError,
            r"1 \('1 cw'\) is not legal in game 2; seat 0",
        ),
        (lambda actions: [*actions[:2], -1], envs.IllegalMoveError, "-1 is outside 0 to 17"),
        (lambda actions: actions + 2**32, envs.IllegalMoveError, "outside 0 to 17"),
        (lambda actions: np.full(3, 2**64 - 1, np.uint64), envs.IllegalMoveError, "outside 0 to 17"),
    ],
)
def test_wrong_actions_are_named_and_change_no_game(spoil, error, message):
    batch = envs.batch("dandelions", 3)
    states = batch.states()
    before = states._records.tobytes()
    for stepped in (batch, states):
        with pytest.raises(error, match=message):
            stepped.step(spoil(states.random_actions()))
    assert batch.states()._records.tobytes() == states._records.tobytes() == before


@pytest.mark.parametrize("convert", [list, np.uint8, np.int32, lambda actions: np.repeat(actions, 2)[::2]])
def test_actions_may_come_as_any_integers(convert):
    batch, twin = envs.batch("dandelions", 3), envs.batch("dandelions", 3)
    batch.step(convert(batch.random_actions())), twin.step(twin.random_actions())
    assert (batch.observations == twin.observations).all()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda states: states[[0, 3]], IndexError, "numbers below 3"),
        (lambda states: states.step([0, 0], rows=[1, 1]), ValueError, "twice"),
        (lambda states: states.observe(2), ValueError, "a seat must be a whole number from 0 to 1"),
        (lambda states: states.outcome(3), ValueError, "from -3 to 2"),
        (lambda states: states.move_text(18), ValueError, "from 0 to 17"),
        (lambda states: states.parse_move("7"), envs.IllegalMoveError, "may play"),
        (lambda states: states.repeat(2**22), ValueError, "times must be"),
        (lambda states: envs.View(states).sample(0, count=0), ValueError, "count must be"),
        (lambda states: envs.States("dandelions", []), TypeError, r"envs.game\(name\)"),
    ],
)
def test_states_refuse_what_is_out_of_range(call, error, message):
    with pytest.raises(error, match=message):
        call(envs.batch("dandelions", 3).states())


@pytest.mark.parametrize(("name", "options"), [("dandelions", {}), ("sour_solo", {"max_rounds": 1})])
def test_a_batch_is_refused_unless_its_peak_of_memory_fits(monkeypatch, name, options):
    def play():
        batch = envs.batch(name, 2000, threads=1, **options)
        for _ in range(23):
            _held = batch.view(), batch.observations, batch.masks, batch.step(batch.random_actions())
            del _held

    play()
    tracemalloc.start()
    play()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    monkeypatch.setattr("meadowgym.envs.util.checks.machine_memory", lambda: peak)
    for games in (2000, [envs.Deal("train", 0)] * 2000):
        with pytest.raises(ValueError, match=r"2,000 games need .* GiB, and this machine has"):
            envs.batch(name, games, **options)
    envs.batch(name, 1000, **options)


def test_a_refusal_lists_the_legal_moves_as_the_caller_wrote_theirs():
    states = envs.batch("sour_solo", 1).states()
    with pytest.raises(envs.IllegalMoveError, match=r"may play '[a-z]"):
        states.parse_move("end")
    with pytest.raises(envs.IllegalMoveError, match=r"may play \d+ \('"):
        states.step([0])


def test_a_seed_beside_a_list_of_deals_is_not_ignored_in_silence():
    with pytest.warns(UserWarning, match="seed and split have no effect"):
        envs.batch("dandelions", [envs.Deal("train", 0)], split="test")


@pytest.mark.parametrize("name", envs.GAMES)
def test_rows_that_were_redrawn_restart_as_different_games(name):
    batch = envs.batch(name, 4, seed=3)
    redrawn = batch.states()
    redrawn.redraw(seed=1)
    for states in (redrawn, batch.view().sample(seed=1, count=2)):
        states.restart()
        assert len(set(states.deals)) == len(states)
        assert (envs.States(batch.game, states.deals).observations == states.observations).all()


def test_split_gives_tensors_for_a_tensor():
    torch, layout = pytest.importorskip("torch"), envs.game("dandelions").layout
    fields = layout.split(torch.ones(3, layout.size, requires_grad=True))
    assert all(field.requires_grad for field in fields.values()) and fields["own_hand"].shape == (3, 6)
    assert layout.split([0] * layout.size)["track"].shape == (5,)
