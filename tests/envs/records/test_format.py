"""Making records, replaying them, and refusing bad ones."""

import json
import tracemalloc

import numpy as np
import pytest
from file_support import random_game, sample_record, without
from support import conformance_games, every_table

from meadowgym import envs
from meadowgym.envs.dreadful_meadows.decks.files import write_deck
from meadowgym.envs.dreadful_meadows.decks.loading import load_deck
from meadowgym.envs.records.format import extend_record, last_position, record_game, trace

DEAL = envs.Deal("validation", 5, 2, 1)


@every_table
def test_a_record_replays_to_the_position_that_was_played_with_or_without_its_deal(name, options):
    game = envs.game(name, **options)
    actions, played = random_game(game, DEAL)
    record = json.loads(json.dumps(envs.make_record(game, DEAL, actions)))
    assert record["result"] == played.outcome()
    for kept in (record, without(record, "deal", "env", "options", "result")):
        positions = list(envs.replay(kept))
        assert [position.moves[0] for position in positions] == list(range(len(actions) + 1))
        assert positions[-1].outcome() == played.outcome()
        assert (positions[-1].observations == played.observations).all()


def test_a_record_carries_its_options_and_its_deck_so_the_decks_file_may_go(tmp_path):
    cards = load_deck("dear")[::-1]
    write_deck(tmp_path / "mine.csv", cards)
    game = envs.game("sour_solo", cards=tmp_path / "mine.csv", target=7, sour_leaf_penalty=2, max_rounds=3)
    record = envs.make_record(game, DEAL, random_game(game, DEAL)[0])
    (tmp_path / "mine.csv").unlink()
    options = record_game(record).options
    assert [options[name] for name in ("cards", "target", "sour_leaf_penalty")] == [cards, 7, 2]
    assert last_position(record).truncated[0]


@pytest.mark.parametrize("name", envs.GAMES)
def test_an_unfinished_record_resumes_with_the_chance_of_its_deal(name):
    whole, begun = sample_record(name, seed=1), sample_record(name, seed=1, moves=2)
    if name == "dandelions":
        assert len(whole["rolls"]) > len(begun["rolls"]), "a Puff must lie ahead"
    actions, _ = random_game(envs.game(name), envs.Deal("train", 1))
    assert "result" not in begun
    assert extend_record(begun, actions[2:]) == whole


@pytest.mark.parametrize("name", envs.GAMES)
def test_a_record_without_a_deal_can_be_cut_short_and_played_on(name):
    record = conformance_games(name)[0]
    begun = record | {"moves": record["moves"][:3]}
    states, actions = last_position(begun), []
    while not states.done[0]:
        actions.append(states.random_actions()[0])
        states.step(actions[-1:])
    extended = extend_record(begun, actions)
    assert "expect" not in extended
    assert last_position(extended).outcome() == extended["result"] == states.outcome()


def tag(record):
    return envs.View(last_position(record)).tags[0]


@pytest.mark.parametrize("name", envs.GAMES)
def test_records_without_a_deal_give_agents_different_chance_that_lasts_the_game(name):
    records = [without(sample_record(name, seed, moves=4), "deal") for seed in range(8)]
    assert len(set(map(tag, records))) == len(records)
    assert tag(records[0]) == tag(records[0] | {"moves": []})


def test_the_agents_chance_tells_nothing_of_the_hidden_order():
    solo = without(sample_record("sour_solo", moves=0), "deal")
    reordered = solo | {"deck": solo["deck"][::-1], "bag": solo["bag"][:4] + solo["bag"][:3:-1]}
    assert reordered != solo
    assert tag(reordered) == tag(solo)
    dice = without(sample_record(moves=0), "deal")
    assert tag(dice | {"rolls": [*dice["rolls"], [6] * 10]}) == tag(dice)


@pytest.mark.parametrize(
    ("name", "options"),
    [(name, {}) for name in envs.GAMES]
    + [(name, {"cards": "random"}) for name in ("dreadful_meadows", "sour_solo")],
)
@pytest.mark.parametrize("moves", [0, 5])
def test_a_forfeit_replays(name, options, moves):
    game = envs.game(name, **options)
    actions, states = random_game(game, DEAL, moves)
    states.forfeit()
    record = envs.make_record(game, DEAL, actions, forfeit=True)
    assert record["result"]["ended_by"] == "forfeit"
    assert last_position(record).outcome() == states.outcome()
    assert len(trace(record)["legal"]) == moves


