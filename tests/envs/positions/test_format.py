"""Reading positions: what follows from the rest, what is refused, and the odds of what is unseen."""

import copy
import json
from collections import Counter

import numpy as np
import pytest
from support import DATA, every_table

from meadowgym import envs
from meadowgym.envs.positions import files
from meadowgym.envs.testing.invariants import check_invariants

SAMPLE = DATA / "formats" / "positions-1.jsonc"
SOLO, MEADOWS, DANDELIONS = map(dict, envs.read_positions(SAMPLE))


def read(position, **keywords):
    return envs.States.from_positions([position], **keywords)


def changed(position, path, value):
    """`path` is keys and indices with slashes between them."""
    *way, last = (int(key[1:]) if key.startswith("#") else key for key in path.split("/"))
    inner = position = copy.deepcopy(position)
    for key in way:
        inner = inner[key]
    inner[last] = value
    return position


def test_the_sample_of_format_1_gets_all_that_follows_from_it():
    solo, meadows, dandelions = (read(each).position() for each in (SOLO, MEADOWS, DANDELIONS))
    bag = {"gummy": 8, "phantom": 8, "treacle": 4, "pumpkin": 3}
    assert (solo["round"], solo["totals"]) == (7, {"scores": [1], "harvesters": 7, "pile": 27, "bag": bag})
    turn = {"phase": "place", "action": "buy", "to_place": ["phantom", "phantom"], "first_patch": True}
    assert (meadows["turn"], meadows["totals"]["pile"]) == (turn, 30)
    assert (dandelions["seat"], dandelions["totals"]) == (1, {"scores": [25, 21]})
    assert list(read(DANDELIONS).legal_moves()) == ["1", "2 cw", "2 ccw", "3", "5 cw", "5 ccw"]


HOUSE_RULES = [
    ("sour_solo", {"cards": "random"}),
    ("sour_solo", {"cards": "blank", "confectioner": "plain", "sour": "plain"}),
    ("sour_solo", {"sour_set": 3, "harvesters": 4, "sour_leaf_penalty": 3, "sour": "leaf", "target": 10}),
    ("sour_solo", {"max_rounds": 4, "sour_nina_harvesters": "yours"}),
    ("dreadful_meadows", {"players": 3, "cards": "random", "max_rounds": 6, "reward": "score"}),
    ("dandelions", {"players": 3, "track": [2, 2, 3, 3, 4], "reward": "score"}),
]


@pytest.mark.parametrize(("name", "options"), HOUSE_RULES)
def test_every_option_survives_and_so_do_games_that_were_cut_short(name, options):
    states = envs.States.lanes(envs.game(name, **options), 3, seed=1)
    while True:
        written = list(map(states.position, range(len(states))))
        again = envs.States.from_positions(json.loads(json.dumps(written)))
        assert list(map(again.position, range(len(again)))) == written
        for field in ("masks", "scores", "truncated", "winners"):
            assert np.array_equal(getattr(again, field), getattr(states, field))
        check_invariants(again)
        if states.done.all():
            break
        if states.moves[0] == 9:
            states.forfeit([0])
        states.step(states.random_actions())


@every_table
def test_a_position_tells_nothing_of_the_hidden_order(name, options):
    states = envs.States.lanes(envs.game(name, **options), 1, seed=2)
    for _ in range(12):
        states.step(states.random_actions())
    futures = envs.View(states).sample(seed=1, count=5)
    assert all(futures.position(row) == states.position() for row in range(5))


def test_the_next_patch_and_card_come_by_their_true_odds():
    states = envs.States.from_positions([SOLO] * 4600, seed=3)._records
    patches = Counter(states["bag"][np.arange(4600), states["bag_next"]].tolist())
    assert [patches[kind] / 200 for kind in range(1, 6)] == pytest.approx([8, 8, 4, 3, 0], abs=0.5)
    cards = Counter((states["pile"][np.arange(4600), states["pile_next"]] + 1).tolist())
    assert cards.keys() == set(range(1, 37)) - {1, 13, 26, *SOLO["sour"]["cards"]}
    assert 125 < min(cards.values()) <= max(cards.values()) < 220


