"""The columns that an observation derives, checked against geometry or by playing the move."""

import copy
import itertools

import numpy as np
import pytest
from support import conformance_games, every_table

from meadowgym import agents, envs

TREE = 5


def seen(states, seat=None):
    fields = states.game.layout.split((states.observations if seat is None else states.observe(seat))[0])
    return {name: values.astype(int) for name, values in fields.items()}


def after(states, *moves):
    states = states.copy()
    for move in moves:
        states.step([states.parse_move(move)])
    return states


def neighbours(x, y, patches):
    return [patches[at] for at in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)) if at in patches]


def patch_rows(now):
    count = now["own_patches"]
    return {
        at: row for row, at in enumerate(zip(now["own_patch_x"][:count], now["own_patch_y"], strict=False))
    }


def clusters(kinds, patches):
    """For each plain kind, its connected groups with the Trees, as sets of rows."""
    for kind in range(1, TREE):
        left = {at for at, row in patches.items() if kinds[row] in (kind, TREE)}
        while left:
            group = [left.pop()]
            for x, y in group:
                group += (near := neighbours(x, y, {at: at for at in left}))
                left -= set(near)
            yield {patches[at] for at in group}


def harvesters_bought(record):
    return sum(move.startswith("harvester") for move in record["moves"]) / len(record["confectioners"])


@pytest.fixture(scope="module")
def meadows():
    """Positions from high-scoring games, which have Harvesters and large Clusters."""
    best = [
        max(conformance_games(name), key=lambda game: max(game["expect"]["scores"]))
        for name in ("dreadful_meadows", "sour_solo")
    ]
    best += sorted(conformance_games("dreadful_meadows"), key=harvesters_bought)[-4:]
    return [states for record in best for states in list(envs.replay(record))[:-1]]


def test_dandelions_landings_are_those_of_the_moves():
    record = next(game for game in conformance_games("dandelions") if game["players"] == 3)
    garden_of_space = np.repeat(np.arange(5), record.get("track", [5, 4, 3, 2, 1]))
    for states in list(envs.replay(record))[:-1]:
        now, seat = seen(states), states.seats[0]
        assert now["own_score"] + 50 == states.scores[0, seat]
        assert (now["own_dice"] == now["own_planted"].sum(1)).all()
        assert (now["own_pips"] == now["own_planted"] @ np.arange(1, 7)).all()
        for move in states.legal_moves():
            face, then = int(move[0]) - 1, seen(after(states, move), seat)
            garden = garden_of_space[then["own_pawn"]]
            moved = sum((now[f"rival{n}_dice"] - then[f"rival{n}_dice"])[garden] for n in (1, 2))
            assert (now["landing_garden"][face], now["landing_gust"][face]) == (garden, moved)
            assert now["landing_puff"][face] == (then["own_pawn"] == 0)


@pytest.mark.parametrize(("name", "players"), [("dandelions", 3), ("dreadful_meadows", 4)])
def test_rivals_follow_in_turn_order(name, players):
    batch = envs.batch(name, 1, players=players)
    for _ in range(20):
        batch.step(batch.random_actions())
    views = [seen(batch.states(), seat) for seat in range(players)]
    for seat, ahead in itertools.product(range(players), range(1, players)):
        rival = views[(seat + ahead) % players]
        own = {field[4:]: values for field, values in rival.items() if field.startswith("own_")}
        assert all((views[seat][f"rival{ahead}_{field}"] == values).all() for field, values in own.items())
        assert views[seat]["seat"] == seat and (seat + views[seat]["mover"]) % players == batch.seats[0]


def test_totals_and_neighbours(meadows):
    for states in meadows[::7]:
        now = seen(states)
        kinds, patches = now["own_patch_kind"], patch_rows(now)
        assert 10 * now["own_score_tens"] + now["own_score_units"] == states.scores[0, states.seats[0]]
        assert now["own_money"] == min(kinds @ now["own_patch_candy"], 127)
        assert (now["wanted"] == now["card_lacks"] @ now["own_card_open"]).all()
        assert (now["bag_left"], now["pile_left"]) == (now["bag"].sum(), now["card_unseen"].sum())
        for (x, y), row in patches.items():
            near = neighbours(x, y, patches)
            assert (now["patch_sides"][row], now["harvester_price"][row]) == (len(near), kinds[near].sum())


