"""What is told of the rules that a player cannot see in the position."""

import pytest
from meadow_table import Table
from support import conformance_games

from meadowgym import envs
from meadowgym.envs import drawing
from meadowgym.envs.dreadful_meadows import narration
from meadowgym.envs.engine.events import reported

SITE = """
    .  5* .  .
    T* 1S 1* 1*
    .  1* .  .
"""


def told(table, *moves):
    """The sentences of the last move."""
    before = table.play(*moves[:-1]).states
    after, happened = reported(before, before.parse_move(moves[-1]))
    return [sentence.text for sentence in narration.tell(before, happened, after, ["Ann", "Bob"])]


def test_a_bonus_that_is_lost_to_sour_luna():
    assert told(Table("T* 1S 2S", sour="luna"), "retrieve 1,0")[1:] == ["Its Bonus is lost to Sour Luna."]
    second = told(Table("T* 1S 2S", sour="luna"), "retrieve 1,0", "retrieve 2,0")
    assert second[1] == "The Bonus grew 2 Candy there, worth $4."


@pytest.mark.parametrize(
    ("picture", "setting", "sentence"),
    [
        ("T* 1 1S", {}, "The Gummy Bonus lapsed, as no open card takes any Candy."),
        ("T* 1 3S", {"bag_left": 0}, "The Treacle Bonus lapsed, as the Bag is empty."),
        ("T* 1 5S", {"pile_left": 0}, "The Tree Bonus lapsed, as the card pile is empty."),
        (
            "TS 1S 4S",
            {"confectioner": "jack"},
            "The Pumpkin Bonus lapsed, as no other Patch can take a Sprite.",
        ),
    ],
)
def test_a_bonus_that_lapses(picture, setting, sentence):
    assert told(Table(picture, **setting), "retrieve 2,0")[1] == sentence


def test_ninas_bonus():
    assert told(Table(confectioner="nina", bag=["phantom"]), "buy 4", "pay 0,0", "place 2,0")[1:3] == [
        "As Nina's first Patch of the purchase, it gives the Phantom Bonus.",
        "The Bonus grew 2 Candy there, worth $4.",
    ]


def test_sour_ninas_extra_turns_and_a_house_rules_set():
    table = Table(SITE, sour="nina", sour_set=2, sour_stacks=[2, 0, 0, 0, 0], harvesters=9)
    lines = told(table, "harvester 1,0", "pay 0,0", "pay 1,1", "pay 2,0", "pay 3,0")
    assert lines[1:4] == [
        "The Harvester was set on 1,0, and 1 Sprite returned with no Bonus.",
        "Sour Nina returned 2 Gummy Patches and a Harvester, leaving 7.",
        "Sour Nina took an extra turn, for the Harvester that was bought.",
    ]
    assert lines[4].endswith("(1 of 2).")
    assert lines[5] == "Sour Nina took an extra turn, for the Harvester that was returned."


def test_sour_leafs_penalty():
    last = told(Table(sour="leaf", harvesters_left=1), "sprite 1,0")[-1]
    assert last == "Sour Leaf charged 18 VP for 3 unfinished cards."


def test_sour_jack_offers_no_second_patch():
    table = Table("T*** 1*", sour="jack").play("buy 4")
    assert narration.status(table.states, ["Ann"]) == "Ann to pay $1."


@pytest.mark.parametrize(("picture", "name"), [("2\nT 1", "most leftover Candy"), ("1\nT 1", "most Patches")])
def test_the_tie_break_is_named(picture, name):
    end = Table(picture, rival="T 2", harvesters_left=1).play("sprite 0,0", "sprite 0,0").states
    assert drawing.text(end).endswith(f"Seat 0 won with 0 points, on the tie-break of {name}.")


def test_a_bonus_that_is_declined():
    assert told(Table("T* 1* 4S"), "retrieve 2,0", "skip")[0] == "Ann declined the Pumpkin Bonus."


def test_each_move_of_a_whole_game_is_told_as_the_movers():
    for record in conformance_games("sour_solo")[::30]:
        for position, move in zip(envs.replay(record), record["moves"], strict=False):
            after, happened = reported(position, position.parse_move(move))
            first = narration.tell(position, happened, after, ["Ann"])[0]
            assert first.seat == 0 and first.text.startswith("Ann ")
