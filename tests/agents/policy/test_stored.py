"""`predict`: a policy's probabilities and values for stored observations and masks."""

import dataclasses
import subprocess
import sys

import numpy as np
import pytest
import torch
from support import DATA, every_table

from meadowgym import agents, envs, training
from meadowgym.agents.policy import agent as policy_agent
from meadowgym.agents.policy.agent import PolicyAgent
from meadowgym.agents.weights.choice import shipped_weights
from meadowgym.agents.weights.files import Weights, load_weights, save_weights

WEIGHTS = DATA / "releases" / "0.2.0" / "files" / "weights"


def midgame(game, games=6, **options):
    batch = envs.batch(game, games, seed=5, threads=1, **options)
    for _ in range(9):
        batch.step(batch.random_actions())
    return batch.view()


def flat_weights(game):
    """The built-in MLP, with values, at random."""
    shapes = {"layer0": (8, game.layout.size), "layer1": (game.num_actions, 8), "value": (game.players, 8)}
    rng, arrays = np.random.default_rng(0), {}
    for name, shape in shapes.items():
        arrays[f"{name}.weight"] = rng.normal(0, 0.1, shape).astype(np.float32)
        arrays[f"{name}.bias"] = np.zeros(shape[0], np.float32)
    payoff = {"reward": "win", "scale": 1.0, "lead": 0.25}
    network = {"policy": "mlp", "activation": "relu", "layers": 2, "payoff": payoff}
    return Weights("ppo", game.env_id, [game.players], game.options, arrays, network, source="flat")


@every_table
@pytest.mark.parametrize(
    "make", [lambda game: shipped_weights("ppo", game), flat_weights], ids=["rows", "mlp"]
)
def test_stored_positions_give_what_the_live_game_does(name, options, make, tmp_path, monkeypatch):
    monkeypatch.setattr(policy_agent, "_BLOCK", 4)
    view = midgame(name, **options)
    save_weights(make(view.game), tmp_path / "agent.npz")
    agent = agents.load(tmp_path)
    probabilities, values = agent.predict(view.observations, view.masks)
    np.testing.assert_array_equal(probabilities, np.nan_to_num(agent.values(view)))
    np.testing.assert_array_equal(values, agent.evaluate(view)[1])
    assert np.array_equal(probabilities > 0, view.masks) and agent.payoff() == agent.payoff(view.game)


@pytest.mark.parametrize("name", ["rows-dandelions", "mlp-dreadful_meadows"])
def test_weights_without_values_give_probabilities(name):
    weights = load_weights(WEIGHTS / f"{name}.npz")
    agent, view = PolicyAgent(weights=weights), midgame(name.partition("-")[2], **weights.options)
    probabilities, values = agent.predict(view.observations, view.masks)
    assert values is None and np.array_equal(probabilities, np.nan_to_num(agent.values(view)))


class Linear(torch.nn.Module):
    def __init__(self, game):
        super().__init__()
        self.sizes = [game.num_actions, game.players]
        self.layer = torch.nn.Linear(game.layout.size, sum(self.sizes))

    def forward(self, observations, masks):
        return self.layer(observations / 10).split(self.sizes, dim=1)


def test_a_module_gives_what_it_gave_in_a_rollout(tmp_path):
    usual = {"algo": "selfplay", "steps": 64, "evaluations": 0, "progress_bar": False, "threads": 1}
    settings = {"envs": 8, "rollout": 8, "batch": 32}
    training.train("dandelions", players=3, out=tmp_path, module=Linear, settings=settings, **usual)
    collector = training.Collector("dandelions", 5, players=3, threads=1)
    module, arrays = Linear(collector.game), load_weights(tmp_path).arrays
    module.load_state_dict({name: torch.tensor(arrays[f"module.{name}"]) for name in module.state_dict()})
    rollout = collector.collect(lambda observations, masks: module(torch.tensor(observations), masks), 4)

    agent = PolicyAgent(weights=tmp_path, module=Linear)
    probabilities, values = agent.predict(rollout.observations, rollout.masks)
    taken = np.take_along_axis(probabilities, rollout.actions[..., None], axis=-1)[..., 0]
    np.testing.assert_allclose(np.log(taken), rollout.log_probs, atol=1e-5)
    np.testing.assert_allclose(values, rollout.values, atol=1e-5)


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


FORMS = {
    "lists": lambda array: array.tolist(),
    "list of rows": list,
    "int8": lambda array: array.astype(np.int8),
    "int64": lambda array: array.astype(np.int64),
    "float32": lambda array: array.astype(np.float32),
    "by column": np.asfortranarray,
    "read-only": read_only,
    "tensor": torch.tensor,
    "bfloat16": lambda array: torch.tensor(array).bfloat16(),
    "tensors with gradients": lambda array: list(torch.tensor(array).float().requires_grad_()),
}


@pytest.mark.parametrize("form", FORMS)
def test_any_form_of_the_same_numbers_gives_the_same(form):
    view, agent = midgame("sour_solo"), agents.load("ppo")
    found = agent.predict(FORMS[form](view.observations), FORMS[form](view.masks), "sour_solo")
    np.testing.assert_equal(found, agent.predict(view.observations, view.masks, view.game))


def test_the_leading_axes_are_kept():
    view, agent = midgame("dandelions"), agents.load("ppo")
    whole = agent.predict(view.observations, view.masks, "dandelions")
    for rows in (3, np.arange(6).reshape(3, 2), slice(0)):
        found = agent.predict(view.observations[rows], view.masks[rows], "dandelions")
        assert all(np.array_equal(part, every[rows]) for part, every in zip(found, whole, strict=True))
    assert [part.shape for part in agent.predict([], [], "dandelions")] == [(0, 18), (0, 2)]


