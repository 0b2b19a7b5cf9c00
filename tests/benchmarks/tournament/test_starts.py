"""Evaluations and arenas on a list of deals, or from positions."""

import csv

import pytest
from support import DATA

from meadowgym import envs
from meadowgym.benchmarks import arena, evaluate
from meadowgym.envs.records.format import last_position

SOLO, _, DANDELIONS = envs.read_positions(DATA / "formats" / "positions-1.jsonc")


def scores(results):
    return [results.record(game)["result"]["scores"] for game in range(results.games)]


def test_a_list_of_deals_gives_the_games_that_their_splits_would(tmp_path):
    deals = [envs.Deal("test", 3, 4), envs.Deal("test", 3, 1), envs.Deal("validation", 9, 0, 2)]
    listed, usual = (
        evaluate("sour_solo", "value", deals=deals),
        evaluate("sour_solo", "value", games=5, seed=3),
    )
    assert scores(listed)[:2] == [scores(usual)[4], scores(usual)[1]]
    assert [envs.Deal(**listed.record(game)["deal"]) for game in range(3)] == deals
    listed.save_scores(tmp_path / "scores.csv")
    *_, last = csv.DictReader((tmp_path / "scores.csv").read_text().splitlines())
    assert (last["split"], last["seed"], last["episode"]) == ("validation", "9", "2")
    assert (
        listed.to_dict()["list_digest"]
        != evaluate("sour_solo", "value", deals=deals[1:]).to_dict()["list_digest"]
    )


def test_each_position_is_played_equally_often_in_each_seat_with_new_draws():
    later = envs.States.from_positions([DANDELIONS])
    later.step(later.random_actions())
    positions = [envs.States.from_positions([DANDELIONS]).position(), later.position()]
    results = arena("dandelions", ["random", "greedy"], positions=positions, games=9)
    records = [results.record(game) for game in range(results.games)]
    assert [positions.index(record["position"]) for record in records] == [0, 0, 1, 1] * 3
    assert [record["agents"][0] for record in records] == ["random", "greedy"] * 6
    assert all(last_position(record).outcome() == record["result"] for record in records)
    assert len({tuple(each) for each in scores(results)}) > 4


def test_pieces_never_hand_one_list_the_games_of_another(tmp_path):
    other = SOLO | {"market": SOLO["market"][::-1]}
    for source in ({"positions": [SOLO]}, {"positions": [other]}, {}):
        saved = evaluate("sour_solo", "greedy", games=6, pieces=tmp_path, **source)
        assert scores(saved) == scores(evaluate("sour_solo", "greedy", games=6, **source))
    for deal in (envs.Deal("test", 1), envs.Deal("test", 2)):
        saved = evaluate("sour_solo", "greedy", deals=[deal], pieces=tmp_path)
        assert scores(saved) == scores(evaluate("sour_solo", "greedy", deals=[deal]))


DEAL = envs.Deal("test", 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"deals": DEAL}, "deals must be a list"),
        ({"deals": []}, "the number of deals must be"),
        ({"deals": [DEAL, DEAL]}, "2 times, which would make the intervals too narrow"),
        ({"deals": [DEAL], "games": 5}, "fixes the number of games"),
        ({"deals": [DEAL], "split": "train"}, "names its own split"),
        ({"deals": [DEAL], "positions": [SOLO]}, "give neither beside it"),
        ({"positions": SOLO}, "positions must be a list"),
        ({"positions": [DANDELIONS]}, "a position of dandelions, not of sour_solo"),
        ({"positions": [SOLO], "sour": "leaf"}, "name is igor"),
    ],
)
def test_what_cannot_be_played_as_asked_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        evaluate("sour_solo", "random", **arguments)
