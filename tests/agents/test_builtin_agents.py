"""What holds for every compiled agent, and for the ladder that they form."""

import numpy as np
import pytest
from support import every_table

from meadowgym import agents, envs
from meadowgym.agents.parts import VALUE_FEATURES
from meadowgym.agents.value import afterstates, agent
from meadowgym.agents.value.loading import to_network
from meadowgym.agents.value.rollouts import new_player
from meadowgym.agents.weights.choice import SHIPPED, shipped_weights
from meadowgym.benchmarks import evaluate

FAIR = ["greedy", "mcts:simulations=40", "value", "easy", "medium", "hard", "champion:simulations=12"]


def positions(name, options, games=24):
    """Games at every stage, played by greedy and at random in turns."""
    states = envs.States.lanes(envs.game(name, **options), games, seed=3)
    greedy, longest = agents.load("greedy"), 21 if name == "dandelions" else 70
    for move in range(longest):
        rows = np.flatnonzero(np.arange(games) * longest // games > move)
        view = envs.View(states, rows)
        states.step(greedy.act(view) if move % 4 else view.random_actions(), rows)
    return states[~states.done]


def with_another_future(states):
    other = states.copy()
    other.redraw(seed=99)
    other._records["tag"] = states._records["tag"]  # the same game to the players
    assert other._records.tobytes() != states._records.tobytes()
    return other


@every_table
@pytest.mark.parametrize("spec", FAIR)
def test_a_move_is_legal_and_depends_on_neither_the_future_nor_the_batch(name, options, spec):
    states = positions(name, options)
    agent = agents.load(spec, seed=5)
    actions = agent.act(envs.View(states))
    assert states.masks[np.arange(len(states)), actions].all()

    # Even a view that keeps the future must not be used.
    assert (agent.act(envs.View(with_another_future(states), clairvoyant=True)) == actions).all()
    backwards = agents.load(spec, seed=5, threads=1).act(envs.View(states[::-1]))
    assert (backwards[::-1] == actions).all()

    values = agent.values(envs.View(states))
    assert np.isnan(values[~states.masks]).all()
    assert np.isfinite(values[np.arange(len(states)), actions]).all()


@every_table
def test_the_features_hide_what_a_move_would_draw(name, options):
    """Training and playouts weigh moves on states that hold a future, so the features must not show it."""
    states = positions(name, options, games=400)
    game = states.game
    evaluator = afterstates.new_evaluator(game, to_network(game, shipped_weights("value", game)))
    seen = []
    for each in (states, with_another_future(states)):
        seen.append(np.zeros((len(each), game.num_actions), np.float32))
        agent.weigh_rows(
            each._records, np.zeros(len(each), np.int64), seen[-1], 0, new_player(evaluator), 0.0
        )
    assert seen[0].any()
    np.testing.assert_array_equal(*seen)


@pytest.mark.parametrize("name", ["dandelions", "sour_solo"])
def test_only_the_clairvoyant_follows_the_future(name):
    states = positions(name, {}, games=60)
    agent = agents.load("clairvoyant:simulations=100")
    views = [envs.View(each, clairvoyant=True) for each in (states, with_another_future(states))]
    assert not np.array_equal(*map(agent.values, views), equal_nan=True)
    with pytest.raises(ValueError, match="clairvoyant=True"):
        agent.act(envs.View(states))


@every_table
@pytest.mark.parametrize(("stronger", "weaker"), [("greedy", "random"), ("value", "greedy")])
def test_each_rung_beats_the_one_below(name, options, stronger, weaker):
    sample = {"games": 60, "split": "validation", "threads": 1}
    if name == "sour_solo":
        better, worse = (evaluate(name, spec, **sample) for spec in (stronger, weaker))
        assert better.score.low > worse.score.high
    else:
        result = evaluate(name, stronger, opponent=weaker, **sample, **options)
        assert result.win_share.low > 1 / options["players"]


@pytest.mark.parametrize(
    ("name", "level", "temperature"),
    [("sour_solo", "medium", 0.7), ("sour_solo", "easy", 1.5), ("dandelions", "medium", 3)],
)
def test_value_at_the_temperature_of_a_level_plays_as_that_level(name, level, temperature):
    view = envs.View(positions(name, {}, games=200))
    specs = level, f"value:temperature={temperature}", "value", "value:temperature=0"
    by_level, loose, plain, cold = (agents.load(spec, seed=2).act(view) for spec in specs)
    assert (loose == by_level).all()
    assert (cold == plain).all()
    assert (loose != plain).sum() > 10


@pytest.mark.parametrize("text", ["-1", "1001", "nan", "inf", "warm", "true"])
def test_a_temperature_out_of_range_is_refused(text):
    with pytest.raises(ValueError, match="temperature must be a number from 0 to 1000"):
        agents.load(f"value:temperature={text}")


@pytest.mark.parametrize("level", ["easy", "medium", "hard", "champion"])
def test_only_value_takes_a_temperature(level):
    with pytest.raises(ValueError, match=f"{level} has no option 'temperature'"):
        agents.load(f"{level}:temperature=0.7")


def test_mcts_beats_greedy():
    assert evaluate("dandelions", "mcts", opponent="greedy", games=30, split="validation").win_share.low > 0.5
    assert evaluate("sour_solo", "mcts:simulations=150", games=10, split="validation").score.low > 40


def test_value_plays_a_deck_that_it_never_saw():
    deck = envs.game("sour_solo").deck
    swapped = [
        [vp, phantom, gummy, pumpkin, treacle, tree] for vp, gummy, phantom, treacle, pumpkin, tree in deck
    ]
    assert evaluate("sour_solo", "value", games=40, cards=swapped[::-1]).score.low > 55


class Staller:
    """Never buys, builds or draws, if it can help it."""

    def choose(self, turn):
        hurries = ("buy", "harvester", "feed", "bonus tree", "bonus treacle", "sprite 0,0")
        return turn.rng.choice([move for move in turn.moves if not move.startswith(hurries)] or turn.moves)


def test_value_finishes_a_game_against_a_rival_who_stalls():
    # Luna can move her Sprites about for ever.
    result = evaluate("dreadful_meadows", "value", Staller(), games=12, confectioners=["luna", "luna"])
    assert result.standing.truncations == 0


def test_weights_for_another_game_are_refused_by_name():
    agent = agents.load(f"value:weights={SHIPPED / 'v0/value-sour_solo.npz'}")
    with pytest.raises(ValueError, match=r"sour_solo-v0.*cannot play meadowgym/dandelions-v0"):
        agent.act(envs.batch("dandelions", 1).view())


@pytest.mark.parametrize("name", ["dandelions", "sour_solo"])
def test_the_features_fit_the_network(name):
    for design in VALUE_FEATURES.of(name).DESIGNS:
        assert design.inputs <= design.shape.inputs


@pytest.mark.parametrize("spec", ["mcts:simulations=0", "champion:simulations=99999999999"])
def test_a_budget_out_of_range_is_refused(spec):
    with pytest.raises(ValueError, match="simulations must be a whole number from 1 to"):
        agents.load(spec)
