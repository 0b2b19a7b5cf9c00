import json
import shutil

import numpy as np
import pytest
from support import DATA

from meadowgym import agents, envs, training
from meadowgym.agents.parts import VALUE_FEATURES
from meadowgym.agents.value.network import POINTS_AN_OUTPUT, aligned_zeros
from meadowgym.agents.weights.choice import shipped_weights
from meadowgym.agents.weights.coverage import untrained_options
from meadowgym.agents.weights.files import load_weights
from meadowgym.benchmarks import evaluate
from meadowgym.envs.dreadful_meadows.state import IGOR
from meadowgym.training.settings import changed
from meadowgym.training.td import TdTrainer
from meadowgym.training.td.forks import fork_record
from meadowgym.training.td.gradient import add_fork_gradient, add_gradient
from meadowgym.training.td.optimiser import new_network, revive_dead_units
from meadowgym.training.td.selfplay import sample_record
from meadowgym.training.trainer import Setup


def outputs_of(network, features, contexts):
    sums = np.einsum("si,sih->sh", features, network["w1"][contexts]) + network["b1"]
    hidden, gates = np.split(sums, [len(network["w2"])], axis=1)
    hidden = np.maximum(hidden, 0) * (1 + gates if gates.size else 1)
    return np.maximum(hidden @ network["w2"] + network["b2"], 0) @ network["w3"] + network["b3"]


def squared_errors(network, samples):
    outputs = outputs_of(network, samples["features"], samples["context"])
    return ((outputs - samples["targets"]) ** 2).mean(axis=0)


def fork_errors(network, forks):
    first, second = (outputs_of(network, forks["features"][:, side], forks["context"]) for side in (0, 1))
    return (first[:, 0] - second[:, 0] - forks["target"]) ** 2


@pytest.mark.parametrize("name", ["dandelions", "sour_solo"])
def test_the_compiled_gradient_matches_finite_differences(name):
    design, random = VALUE_FEATURES.of(name).DESIGNS[-1], np.random.default_rng(0)
    samples = np.zeros(100, sample_record(design.shape.inputs))
    shape = samples["features"].shape
    samples["features"] = random.integers(-2, 3, shape) * (random.random(shape) < 0.2)
    samples["targets"], samples["context"] = random.normal(size=(100, 4)), np.arange(100) // 80
    compiled, gradients = new_network(design, seed=0), aligned_zeros(design.shape.network)
    compiled["w1"] += random.normal(0, 0.02, compiled["w1"].shape)
    network = {name: compiled[name][0].astype(float) for name in compiled.dtype.names}

    error = add_gradient(compiled, gradients, samples, np.arange(100), 4)
    assert error == pytest.approx(squared_errors(network, samples)[0], rel=1e-4)
    for layer, weights in network.items():
        direction, step = random.normal(size=weights.shape), 1e-8
        ends = [
            squared_errors(network | {layer: weights + d * direction}, samples).sum() for d in (step, -step)
        ]
        slope = (gradients[layer][0] * direction).sum()
        assert slope == pytest.approx((ends[0] - ends[1]) / (4 * step), rel=1e-3)


def test_the_forks_gradient_matches_finite_differences():
    design, random = VALUE_FEATURES.of("sour_solo").DESIGNS[-1], np.random.default_rng(0)
    forks = np.zeros(50, fork_record(design.shape.inputs))
    shape = forks["features"].shape
    forks["features"] = random.integers(-2, 3, shape) * (random.random(shape) < 0.2)
    forks["target"], forks["context"] = random.normal(size=50), np.arange(50) // 40
    compiled, gradients = new_network(design, seed=0), aligned_zeros(design.shape.network)
    compiled["w1"] += random.normal(0, 0.02, compiled["w1"].shape)
    network = {name: compiled[name][0].astype(float) for name in compiled.dtype.names}

    error = add_fork_gradient(compiled, gradients, forks, np.arange(50), 3.0)
    assert error == pytest.approx(fork_errors(network, forks).mean(), rel=1e-4)
    for layer, weights in network.items():
        direction, step = random.normal(size=weights.shape), 1e-8
        ends = [fork_errors(network | {layer: weights + d * direction}, forks).sum() for d in (step, -step)]
        slope = (gradients[layer][0] * direction).sum()
        assert slope == pytest.approx(3 * (ends[0] - ends[1]) / (4 * step), rel=1e-3, abs=1e-4)


