"""Which weights play a game, and what they say of a deck or a rule that they were not trained for."""

import shlex
import warnings
from dataclasses import replace

import pytest
from click.testing import CliRunner

from meadowgym import agents, envs
from meadowgym.agents.weights.choice import shipped_weights
from meadowgym.agents.weights.coverage import HOUSE_RULES, UntrainedWarning, untrained_options
from meadowgym.benchmarks import evaluate
from meadowgym.cli import meadowgym


def deck(*sizes, trees=0):
    return [
        [vp, size - trees, 0, 0, 0, trees]
        for vp, size in zip((3, 6, 9), sizes, strict=True)
        for _ in range(12)
    ]


def act(spec, name, **options):
    return agents.load(spec).act(envs.batch(name, 1, **options).view())


@pytest.mark.parametrize(
    ("options", "outside"),
    [
        ({"cards": "cheap", "confectioner": "plain", "sour": "leaf", "sour_set": 2, "target": 70}, []),
        ({"cards": deck(5, 9, 13)}, []),
        ({"cards": deck(6, 9, 12)}, ["cards"]),
        ({"cards": deck(3, 3, 3)}, ["cards"]),
        ({"cards": deck(3, 5, 7, trees=2)}, ["cards"]),
    ],
)
def test_training_on_random_decks_and_house_rules_covers_the_family(options, outside):
    game = envs.game("sour_solo", cards="random")
    weights = replace(shipped_weights("value", game), options=game.options, network={HOUSE_RULES: True})
    assert untrained_options(weights, envs.game("sour_solo", **options)) == outside


@pytest.mark.parametrize(("agent", "then"), [("value", 82.2), ("ppo", 70.5)])
def test_the_first_weights_score_as_in_their_release(agent, then):
    # Rounding differs between processors, and can turn a few games.
    assert evaluate("sour_solo", f"{agent}:weights=v0", games=200).score.mean == pytest.approx(then, abs=0.5)


def test_a_deck_that_the_family_drew_is_not_called_untrained():
    family = envs.game("sour_solo", cards="random")
    weights = shipped_weights("value", family)
    for lane in range(300):
        game = envs.game("sour_solo", cards=family.deck_of(envs.Deal("test", 0, lane)))
        assert untrained_options(weights, game) == []


def test_the_first_weights_are_chosen_by_deck():
    games = [envs.game("sour_solo", cards=cards) for cards in ("dear", "standard", deck(3, 5, 7))]
    sources = [shipped_weights("value", game, "v0").source for game in games]
    assert sources == ["shipped:v0/value-sour_solo-dear.npz", *["shipped:v0/value-sour_solo.npz"] * 2]


@pytest.mark.parametrize("options", [{"sour": "plain"}, {"confectioner": "plain"}, {"sour_set": 5}])
def test_the_first_weights_refuse_a_rule_that_they_have_no_input_for(options):
    ((name, value),) = options.items()
    with pytest.raises(ValueError, match=f"v0/value-sour_solo.npz has no input for {name}={value}"):
        act("value:weights=v0", "sour_solo", **options)


@pytest.mark.parametrize(
    ("name", "options"), [("sour_solo", {"harvesters": 3}), ("dandelions", {"track": [1, 1, 1, 1, 2]})]
)
def test_an_untrained_rule_gives_one_warning_whose_command_mends_it(name, options, tmp_path):
    with pytest.warns(UntrainedWarning, match=f"not trained for {next(iter(options))}=") as caught:
        act("value:weights=v0", name, **options)
    (warning,) = caught
    words = shlex.split(str(warning.message).partition("To tune it: meadowgym ")[2])
    with warnings.catch_warnings(action="error", category=UntrainedWarning):
        more = ["--steps", "1", "--evaluations", "0", "--out", str(tmp_path)]
        assert CliRunner().invoke(meadowgym, words + more, catch_exceptions=False).exit_code == 0
        act(tmp_path, name, **options)


def test_a_run_that_is_called_v0_still_plays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "v0").mkdir()
    with pytest.raises(FileNotFoundError, match=r"agent\.npz"):
        agents.load("value:weights=v0")