def changed(array, index, value):
    array = array.astype(float)
    array[index] = value
    return array


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda seen, masks: (seen / 7, masks), "not scaled or normalised"),
        (lambda seen, masks: (changed(seen, (2, 9), np.nan), masks), r"observations\[2, 9\] is nan"),
        (
            lambda seen, masks: (changed(seen, (1, 0), 256), masks),
            "is 256, but its field seat runs from 0 to 2",
        ),
        (lambda seen, masks: (seen.astype(np.uint8), masks), "its field own_score"),
        (lambda seen, masks: (seen != 0, masks), "not bool"),
        (lambda seen, masks: (changed(seen, (4, 1), 1), masks), r"observations\[4\] is what a waiting seat"),
        (lambda seen, masks: (seen[:, 1:], masks), r"shape \(\.\.\., \d+\) for meadowgym/dandelions-v0"),
        (lambda seen, masks: (seen, masks[:, 1:]), r"masks must be .* \(\.\.\., 18\)"),
        (lambda seen, masks: (seen, masks[0]), "each observation needs one mask"),
        (lambda seen, masks: ([seen[0], seen[1, 1:]], masks[:2]), "rows differ in length"),
        (lambda seen, masks: ({"observation": seen}, masks), "array of numbers .* not {'observation'"),
        (lambda seen, masks: (seen, None), "masks must be an array of numbers"),
        (lambda seen, masks: (seen[0], masks[0] & False), "^masks has no legal action"),
        (lambda seen, masks: (changed(seen[0], 2, 9), masks[0]), "^observations has the track"),
        (lambda seen, masks: (seen, changed(masks, 3, 0)), r"masks\[3\] has no legal action"),
        (lambda seen, masks: (seen, np.where(masks, 0, -np.inf)), "1 where an action is legal .* is -inf"),
    ],
)
def test_what_would_give_a_wrong_answer_is_refused(spoil, message):
    view = midgame("dandelions")
    with pytest.raises(ValueError, match=message):
        agents.load("ppo").predict(*spoil(view.observations, view.masks), "dandelions")


def test_other_options_and_shipped_weights_need_the_game():
    view = midgame("dandelions", track=[3, 3, 3, 3, 3])
    stored, agent = (view.observations, view.masks), PolicyAgent(weights=shipped_weights("ppo", view.game))
    with pytest.raises(ValueError, match=r"has the track \[3, 3, 3, 3, 3\].*pass game="):
        agent.predict(*stored)
    with pytest.warns(agents.UntrainedWarning):
        assert np.array_equal(agent.predict(*stored, view.game)[0], np.nan_to_num(agent.values(view)))
    with pytest.raises(ValueError, match="cannot play meadowgym/sour_solo-v0"):
        agent.predict(*stored, "sour_solo")
    for spec in ("ppo", "ppo:weights=v0"):
        with pytest.raises(ValueError, match="shipped weights, so pass game="):
            agents.load(spec).predict(*stored)
    with pytest.raises(ValueError, match="cannot search stored observations"):
        agents.load("ppo:simulations=4").predict(*stored, view.game)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"env": "meadowgym/sour_solo-v7"}, "its env must be one of"),
        ({"options": {"cards": "deck.csv"}}, "cards must be one of"),
        ({"options": {"colour": 1}}, "no option 'colour'"),
    ],
)
def test_a_header_that_names_no_game_is_refused(change, message):
    view = midgame("sour_solo")
    weights = dataclasses.replace(shipped_weights("ppo", view.game), **change)
    with pytest.raises(ValueError, match=f"ppo-sour_solo.npz.*{message}"):
        PolicyAgent(weights=weights).predict(view.observations, view.masks)


@every_table
def test_any_position_that_is_accepted_keeps_the_kernels_in_bounds(name, options):
    """Bounds are checked in tests. Half of the observations have only the extremes of each field."""
    game, rng = envs.game(name, **options), np.random.default_rng(0)
    low, high, shape = game.layout.low, game.layout.high, (20, game.layout.size)
    observations = np.stack(
        [rng.integers(low, high, shape, endpoint=True), np.where(rng.integers(2, size=shape), low, high)]
    )
    for field, value in ({"mover": 0} | game.option_fields()).items():
        observations[..., game.layout.slices[field]] = value
    masks = rng.random((2, 20, game.num_actions)) < 0.7
    probabilities, values = agents.load("ppo").predict(observations, masks, game)
    np.testing.assert_allclose(probabilities.sum(axis=-1), 1)
    assert np.isfinite(values).all() and not probabilities[~masks].any()


def test_a_value_in_sour_solo_is_the_scaled_points_still_to_come():
    """Sour Leaf's games start far below 0, and the starting points are paid with the first move."""
    agent = agents.load("ppo:sample=true")
    batch = envs.batch("sour_solo", 100, sour="leaf", autoreset=False, threads=1)
    points, scores = [], []
    while len(rows := np.flatnonzero(~batch.done)):
        if len(points) < 2:
            values = agent.predict(batch.observations, batch.masks, batch.game)[1]
            points.append(values.mean() / agent.payoff(batch.game).scale)
            scores.append(batch.states().scores.mean())
        actions = np.zeros(100, int)
        actions[rows] = agent.act(batch.view()[rows])
        batch.step(actions)
    final = pytest.approx(batch.states().scores.mean(), abs=6)
    assert points[0] == final and scores[1] + points[1] == final and scores[0] < -12


def test_predicting_and_tokens_need_no_torch():
    code = (
        "import sys; from meadowgym import agents, envs; batch = envs.batch('dandelions', 1);"
        "agents.load('ppo').predict(batch.observations, batch.masks, 'dandelions');"
        "envs.Tokens('dandelions').split(batch.observations); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