def test_sprite_columns_tell_what_a_sprite_grows(meadows):
    tried = 0
    for states in meadows[::7]:
        now, first = seen(states), states.game.actions["sprite"].start
        for move, action in states.legal_moves().items():
            if move.startswith("sprite"):
                row, tried = action - first, tried + 1
                grown = seen(after(states, move), states.seats[0])["own_patch_candy"] - now["own_patch_candy"]
                grown[row] += now["own_patch_candy"][row]  # what was discarded
                assert now["sprite_candy"][row] == grown.sum()
                assert now["sprite_dollars"][row] == min(grown @ now["own_patch_kind"], 127)
    assert tried > 100


def test_harvester_columns_tell_its_price_and_points(meadows):
    def points(states, seat):
        return sum(states.outcome()["points"][seat][source] for source in ("harvesters", "clusters"))

    tried = 0
    for states in meadows[::2]:
        seat, first = states.seats[0], states.game.actions["harvester"].start
        for move, action in states.legal_moves().items():
            if move.startswith("harvester"):
                now, row, bought, tried = seen(states), action - first, after(states, move), tried + 1
                assert seen(bought)["owed"] == now["harvester_price"][row] and seen(bought)["focus"][row]
                while seen(bought)["owed"]:
                    bought.step(bought.random_actions())
                assert points(bought, seat) - points(states, seat) == now["harvester_points"][row]
    assert tried > 20


def test_cell_columns_tell_what_a_patch_there_does(meadows):
    placing = [states for states in meadows if next(iter(states.legal_moves())).startswith("place")]
    gains = set()
    for states in placing[::2]:
        now, seat = seen(states), states.seats[0]
        kinds, sides, patches = now["own_patch_kind"], now["patch_sides"], patch_rows(now)
        for cell, move in enumerate(states.legal_moves()):
            x, y = now["cell_x"][cell], now["cell_y"][cell]
            near, placed = neighbours(x, y, patches), after(states, move)
            then = seen(placed, seat)
            joined = [g for g in clusters(then["own_patch_kind"], patch_rows(then)) if len(patches) in g]
            gain = placed.outcome()["points"][seat]["clusters"] - states.outcome()["points"][seat]["clusters"]
            gains.add(gain)
            assert move == f"place {x},{y}"
            assert {name[5:]: column[cell] for name, column in now.items() if name.startswith("cell_")} == {
                "x": x,
                "y": y,
                "sides": len(near),
                "around": kinds[near].sum(),
                "touches": sides[near].sum(),
                "encloses": ((sides[near] == 3) & (kinds[near] != TREE)).sum(),
                "harvesters": now["own_patch_harvester"][near].sum(),
                "cluster": len(set().union(*joined)) - 1,
                "points": gain,
            }
    assert len(gains) > 2


@pytest.mark.parametrize("autoreset", [True, False])
@every_table
def test_observations_that_are_updated_in_place_equal_whole_ones(name, options, autoreset):
    batch = envs.batch(name, 60, copy=False, in_place=True, autoreset=autoreset, **options)
    builder = agents.load("greedy")  # random play seldom buys a Harvester
    for step in range(900):
        batch.step(builder.act(batch.view()) if step % 4 else batch.random_actions())
        if step == 100:
            batch = copy.deepcopy(batch)
        if step == 700:
            batch.restart([0, 5])
        states = batch.states()
        assert np.array_equal(batch.observations, states.observations)
        assert np.array_equal(batch.seats, states.seats)


def test_observations_that_are_updated_in_place_cannot_be_edited():
    with pytest.raises(ValueError, match="read-only"):
        envs.batch("sour_solo", 2, copy=False, in_place=True).observations[0] = 0
    with pytest.raises(ValueError, match="needs copy=False"):
        envs.batch("sour_solo", 2, in_place=True)