@pytest.mark.parametrize("name", ["dandelions", "sour_solo"])
def test_dead_units_fire_again_and_no_value_changes(name):
    design, random = VALUE_FEATURES.of(name).DESIGNS[-1], np.random.default_rng(0)
    samples = np.zeros(200, sample_record(design.shape.inputs))
    samples["features"], samples["targets"] = random.integers(-1, 2, samples["features"].shape), 1
    network = new_network(design, seed=0)
    network["b1"][0, :40] = network["b2"][0, :12] = -1e4

    def errors_and_gradient():
        gradient = aligned_zeros(design.shape.network)
        return add_gradient(network, gradient, samples, np.arange(200), 1), gradient

    error, gradient = errors_and_gradient()
    assert not gradient["w2"][0, :40].any() and not gradient["w3"][0, :12].any()
    revive_dead_units([network], gradient, random)
    later_error, gradient = errors_and_gradient()
    assert later_error == pytest.approx(error, rel=1e-5)
    assert gradient["w2"][0, :40].any(axis=1).sum() > 30 and gradient["w3"][0, :12].any(axis=1).sum() > 6


def trainer(name, threads=1, **options):
    game = envs.game(name, **options)
    settings = changed(
        TdTrainer.default_settings(game), {"forks": 0.1, "loose_games": 0.3, "restarts": 2, "setback": 0}
    )
    return TdTrainer(Setup(game, 7, "cpu", threads), settings)


def shipped_after_a_round(**settings):
    game = envs.game("sour_solo")
    settings |= {"learning_rate": 0.0, "temperature": 0.0, "building_bonus": 0.0, "samples": 2048}
    setup = Setup(game, 7, "cpu", 1, init=shipped_weights("value", game))
    each = TdTrainer(setup, changed(TdTrainer.default_settings(game), settings))
    return each, each.advance(0.0).metrics


def test_luck_cancels_in_a_fork():
    _, metrics = shipped_after_a_round(forks=0.3)
    assert 0 < metrics["fork_error_points"] < 0.7 * metrics["error_points"]


def test_loose_openings_lower_the_score_but_not_the_targets():
    (_, tight), (each, loose) = shipped_after_a_round(), shipped_after_a_round(loose_games=1.0)
    assert loose["score"] < tight["score"] - 5
    samples = each._samples[np.arange(each._samples.shape[1]) < each._tallies["samples"][:, None]]
    targets = samples["leads"][:, 0] + POINTS_AN_OUTPUT * samples["targets"][:, 0]
    assert samples["strayed"].mean() > 0.1 and abs((targets - samples["forecasts"][:, 0]).mean()) < 0.3


def test_only_games_with_a_setback_are_played_on_again():
    (never, _), (often, metrics) = (shipped_after_a_round(restarts=4, setback=points) for points in (500, 0))
    assert (never._tallies["moves"] == never._tallies["first_moves"]).all()
    assert often._tallies["moves"].sum() > 1.5 * often._tallies["first_moves"].sum()
    assert 180 < metrics["moves_a_game"] < 260  # the log counts whole games only


@pytest.mark.parametrize("setting", ["fork_turns", "loose_moves", "setback"])
def test_a_setting_that_would_do_nothing_gives_a_warning(setting, tmp_path):
    with pytest.warns(UserWarning, match=f"{setting}.* is 0"):
        training.train("dandelions", algo="td", out=tmp_path, steps=1, evaluations=0, settings={setting: 3})


@pytest.mark.parametrize(
    ("name", "options"),
    [("dandelions", {"players": 3}), ("dreadful_meadows", {"players": 4}), ("sour_solo", {})],
)
def test_it_repeats_across_threads_and_a_restore(name, options):
    whole, first, second = (
        trainer(name, threads=2, **options),
        trainer(name, **options),
        trainer(name, **options),
    )
    for each in (whole, first):
        each.advance(0.0)
    second.restore(first.state())
    assert whole.advance(0.5) == second.advance(0.5)
    for key, array in whole.state().items():
        np.testing.assert_array_equal(array, second.state()[key])


@pytest.mark.parametrize(("name", "steps"), [("dandelions", 400_000), ("sour_solo", 700_000)])
def test_a_short_run_learns(name, steps, tmp_path):
    training.train(name, algo="td", out=tmp_path, steps=steps, evaluations=0, threads=1)
    result = evaluate(name, str(tmp_path), games=300, split="validation")
    assert result.score.low > 36 if name == "sour_solo" else result.win_share.low > 0.5


