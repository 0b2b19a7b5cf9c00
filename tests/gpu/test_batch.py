"""A batch on a GPU against one on the CPU."""

import copy
import itertools
import json

import numpy as np
import pytest
import torch
from manual import blocks
from support import ROOT, conformance_games, every_table

from meadowgym import agents, envs
from meadowgym.envs.gpu.batch import GpuBatch
from meadowgym.envs.records.format import check_record, first_position

pytestmark = pytest.mark.usefixtures("gpu")


def both(*arguments, **choices):
    return [envs.batch(*arguments, device=device, threads=1, **choices) for device in ("cuda", "cpu")]


def same(tensor, array):
    assert tensor.is_cuda
    np.testing.assert_array_equal(tensor.numpy(force=True), array, strict=True)


def same_games(ours, theirs):
    for name in ("observations", "masks", "seats", "done"):
        same(getattr(ours, name), getattr(theirs, name))
    assert (ours.states()._records == theirs.states()._records).all()


def play(ours, theirs, steps):
    """Random moves, with all that a user can see compared after each. Return how many games ended."""
    ended = 0
    for step in range(steps):
        actions = ours.random_actions(step)
        same(actions, theirs.random_actions(step))
        result, expected = ours.step(actions), theirs.step(theirs.random_actions(step))
        for name in ("rewards", "scores", "terminated", "truncated"):
            same(getattr(result, name), getattr(expected, name))
        same_games(ours, theirs)
        if len(expected.ended):
            same(result.ended, expected.ended)
            same(result.final_observations(0), expected.final_observations(0))
            assert result.deals == expected.deals
            ended += len(expected.ended)
    return ended


@every_table
def test_it_plays_the_cpus_bits(name, options):
    short = {"max_rounds": 12} if name == "dreadful_meadows" else {}
    ours, theirs = both(name, 70, seed=5, split="test", **options | short)  # more than a block of threads
    same_games(ours, theirs)
    assert play(ours, theirs, 40 if name == "dandelions" else 160) > 0


@pytest.mark.parametrize(
    ("name", "choices"),
    [
        ("dandelions", {"reward": "score", "track": (1, 1, 1, 1, 1)}),
        ("sour_solo", {"cards": "random", "sour_set": 3, "harvesters": 2, "confectioner": "igor"}),
        ("sour_solo", {"copy": False, "in_place": True, "reward": "win"}),
        ("dreadful_meadows", {"players": 3, "copy": False, "in_place": True, "max_rounds": 8}),
    ],
)
def test_it_does_so_with_other_options(name, choices):
    assert play(*both(name, 9, **choices), 120) > 0


def replay_together(records):
    """Each record's legal moves and seats, and its last position, with all of them in one batch.

    The batch only moves the games. A record's own chance, such as its rolls, is put in on the CPU.
    """
    setups = list(map(check_record, records))
    games = [first_position(setup.game, setup.deal, None) for setup in setups]
    for setup, states in zip(setups, games, strict=True):
        setup.chance.begin(states._records)
    together = games[0]._like(
        np.concatenate([states._records for states in games], dtype=games[0]._records.dtype)
    )
    games = [states._like(together._records[row : row + 1]) for row, states in enumerate(games)]
    gpu, seen = envs.batch("dandelions", 1, device="cuda")._gpu, [([], []) for _ in records]
    batch = GpuBatch(gpu, together, autoreset=False, copy=False)
    for moves in itertools.zip_longest(*(setup.moves for setup in setups)):
        batch._states.tensor.copy_(gpu.upload_records(together._records).tensor)
        batch.restart([])
        masks, seats, actions = batch.masks.numpy(force=True), batch.seats.tolist(), [0] * len(games)
        for row, move in enumerate(moves):
            if move is not None:
                game, state = games[row].game, together._records[row]
                legal = {
                    game.move_text(state, action): action for action in np.flatnonzero(masks[row]).tolist()
                }
                seen[row][0].append(sorted(legal))
                seen[row][1].append(seats[row])
                actions[row] = legal[move]
        batch.step(actions)
        together._records[:] = batch.states()._records
        for setup, states, move in zip(setups, games, moves, strict=True):
            if move is not None:
                setup.chance.after_move(states._records)
    return [
        {"legal": legal, "seats": seats} | {key: states.outcome()[key] for key in ("scores", "winners")}
        for (legal, seats), states in zip(seen, games, strict=True)
    ]