def test_a_record_is_not_made_of_illegal_actions_or_with_keys_that_would_spoil_it():
    game = envs.game("dandelions")
    actions, _ = random_game(game, DEAL)
    with pytest.raises(envs.IllegalMoveError, match="at move 23: the game is over"):
        envs.make_record(game, DEAL, [*actions, 0])
    with pytest.raises(envs.IllegalMoveError, match="action -1 is outside 0 to 17 at move 2"):
        envs.make_record(game, DEAL, np.array([actions[0], -1]))
    with pytest.raises(ValueError, match="keeps these keys for itself: moves"):
        envs.make_record(game, DEAL, actions, moves=[])
    with pytest.raises(ValueError, match="agents must be 2 names"):
        envs.make_record(game, DEAL, actions, agents=["alone"])


def _first(value):
    return lambda items: [value, *items[1:]]


FAULTS = [
    ("dandelions", "format", 3, "format 3 is newer than this release reads .2.: upgrade"),
    ("dandelions", "format", True, "format must be a whole number"),
    ("dandelions", "format", None, '"format" is missing'),
    ("dandelions", "game", "chess", "game must be one of dandelions, "),
    ("dandelions", "env", "meadowgym/dandelions-v9", "env must be meadowgym/dandelions-v0, not .*v9"),
    ("dandelions", "options", {"speed": 1}, "no option 'speed'"),
    ("dandelions", "options", {"players": 3}, "options has players=3, unlike"),
    ("dandelions", "deal", {"seed": 1}, "deal must have the keys split, seed"),
    ("dandelions", "deal", {"split": "test", "seed": -1}, "deal: seed must be"),
    ("dandelions", "moves", _first("7"), "move 1: the move '7' is not legal; seat 0 may play"),
    ("dandelions", "moves", lambda moves: [*moves, "1"], "move 23: .* the game is over"),
    (
        "dandelions",
        "rolls",
        lambda rolls: rolls[:2],
        r"move \d+: this Puff needs roll 3, but rolls has only 2",
    ),
    ("dandelions", "rolls", lambda rolls: [*rolls, [1]], r"the game ends after \d+ rolls, but rolls has"),
    ("dandelions", "rolls", _first([1] * 10), "roll 1 must have 11 dice, not 10"),
    ("dandelions", "rolls", _first([7] * 11), "a die in roll 1 must be a whole number from 1 to 6"),
    ("dandelions", "result", {"ended_by": "forfeit"}, "a forfeit, but the moves finish the game"),
    ("sour_solo", "bag", lambda bag: bag[1:], r"bag must hold \d+ \w+ Patches, not"),
    ("sour_solo", "bag", _first("toffee"), "a Patch in bag must be one of gummy"),
    ("sour_solo", "deck", lambda deck: [deck[1], *deck[1:]], r"must hold card \d+ once"),
    ("sour_solo", "hands", [[1, 2, 3]], "one card each of 3, 6, 9 VP"),
    ("sour_solo", "sour", None, "sour must be one of jack"),
    ("sour_solo", "cards", [[3, 1, 0, 0, 0, 0]], "a deck must have 36 cards, not 1"),
]


@pytest.mark.parametrize(("name", "key", "change", "message"), FAULTS)
def test_a_fault_is_named(name, key, change, message):
    record = sample_record(name, seed=1)
    record[key] = change(record[key]) if callable(change) else change
    with pytest.raises(ValueError, match=message):
        last_position(record)


def test_a_forfeit_by_a_seat_that_is_not_to_move_is_refused():
    record = sample_record(moves=2) | {"result": {"ended_by": "forfeit", "forfeiter": 1}}
    with pytest.raises(ValueError, match="seat 1 forfeited, but seat 0 is to move"):
        last_position(record)


def test_a_record_never_makes_us_open_a_file(tmp_path, monkeypatch):
    path = tmp_path / "deck.csv"
    write_deck(path, load_deck("standard"))
    monkeypatch.setattr("meadowgym.envs.dreadful_meadows.decks.loading.read_deck", pytest.fail)
    for change in ({"cards": str(path)}, {"options": {"cards": str(path)}}):
        with pytest.raises(ValueError, match="cards"):
            last_position(sample_record("sour_solo", moves=0) | change)


def test_a_long_games_record_is_made_without_holding_every_position():
    game = envs.game("dreadful_meadows", confectioners=["luna"] * 2, cards="blank", max_rounds=500)
    deal, actions = envs.Deal("train", 0), []
    states = envs.States(game, [deal])
    while not states.done[0]:  # nobody brings the end nearer
        moves = states.legal_moves()
        actions += [moves[m] for m in ("end", "bonus gummy", "retrieve 1,0", "sprite 1,0") if m in moves][:1]
        states.step(actions[-1:])
    begun = envs.make_record(game, deal, actions[:300])
    tracemalloc.start()
    record = envs.make_record(game, deal, actions)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(actions) * game.template.nbytes / 2
    assert record["result"] == states.outcome()
    assert extend_record(begun, actions[300:]) == record
    with pytest.raises(envs.IllegalMoveError, match="at move 601"):
        envs.make_record(game, deal, [*actions[:600], -1])