def test_it_refuses_a_gpu():
    game = envs.game("dandelions")
    with pytest.raises(ValueError, match="device must be one of auto, cpu"):
        TdTrainer(Setup(game, 0, "cuda", 1), TdTrainer.default_settings(game))


@pytest.mark.parametrize(
    ("name", "mean", "spread"), [("dandelions", 3.2953, 30.4497), ("sour_solo", -27.3239, 13.5743)]
)
def test_value_weights_of_format_1_still_give_the_values_that_they_gave(name, mean, spread):
    """The samples are shipped networks cut to four units. A change of features or shape shows here.

    Left out are the moves after which the network now chooses a card, or what Sour Igor withholds.
    """
    states = envs.States.lanes(envs.game(name), 50, seed=0)
    for _ in range(12):
        states.step(states.random_actions())
    values = agents.load(DATA / "formats" / f"value-{name}-1.npz").values(envs.View(states))
    for row in range(len(states)) if name == "sour_solo" else ():
        for move, action in states.legal_moves(row).items():
            if move.startswith(("feed", "retrieve", "candy")) or states._records["sour"][row] == IGOR:
                values[row, action] = np.nan
    assert [np.nanmean(values), np.nanstd(values)] == pytest.approx([mean, spread], abs=2e-3)


def test_a_run_of_format_1_resumes(tmp_path):
    shutil.copytree(DATA / "formats" / "td-run-1", tmp_path / "run")
    run = training.train("dandelions", out=tmp_path / "run", resume=True, evaluations=0)
    assert run.steps >= 2000
    assert load_weights(run.folder).arrays["b1"].max() == pytest.approx(20, abs=0.5)  # as it was saved


def test_a_stored_run_that_says_rate_and_trace_keeps_their_values_under_todays_names(tmp_path):
    config = shutil.copytree(DATA / "formats" / "td-run-1", tmp_path / "run") / "config.json"
    stored = json.loads(config.read_text())
    stored["settings"] |= {"rate": 0.003, "trace": 0.25}
    config.write_text(json.dumps(stored))
    with pytest.raises(ValueError, match="no setting 'rate'; the settings are learning_rate, td_lambda"):
        training.train("dandelions", out=config.parent, resume=True, settings={"rate": 0.003})
    training.train("dandelions", out=config.parent, resume=True, evaluations=0)
    settings = json.loads(config.read_text())["settings"]
    assert (settings["learning_rate"], settings["td_lambda"]) == (0.003, 0.25) and "rate" not in settings


def test_it_can_start_from_the_shipped_weights(tmp_path):
    run = training.train("dandelions", algo="td", out=tmp_path, init="shipped", steps=1, evaluations=0)
    assert (
        load_weights(run.folder).training["init"]
        == shipped_weights("value", envs.game("dandelions")).training
    )


def test_a_fixed_opponent_holds_the_other_seats():
    game = envs.game("dandelions")
    settings = changed(TdTrainer.default_settings(game), {"opponent": "value"})
    novice = TdTrainer(Setup(game, 0, "cpu", 1), settings)
    moves = novice.advance(0.0).steps
    assert moves == 2 * novice._tallies["samples"].sum()
    assert set(novice._samples["seat"][0, :22]) == {0, 1}  # the learner's seat rotates
    with pytest.raises(ValueError, match="sour_solo has one seat"):
        TdTrainer(Setup(envs.game("sour_solo"), 0, "cpu", 1), settings)


def test_a_share_of_the_games_has_house_rules():
    game = envs.game("sour_solo")
    varied = TdTrainer(
        Setup(game, 0, "cpu", 1), changed(TdTrainer.default_settings(game), {"house_rules": 0.5})
    )
    assert set(varied._templates["sour_set"]) == {2, 3, 4, 5, 6}
    assert 0.5 <= (varied._templates == game.template).mean() < 0.6
    assert untrained_options(varied.weights(), envs.game(game, sour="plain", cards="dear")) == ["cards"]


def test_a_game_that_the_rules_decide_from_its_first_move_does_not_hang_a_round():
    each = trainer("sour_solo", max_rounds=1)
    assert each.advance(1.0).steps > 0 and each._tallies["games"].max() <= each.settings.samples