@pytest.mark.parametrize("name", envs.GAMES)
def test_the_conformance_games_match_move_list_for_move_list(name):
    by_players = {}
    for record in conformance_games(name):
        by_players.setdefault(len(record["expect"]["scores"]), []).append(record)
    assert sum(map(len, by_players.values())) > 100
    for records in by_players.values():
        assert replay_together(records) == [record["expect"] for record in records]


def test_without_autoreset_games_wait_to_be_restarted():
    ours, theirs = both("dandelions", 6, autoreset=False)
    assert play(ours, theirs, 25) == 6
    for rows in ([1, 4, 4], slice(2), torch.tensor([3]), ours.done, None):
        ours.restart(rows)
        theirs.restart(rows.numpy(force=True) if isinstance(rows, torch.Tensor) else rows)
        same_games(ours, theirs)
        if isinstance(rows, list):
            assert ours.done.tolist() == [True, False, True, True, False, True]


def test_it_begins_at_deals_and_at_positions():
    assert play(*both("dandelions", [envs.Deal("test", 3, 8, 2), envs.Deal("train", 1)]), 25) == 2
    source = envs.batch("sour_solo", 3, seed=2)
    for _ in range(60):
        source.step(source.random_actions())
    ours, theirs = both("sour_solo", [source.states().position(row) for row in range(3)], seed=4)
    assert play(ours, theirs, 130) >= 3
    for batch in (ours, theirs):
        batch.restart([2, 2])
    same_games(ours, theirs)


def test_it_writes_the_same_records(tmp_path):
    for device in ("cuda", "cpu"):
        batch = envs.batch("dandelions", 3, device=device, record=tmp_path / f"{device}.jsonl")
        for _ in range(45):
            batch.step(batch.random_actions())
    ours, theirs = (
        list(map(json.loads, (tmp_path / f"{device}.jsonl").read_text().splitlines()))
        for device in ("cuda", "cpu")
    )
    assert ours == theirs and len(ours) == 6


def test_any_agent_can_play_its_games():
    (ours, theirs), agent = both("dandelions", 5), agents.load("greedy")
    for batch in (ours, theirs):
        batch.step(agent.act(batch.view()))
    same_games(ours, theirs)
    rows = torch.tensor([4, 1], device="cuda")
    np.testing.assert_array_equal(ours.view(rows).observations, theirs.observations[[4, 1]])
    assert ours.view().sample(0).deals == theirs.view().sample(0).deals  # its own deals are hidden
    with pytest.raises(IndexError, match="rows must be numbers below 5"):
        ours.states([5])


def test_results_stay_valid_unless_copy_is_false():
    ours, theirs = both("dandelions", 4)
    first, kept = ours.observations, theirs.observations
    results = [[batch.step(batch.random_actions()) for _ in range(44)] for batch in (ours, theirs)]
    same(first, kept)
    assert results[0][21].deals == results[1][21].deals != results[1][43].deals
    results[0][0].terminated.fill_(True)
    assert (
        len(results[0][0].final_states) == 0
    )  # the caller's flags cannot make it read states that are not there
    reusing = envs.batch("dandelions", 4, device="cuda", copy=False)
    first = reusing.observations
    reusing.step(reusing.random_actions())
    assert reusing.observations is first


def test_in_place_builds_on_no_observation_that_the_caller_has_changed():
    ours, theirs = both("sour_solo", 4, copy=False, in_place=True)
    for spoil in (
        lambda: ours.observations[1:].add_(1),
        lambda: setattr(ours, "observations", -ours.observations),
    ):
        play(ours, theirs, 3)
        spoil()
        play(ours, theirs, 1)


