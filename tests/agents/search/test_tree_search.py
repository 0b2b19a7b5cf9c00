import contextlib
import math
import signal
import tracemalloc
from unittest import mock

import gymnasium
import numpy as np
import pettingzoo
import pytest
import torch
from pig import declare_pig, rules

from meadowgym import agents, envs, games
from meadowgym.agents.dandelions.solver import solve

every_method = pytest.mark.parametrize("method", ["gumbel", "puct"])
NO_PUFFS = [24] * 5  # nobody gets round this track


@pytest.fixture
def pig():
    tables = games.TITLES, games.PARTS, gymnasium.registry, pettingzoo.aec_registry
    with contextlib.ExitStack() as stack:
        for table in tables:
            stack.enter_context(mock.patch.dict(table))
        declare_pig()
        yield


def flat(view):
    return np.zeros(view.masks.shape), np.zeros((len(view), view.game.players))


def scrambled(view):
    """An arbitrary opinion of each observation. Sums of whole numbers do not depend on the batch."""
    game = view.game
    mix = np.random.default_rng(0).integers(1000, size=game.layout.size)
    outputs = np.sin((view.observations @ mix)[:, None] * np.arange(1, game.num_actions + game.players + 1))
    return 2 * outputs[:, game.players :], outputs[:, : game.players] / 2


def after(moves, name="dandelions", count=12, **options):
    states = envs.States.lanes(envs.game(name, **options), count, seed=1)
    for _ in range(moves):
        states.step(states.random_actions())
    return states


def assert_same(one, other):
    for mine, theirs in zip(one, other, strict=True):
        np.testing.assert_array_equal(mine, theirs)


class Plain:
    """A node of the papers' searches, for two seats with no chance and no end in reach."""

    def __init__(self, states):
        logits, values = scrambled(envs.View(states))
        self.states, self.actions, self.children = states, np.flatnonzero(states.masks[0]), {}
        self.logits, self.values = logits[0, self.actions], values[0]
        self.prior = np.exp(self.logits) / np.exp(self.logits).sum()
        self.visits, self.totals = np.zeros((2, len(self.actions)))

    @property
    def q(self):
        return self.totals / np.maximum(self.visits, 1)

    def sigma(self):
        seen, count = self.visits > 0, self.visits.sum()
        weighted = np.average(self.q[seen], weights=self.prior[seen]) if count else 0
        q = np.where(seen, self.q, (self.values[0] + count * weighted) / (1 + count))
        return (50 + self.visits.max()) * 0.1 * (q - q.min()) / max(np.ptp(q), 1e-8)

    def improved(self):
        weights = np.exp(self.logits + self.sigma())
        return weights / weights.sum()

    def gumbel(self):
        return np.argmax(self.improved() - self.visits / (1 + self.visits.sum()))

    def puct(self):
        count = 1 + self.visits.sum()
        reach = math.sqrt(count) * (1.25 + math.log((count + 19653) / 19652))
        return np.argmax((self.visits > 0) * (self.q + 1) / 2 + reach * self.prior / (1 + self.visits))

    def visit(self, move, rule):
        if child := self.children.get(move):
            values = child.visit(rule(child), rule)[::-1]
        else:
            states = self.states.copy()
            states.step([self.actions[move]])
            self.children[move] = Plain(states)
            values = self.children[move].values[::-1]
        self.visits[move] += 1
        self.totals[move] += values[0]
        return values