@pytest.mark.parametrize("position", [SOLO, MEADOWS, DANDELIONS], ids=lambda position: position["game"])
def test_the_seed_and_the_row_fix_the_future(position):
    def finals(seed, count):
        states = envs.States.from_positions([position] * count, seed=seed)
        while not states.done.all():
            states.step(states.masks.argmax(axis=1))
        return [json.dumps(states.position(row)) for row in range(count)]

    assert finals(1, 20)[:10] == finals(1, 10) != finals(2, 10)
    assert len(set(finals(1, 10))) > 1


@pytest.mark.parametrize("position", [SOLO, DANDELIONS], ids=lambda position: position["game"])
def test_a_later_position_with_the_same_seed_does_not_reuse_the_chance_of_the_first(position):
    states = read(position)
    keys = {states.position()["totals"].get("pile", 0): states._records["chance"][0]}
    while not states.done[0]:
        states.step(states.random_actions())
        later = states.position()
        keys[later["totals"].get("pile", states.moves[0])] = read(later)._records["chance"][0]
    assert len(set(keys.values())) == len(keys) > 10


def test_python_may_give_a_cell_as_a_tuple_and_a_garden_as_a_number():
    meadow = {tuple(map(int, key.split(","))): patch for key, patch in SOLO["seats"][0]["meadow"].items()}
    assert read(changed(SOLO, "seats/#0/meadow", meadow)).position() == read(SOLO).position()
    planted = {1: [2, 5], 2: [6], 8: [6]}
    assert read(changed(DANDELIONS, "seats/#0/planted", planted)).position() == read(DANDELIONS).position()


OWN = "seats/#0"
IMPOSSIBLE = [
    (SOLO, "market", ["tree"] * 4, "has 7 Tree Patches, but the game has only 4"),
    (SOLO, f"{OWN}/meadow/5,5", "gummy", "seat 0: the Meadow is in pieces: 5,5 is not joined"),
    (SOLO, f"{OWN}/meadow/1,1", {"kind": "gummy", "harvester": True}, "Harvester at 1,1 is not enclosed"),
    (SOLO, f"{OWN}/meadow/0,0", "gummy", "must have the Patches that it began with"),
    (SOLO, f"{OWN}/meadow/(1, 1)", "gummy", "two Patches are at 1,1"),
    (SOLO, f"{OWN}/meadow/1,1", "toffee", "the Patch at 1,1: kind must be one of"),
    (SOLO, f"{OWN}/meadow/1,1", {"kind": "gummy", "candy": 2}, "can hold at most 1 Candy, not 2"),
    (SOLO, f"{OWN}/meadow/1,1", {"kind": "gummy", "sprites": 2}, "only Leaf may have several Sprites"),
    (SOLO, f"{OWN}/meadow/1,1", {"kind": "gummy", "sprite": 1}, "did you mean 'sprites'"),
    (SOLO, f"{OWN}/cards/#1", 8, "card 8 is listed twice"),
    (SOLO, f"{OWN}/cards/#1", 2, "dealt a card of 6 VP, but has none"),
    (SOLO, f"{OWN}/cards/#1", 37, "from 1 to 36"),
    (SOLO, f"{OWN}/cards/#0/holds", {"gummy": 9}, "card 1: it asks for . gummy, so it cannot hold 9"),
    (SOLO, "sour/cards", [8], "make 6 Patches.* has 1 such card"),
    (SOLO, "market/#0", None, "the Market has an empty space"),
    (SOLO, "turns_left", 1, "the end cannot have been triggered"),
    (SOLO, "turn", {"phase": "pay"}, 'turn: the key "to_place" is missing'),
    (SOLO, "turn", {"phase": "turn", "owed": 2}, 'the phase turn takes no key "owed"'),
    (SOLO, "totals", {"scores": [2]}, r"totals has scores \[2\], but the rest of the position gives \[1\]"),
    (SOLO, "options", {"cards": "my-deck.csv"}, "cards must be one of"),
    (SOLO, "options", {"sour": "leaf"}, "sour: name is igor, but the game .* has leaf"),
    (SOLO, "format", 2, "format 2 is newer than this release reads"),
    (SOLO, "moves", [], "the record of a game, not a position"),
    (MEADOWS, "sour", "leaf", "only Sour Solo has a Sour opponent"),
    (MEADOWS, "seat", 2, "seat must be a whole number from 0 to 1"),
    (DANDELIONS, f"{OWN}/hand", [1], "seat 0: there must be 11 dice, in hand and planted, not 5"),
    (DANDELIONS, f"{OWN}/pawn", 13, "seat 1: another pawn is on space 13"),
    (DANDELIONS, f"{OWN}/hand/#0", 7, "a die in hand must be a whole number from 1 to 6"),
    (DANDELIONS, f"{OWN}/planted/4", [], "planted cannot have the key '4'"),
    (DANDELIONS, "seat", 0, "seat 1 is to move, not seat 0"),
]