@pytest.mark.parametrize("wrong", [-1, 18, 2**40, None])
def test_an_illegal_action_leaves_its_game_as_it_was_and_raises_at_the_next_wait(wrong):
    ours, theirs = both("dandelions", 4)
    before, actions = theirs.states(), theirs.random_actions()
    theirs.step(actions)
    actions[2] = wrong = np.flatnonzero(~before.masks[2])[0] if wrong is None else wrong
    result = ours.step(torch.tensor(actions, device="cuda"))
    assert not result.rewards.any() and not result.terminated.any()
    same(ours.observations[2], before.observations[2])
    with pytest.raises(envs.IllegalMoveError, match=f"^action {wrong} was illegal in game 2. "):
        ours.wait()
    expected = theirs.states()._records
    expected[2] = before._records[2]
    assert (ours.states()._records == expected).all()  # it has been reported, so the batch goes on


@pytest.mark.parametrize("waits", ["states", "view", "ended", "final_states", "deals"])
def test_every_way_back_to_the_cpu_reports_the_first_illegal_action(waits):
    with torch.inference_mode():
        batch = envs.batch("dandelions", 3, device="cuda")
    batch.step([-5] * 3)
    batch.step([-6] * 3)
    result = batch.step(batch.random_actions())
    with pytest.raises(envs.IllegalMoveError, match="action -5 was illegal in game 0, as was one in 2 more"):
        getattr(batch, waits)() if hasattr(batch, waits) else getattr(result, waits)


def test_actions_may_have_any_integer_form():
    ours, theirs = both("dandelions", 4)
    for form in (
        lambda actions: actions.to(torch.int8),
        lambda actions: actions.repeat_interleave(3)[::3],
        lambda actions: actions.cpu(),
        lambda actions: actions.cpu().to_sparse(),
        lambda actions: actions.tolist(),
    ):
        ours.step(form(ours.random_actions()))
        theirs.step(theirs.random_actions())
        same_games(ours, theirs)


@pytest.mark.parametrize(
    ("form", "error", "message"),
    [
        (lambda actions: actions.float(), TypeError, "integer dtype, not torch.float32"),
        (lambda actions: actions > 0, TypeError, "integer dtype, not torch.bool"),
        (lambda actions: actions[:3], ValueError, r"shape \(4,\), one for each game, not \(3,\)"),
        (lambda actions: actions[:, None], ValueError, r"shape \(4,\)"),
        (lambda actions: None, TypeError, "integer dtype"),
    ],
)
def test_other_actions_are_refused(form, error, message):
    batch = envs.batch("dandelions", 4, device="cuda")
    with pytest.raises(error, match=message):
        batch.step(form(batch.random_actions()))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda masks: masks[:2],
        lambda masks: masks.resize_(2, 18),
        lambda masks: masks.to(torch.int8),
        lambda masks: masks.cpu(),
        lambda masks: masks.T.contiguous().T,
        lambda masks: masks.numpy(force=True),
    ],
)
def test_no_kernel_writes_to_a_tensor_that_has_lost_its_form(spoil):
    batch = envs.batch("dandelions", 4, device="cuda", copy=False)
    batch.masks = spoil(batch.masks)
    for use in (lambda: batch.step(batch.random_actions()), batch.restart):
        with pytest.raises(
            ValueError, match=r"masks must stay a contiguous torch.bool tensor of shape \(4, 18\)"
        ):
            use()


def test_a_copy_plays_on_by_itself():
    ours, theirs = both("dandelions", 4, copy=False, in_place=True)
    play(ours, theirs, 5)
    play(copy.deepcopy(ours), copy.deepcopy(theirs), 20)
    same_games(ours, theirs)


def test_the_manuals_example_runs():
    """The other pages' blocks run on any machine. Without a GPU, this one stops short of its graph."""
    (block,) = blocks(ROOT / "docs" / "gpu.md", "py")
    code = block.content.replace("65_536", "64")
    exec(code if torch.cuda.is_available() else code.partition("graph = ")[0], {})


@pytest.mark.skipif(not torch.cuda.is_available(), reason="a CUDA graph needs a GPU")
def test_a_cuda_graph_holds_its_steps():
    (ours, theirs), graph = both("sour_solo", 300, copy=False), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(10):
            ours.step(ours.random_actions())
    for _ in range(15):
        graph.replay()
    for _ in range(150):
        theirs.step(theirs.random_actions())
    same_games(ours, theirs)
