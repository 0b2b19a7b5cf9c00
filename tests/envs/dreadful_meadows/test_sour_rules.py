"""Each ruling in docs/sour-solo.md and its options. `meadow_table` explains the pictures."""

import pytest
from meadow_table import Table

FIVE_KINDS = ["gummy", "phantom", "treacle", "pumpkin", "tree"]
A_SET = [4, 0, 0, 0, 0]
SITE = """
    .   .  1  .
    T*  1  2  1
    .   .  1  .
"""
QUIET_TURN = ("sprite 0,0",)
HARVESTER_TURN = "harvester 2,0", "pay 0,0"


@pytest.mark.parametrize(
    ("card", "taken", "market"),
    [
        (2, "tree", ["pumpkin", "treacle", "phantom", "gummy"]),
        (14, "pumpkin", ["tree", "treacle", "phantom", "gummy"]),
        (26, "gummy", ["tree", "pumpkin", "treacle", "phantom"]),
    ],
    ids=["3 VP: the Bag", "6 VP: leftmost", "9 VP: rightmost"],
)
def test_ruling_21_she_takes_her_patch_even_with_the_last_card(card, taken, market):
    table = Table(sour="jack", bag=FIVE_KINDS, deck=[card], pile_left=1).play(*QUIET_TURN)
    assert table["sour_stacks"] == [kind == taken for kind in FIVE_KINDS]
    assert table.market == market and table["pile_left"] == 0


def test_ruling_22_your_trigger_ends_the_game_with_that_turn():
    table = Table(sour="jack", bag_left=1).play("buy 4", "pay 1,0", "place 2,0")
    assert table.outcome["ended_by"] == "bag" and not any(table["sour_stacks"])


def test_ruling_22_her_trigger_stops_her_and_leaves_you_one_turn():
    table = Table(sour="nina", sour_stacks=A_SET, harvesters_left=2, pile_left=9).play(*QUIET_TURN)
    assert table["pile_left"] == 9 and table.outcome["ended_by"] is None  # she lost her extra turn
    assert table.play(*QUIET_TURN).outcome["ended_by"] == "harvesters"


def test_ruling_23_sour_jack_allows_one_patch_a_purchase():
    assert Table(sour="jack").play("buy 4").verbs == {"pay"}
    assert Table(sour="igor").play("buy 4").verbs == {"buy", "pay"}


@pytest.mark.parametrize(
    ("turn", "stacks", "reading", "cards_drawn"),
    [
        (QUIET_TURN, None, "any", 1),
        (HARVESTER_TURN, None, "any", 2),
        (QUIET_TURN, A_SET, "any", 1),  # the set, then an extra turn
        (HARVESTER_TURN, A_SET, "any", 2),  # the set, then two
        (HARVESTER_TURN, None, "yours", 2),
        (QUIET_TURN, A_SET, "yours", 0),
        (HARVESTER_TURN, A_SET, "yours", 1),
    ],
)
def test_ruling_24_sour_ninas_extra_turns_add_up(turn, stacks, reading, cards_drawn):
    table = Table(SITE, sour="nina", sour_stacks=stacks, pile_left=9, sour_nina_harvesters=reading)
    assert table.play(*turn)["pile_left"] == 9 - cards_drawn


def test_ruling_25_sour_igor_withholds_one_of_the_new_pieces():
    table = Table("T 1 2 3*", sour="igor").play("sprite 1,0")
    assert table.legal == {"withhold 0,0", "withhold 2,0"}
    assert table.play("withhold 2,0").candy == {"0,0": 1, "3,0": 1}


def test_ruling_25_it_holds_for_a_bonus_but_not_where_nothing_grew():
    assert Table("T 1 4S", sour="igor").play("retrieve 2,0", "sprite 0,0").legal == {"withhold 1,0"}
    assert "withhold" not in Table("T 1*", sour="igor").play("sprite 0,0").verbs


def test_ruling_26_sour_luna_cancels_the_first_sprites_bonus():
    assert Table("T 1 2S 2S", sour="luna").play("retrieve 3,0", "retrieve 2,0").candy == {"2,0": 2}


def test_ruling_26_ninas_purchase_bonus_is_untouched():
    table = Table("T* 1", "nina", sour="luna", bag=["phantom"])
    assert table.play("buy 4", "pay 0,0", "place 2,0").candy == {"2,0": 2}


def test_ruling_27_against_sour_leaf_no_card_takes_tree_candy():
    table = Table("T* 1S", sour="leaf", recipe=[1, 0, 0, 0, 1])
    assert "feed 0,0" not in table.legal and table.play("retrieve 1,0").legal == {"candy gummy"}


@pytest.mark.parametrize(("penalty", "before", "after"), [(None, -18, -9), (2, -6, -4), (0, 0, 0)])
def test_ruling_27_each_unfinished_card_costs_its_vp_or_the_chosen_penalty(penalty, before, after):
    table = Table("T 1*", sour="leaf", recipe=[1, 0, 0, 0, 0], sour_leaf_penalty=penalty)
    assert table.points["penalty"] == before
    assert table.play("feed 1,0", "card 25").outcome["scores"] == [9 + after]


@pytest.mark.parametrize(
    ("score", "award"), [(39, None), (40, "bronze"), (49, "bronze"), (50, "silver"), (60, "gold")]
)
def test_forty_points_win_and_each_ten_earn_a_higher_award(score, award):
    trees, rest = divmod(score, 5)
    table = Table("T 1" + " 5*****" * trees + " 5" + "*" * rest, sour="jack", bag_left=0, reward="win")
    outcome = table.play(*QUIET_TURN).outcome
    assert (outcome["scores"], outcome["award"]) == ([score], award)
    assert table.states.returns == [[1 if award else -1]] and outcome["winners"] == ([0] if award else [])