@pytest.mark.parametrize(("position", "path", "value", "message"), IMPOSSIBLE)
def test_an_impossible_position_is_refused_with_what_and_where(position, path, value, message):
    with pytest.raises(ValueError, match=message):
        read(changed(position, path, value))


def test_the_positions_of_a_list_share_their_options_but_not_their_confectioners():
    other = changed(changed(SOLO, "sour/name", "jack"), f"{OWN}/confectioner", "igor")
    both = envs.States.from_positions([SOLO, other])
    assert [both.outcome(row)["sour"] for row in range(2)] == ["igor", "jack"]
    with pytest.raises(ValueError, match="position 1: the position has the option target=50"):
        envs.States.from_positions([SOLO, changed(SOLO, "options", {"target": 50})])
    with pytest.raises(ValueError, match="position 1: it is a position of dandelions, not of sour_solo"):
        envs.States.from_positions([SOLO, DANDELIONS])
    with pytest.raises(ValueError, match="positions must be a list"):
        envs.States.from_positions(SOLO)
    with pytest.raises(
        ValueError, match="position 1: the position leaves out an option, which then is target=40"
    ):
        envs.States.from_positions([changed(SOLO, "options", {"target": 50}), SOLO])
    assert (
        read(SOLO | {"options": {"target": None}}, game=envs.game("sour_solo", target=50)).position()[
            "options"
        ]["target"]
        == 50
    )


TEXT = files.position_text(SOLO)
TYPED = {
    "capitals": TEXT.upper().encode(),
    "titles": TEXT.replace("sour_solo", "Sour Solo")
    .replace('"name": "igor"', '"name": "Sour Igor"')
    .encode(),
    "cells": TEXT.replace('"2,-1"', '"(2, \N{MINUS SIGN}1)"').replace('"1,1"', '"1 1"').encode(),
    "numbers": TEXT.replace('"candy": 2', '"candy": "2"').replace("13", "13.0").encode(),
    "format": TEXT.replace('"format": 1', '"format": "1", "options": {"Target": 40.0}').encode(),
    "quotes": TEXT.replace('"market"', "\u201cmarket\u201d").replace(": ", ":\xa0").encode(),
    "comments": TEXT.replace("{\n", '{  # a "note"\n').replace("\n}", ",\n}  // the end").encode(),
    "windows": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "array": f"\n[{TEXT}]\n\n".encode("utf-8-sig"),
    "unindented": "\n".join(map(str.strip, TEXT.splitlines())).encode(),
}


@pytest.mark.parametrize("form", TYPED)
def test_a_file_as_people_type_it_gives_the_same_position(tmp_path, form):
    (tmp_path / "typed").write_bytes(TYPED[form])
    (position,) = envs.read_positions(tmp_path / "typed")
    assert read(position).position() == read(SOLO).position()


def test_a_fault_in_a_file_names_its_line(tmp_path, monkeypatch):
    envs.write_positions(tmp_path / "p.jsonl.gz", [SOLO, changed(SOLO, "market/#0", "toffee")])
    with pytest.raises(ValueError, match=r"p\.jsonl\.gz, line 2: a Patch in market must be one of"):
        envs.States.from_positions(envs.read_positions(tmp_path / "p.jsonl.gz"))
    monkeypatch.setattr(files, "MAX_POSITIONS", 1)
    with pytest.raises(ValueError, match="at most 1 positions"):
        envs.read_positions(tmp_path / "p.jsonl.gz")


def test_a_key_that_is_typed_twice_is_refused_and_not_dropped(tmp_path):
    (tmp_path / "p").write_text(TEXT.replace('"1,1": "gummy"', '"1,1": "gummy", "1,1": "pumpkin"'))
    with pytest.raises(ValueError, match="'1,1' appears twice"):
        envs.read_positions(tmp_path / "p")