def test_gumbel_follows_its_paper():
    states = after(3, track=NO_PUFFS, count=8)
    states = states[states.masks.sum(axis=1) >= 4]
    result = agents.tree_search(envs.View(states), scrambled, 48, noise=0, considered=4)
    assert len(states) > 4
    for row in range(len(states)):
        root = Plain(states[row])
        survivors = np.argsort(-root.logits)[:4]
        for visits in (6, 12):
            for move in np.repeat(survivors, visits):
                root.visit(move, Plain.gumbel)
            survivors = survivors[np.argsort(-(root.logits + root.sigma())[survivors])][: len(survivors) // 2]
        assert result.actions[row] == root.actions[survivors[0]]
        np.testing.assert_array_equal(result.visits[row, root.actions], root.visits)
        np.testing.assert_allclose(result.policy[row, root.actions], root.improved(), atol=1e-4)


def test_puct_follows_its_paper():
    states = after(3, track=NO_PUFFS, count=6)
    result = agents.tree_search(envs.View(states), scrambled, 48, method="puct")
    for row in range(len(states)):
        root = Plain(states[row])
        returns = [root.visit(root.puct(), Plain.puct) for _ in range(48)]
        np.testing.assert_array_equal(result.visits[row, root.actions], root.visits)
        np.testing.assert_allclose(result.policy[row, root.actions], root.visits / 48)
        np.testing.assert_allclose(result.values[row], np.mean(returns, axis=0), atol=1e-5)


@every_method
def test_with_no_knowledge_it_finds_the_solvers_moves(method):
    states = after(16, count=400)
    shares = solve(states.game, states._records, 6, 10**8)
    best = np.nanmax(shares, axis=1)
    differ = best - np.nanmin(shares, axis=1) > 1e-6
    result = agents.tree_search(envs.View(states, differ), flat, 2000, method=method)
    chosen = shares[differ][np.arange(differ.sum()), result.actions]
    assert differ.sum() > 150
    assert np.mean(chosen > best[differ] - 1e-6) >= 0.98
    assert np.abs(result.values[:, 0] - (2 * best[differ] - 1)).mean() < 0.05


def test_dice_fall_by_their_true_odds(pig):
    """The first move is a roll. Worth 1 to whoever holds a stake, it is worth 5/6 until the next move."""
    stakes = []

    def by_stake(view):
        stakes.append(view.observations[:, 0])
        return np.zeros((len(view), 2)), np.outer(stakes[-1] > 0, [1, 0, 0, 0])

    result = agents.tree_search(envs.batch("pig", 6000, players=4).view(), by_stake, 1)
    np.testing.assert_allclose(np.bincount(stakes[1]) / 6000, np.array([1, 0, 1, 1, 1, 1, 1]) / 6, atol=0.02)
    np.testing.assert_allclose(result.values.mean(axis=0), [5 / 6, 0, 0, 0], atol=0.02)


@every_method
def test_a_choice_never_knows_the_roll_after_it(pig, method):
    """The last seat must add exactly what one die can give. Foresight would make the roll look safe."""
    states = envs.States.lanes(envs.game("pig", players=3), 60, seed=0)
    states._records[["seat", "stake"]] = 2, 29
    states._records["scores"][:, :3] = 30, 0, 0
    states._records["legal"] = 1 << rules.ROLL | 1 << rules.HOLD
    result = agents.tree_search(envs.View(states), flat, 1500, method=method)
    assert (result.actions == rules.ROLL).all()
    assert result.action_values[:, rules.HOLD].tolist() == [-0.5] * 60
    assert result.action_values[:, rules.ROLL].mean() == pytest.approx(5 / 6 - 0.5 / 6, abs=0.02)
    np.testing.assert_allclose(result.values.mean(axis=0), [0.75, -0.25, -0.5], atol=0.04)


def test_the_bag_is_drawn_by_its_odds_and_not_in_its_sorted_order():
    states = after(6, "sour_solo", count=1).repeat(1500)
    states._records["tag"] = np.arange(1500)
    moves, seen = states.moves[0], []

    def first_legal(view):
        seen.append(view._states)
        return -100.0 * np.indices(view.masks.shape)[1], np.zeros((len(view), 1))

    agents.tree_search(envs.View(states), first_legal, 8, noise=0, considered=1)
    drew = next(leaves for leaves in seen if leaves._records["bag_next"][0] > states._records["bag_next"][0])
    truth = states.copy()
    truth.redraw(seed=0)
    for _ in range(drew.moves[0] - moves):
        truth.step(truth.masks.argmax(axis=1))
    left, expected = (each._records["bag_counts"].mean(axis=0) for each in (drew, truth))
    assert np.ptp(drew._records["bag_counts"], axis=0).any()
    np.testing.assert_allclose(left, expected, atol=0.07)


@pytest.mark.parametrize("name", ["sour_solo", "dreadful_meadows"])
def test_rewards_on_the_way_go_to_their_seats(name):
    """If the values undo every score, each line is worth minus the scores at the root."""

    def undoing(view):
        order = (view.seats[:, None] + np.arange(view.game.players)) % view.game.players
        return scrambled(view)[0], -np.take_along_axis(view._states.scores, order, axis=1)

    view = envs.View(after(60, name, reward="score"))
    assert view._states.scores.any()
    np.testing.assert_allclose(agents.tree_search(view, undoing, 60).values, undoing(view)[1], atol=1e-4)


@pytest.mark.parametrize(
    ("name", "options", "moves"),
    [("dandelions", {"players": 3}, 26), ("sour_solo", {}, 20), ("dreadful_meadows", {"players": 2}, 20)],
)
@pytest.mark.parametrize("choice", [{}, {"method": "puct", "noise": 0.25}])
def test_a_result_depends_on_neither_the_future_nor_the_batch(name, options, moves, choice):
    states = after(moves, name, 140, **options)
    states.forfeit([3])
    leaves = []

    def watching(view):
        leaves.append(view)
        return scrambled(view)

    result = agents.tree_search(envs.View(states), watching, 20, seed=4, threads=2, **choice)
    running, masks = ~states.done, states.masks
    assert masks[running, result.actions[running]].all()
    assert not result.visits[~masks].any() and not result.policy[~masks].any()
    np.testing.assert_array_equal(result.visits.sum(axis=1), 20 * running)
    np.testing.assert_allclose(result.policy.sum(axis=1), running, atol=1e-5)
    np.testing.assert_array_equal(np.isnan(result.action_values), result.visits == 0)
    assert len(leaves) <= 21
    for view in leaves:
        assert view.masks.any(axis=1).all()
        np.testing.assert_array_equal(view.tags[running], envs.View(states).tags[running])
        assert view._states._records.tobytes() == envs.View(view._states)._states._records.tobytes()

    rows = np.arange(139, 0, -7)
    other = states[rows]
    other.redraw(seed=99)
    other._records["tag"] = states._records["tag"][rows]
    again = agents.tree_search(envs.View(other, clairvoyant=True), scrambled, 20, seed=4, threads=1, **choice)
    assert_same(again, [part[rows] for part in result])
    assert (
        agents.tree_search(envs.View(states), scrambled, 20, seed=5, **choice).visits != result.visits
    ).any()


def test_noise_at_the_root_has_the_right_distribution():
    states = after(0, count=1).repeat(4000)
    states._records["tag"] = np.arange(4000)
    view, legal = envs.View(states), states.masks[0]
    prior = np.exp(scrambled(view)[0][0, legal])
    sampled = agents.tree_search(view, scrambled, 1).visits[:, legal].mean(axis=0)
    np.testing.assert_allclose(sampled, prior / prior.sum(), atol=0.025)

    # With so much exploration, visits follow the priors. These are a Dirichlet whose alphas add up to 10.
    shares = agents.tree_search(view[:400], flat, 100, method="puct", noise=1, exploration=1e5).policy[
        :, legal
    ]
    mean = 1 / legal.sum()
    assert shares.var() == pytest.approx(mean * (1 - mean) / 11, rel=0.2)


def test_memory_follows_the_legal_moves_and_grows_with_them():
    view = envs.View(after(40, "sour_solo", count=16))
    answer = np.zeros(view.masks.shape, np.float32), np.zeros((16, 1), np.float32)
    expected = agents.tree_search(view, lambda _: answer, 400)
    tracemalloc.start()
    with mock.patch("meadowgym.agents.search.tree.nodes._MOVES_A_NODE", 0):
        result = agents.tree_search(view, lambda _: answer, 400)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_same(result, expected)
    assert peak / (16 * 400) < 500  # a float for each action alone would take 1,432 bytes a node


def test_it_takes_tensors_lists_and_masked_logits():
    view = envs.View(after(2))

    def as_tensors(view):
        logits, values = (torch.tensor(part, requires_grad=True) for part in scrambled(view))
        return logits.masked_fill(torch.from_numpy(~view.masks), -torch.inf), values

    expected = agents.tree_search(view, scrambled, 10)
    assert_same(agents.tree_search(view, as_tensors, 10), expected)
    assert_same(agents.tree_search(view, lambda view: [a.tolist() for a in scrambled(view)], 10), expected)


@pytest.mark.parametrize("rows", [0, 3])
def test_with_no_running_game_it_asks_nothing(rows):
    result = agents.tree_search(envs.View(after(22)[:rows]), mock.Mock(side_effect=AssertionError))
    assert result.policy.shape == (rows, 18)
    assert not result.visits.any()


@pytest.mark.parametrize(
    ("spoil", "error", "message"),
    [
        (lambda logits, values: logits, TypeError, r"must return a pair, \(logits, values\)"),
        (lambda logits, values: (logits, values[:, 0]), ValueError, r"values must have shape \(12, 2\)"),
        (lambda logits, values: (logits[1:], values), ValueError, r"\(games, actions\), not \(11, 18\)"),
        (lambda logits, values: (logits, None), TypeError, "values must be an array of real numbers"),
        (lambda logits, values: (logits + np.nan, values), ValueError, r"NaN in logits\[0, 0\]"),
        (lambda logits, values: (logits, values - [0, np.inf]), ValueError, r"-inf in values\[0, 1\]"),
        (lambda logits, values: (logits - np.inf, values), ValueError, "-inf to every legal action"),
        (lambda logits, values: 1 / 0, ZeroDivisionError, "raised by the `evaluate`"),
        (lambda logits, values: signal.raise_signal(signal.SIGINT), KeyboardInterrupt, None),
    ],
)
@pytest.mark.parametrize("good_calls", [0, 3])
def test_a_fault_in_evaluate_is_named(spoil, error, message, good_calls):
    calls = iter(range(100))
    with pytest.raises(error, match=message):
        agents.tree_search(
            envs.View(after(0)), lambda v: flat(v) if next(calls) < good_calls else spoil(*flat(v))
        )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"simulations": 0}, "simulations must be a whole number from 1"),
        ({"simulations": 10**7, "view": envs.batch("dandelions", 10**4).view()}, "10,000 games need .* GiB"),
        ({"method": "uct"}, "method must be one of gumbel, puct"),
        ({"method": "puct", "considered": 4}, "considered is not an option of the method puct"),
        ({"noise": 2}, "noise must be a number from 0 to 1"),
        ({"view": None}, "takes a View"),
        ({"evaluate": None}, "evaluate must be a function"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        agents.tree_search(**{"view": envs.View(after(0)), "evaluate": flat} | arguments)
