"""Each ruling in docs/dreadful-meadows.md. `meadow_table` explains the pictures."""

import pytest
from meadow_table import Table

FIVE_KINDS = ["gummy", "phantom", "treacle", "pumpkin", "tree"]
TWO_GUMMY_ONE_PUMPKIN = [2, 0, 0, 1, 0]
CHAIN = """
    .  2   2   .
    T  1H  1H  3
    .  2   2   .
"""
SITE = """
    .   .   1*   .
    T*  1*  2S*  1*
    .   .   1*   .
"""
PAY_FOR_SITE = "harvester 2,0", "pay 1,0", "pay 3,0", "pay 2,1", "pay 2,-1"


def test_ruling_1_the_market_has_four_spaces_and_fills_from_the_right():
    table = Table(bag=FIVE_KINDS)
    assert table.market == ["pumpkin", "treacle", "phantom", "gummy"]
    assert table["market_price"] == [4 + 3, 3 + 2, 2 + 1, 1 + 0]
    assert table.play("buy 3", "pay 0,0", "place 2,0").market == ["tree", "pumpkin", "treacle", "gummy"]


def test_ruling_1_an_empty_bag_leaves_the_left_spaces_empty():
    table = Table(bag=FIVE_KINDS, bag_left=0).play("buy 4", "pay 1,0", "place 2,0")
    assert table.market == [None, "pumpkin", "treacle", "phantom"]


def test_ruling_2_only_the_order_of_the_bag_and_the_pile_is_hidden():
    one, other = Table(bag=FIVE_KINDS, deck=[3]), Table(bag=FIVE_KINDS[:4], deck=[36])
    assert (one.states.observations == other.states.observations).all()
    assert [card + 1 for card, held in enumerate(one["rival1_card_open"]) if held] == [2, 14, 26]


def test_ruling_3_there_is_no_passing():
    table = Table("T* 1S")
    assert table.verbs == {"buy", "sprite", "retrieve"}
    assert table.play("buy 4").verbs == {"buy", "pay"}


def test_ruling_4_pieces_are_paid_one_by_one_until_the_price_is_covered():
    table = Table("T* 1* 1*", bag=["pumpkin"]).play("buy 4", "pay 1,0")
    assert table.legal == {"pay 0,0", "pay 2,0"}
    assert table.play("pay 0,0").verbs == {"place"} and table.candy == {"2,0": 1}


def test_ruling_5_patches_are_placed_as_picked_and_then_the_market_refills():
    table = Table(bag=FIVE_KINDS).play("buy 3", "buy 4", "pay 0,0", "place 2,0")
    assert table.market == ["pumpkin", "treacle", None, None]
    assert table.play("place 3,0").market[1:] == ["tree", "pumpkin", "treacle"]
    assert (table.kinds["2,0"], table.kinds["3,0"]) == ("phantom", "gummy")


def test_ruling_6_a_sprite_discards_all_the_candy_of_its_own_patch():
    assert Table("T* 1* 2**").play("sprite 2,0").candy == {"0,0": 1, "1,0": 1}


def test_ruling_7_a_sprite_activates_a_whole_chain_and_no_patch_gains_twice():
    beside_sprite_and_harvester = "2,1"
    grown = ["0,0", beside_sprite_and_harvester, "3,0", "1,-1", "2,-1"]
    assert Table(CHAIN).play("sprite 1,1").candy == dict.fromkeys(grown, 1)


def test_ruling_8_a_new_harvester_returns_the_sprite_without_a_bonus_and_keeps_the_candy():
    table = Table(SITE).play(*PAY_FOR_SITE)
    assert table["own_supply"] == 3 and table.candy == {"0,0": 1, "2,0": 1}
    assert "pay 2,0" in table.play("sprite 0,0", "buy 4").legal


def test_ruling_9_only_sprites_from_before_the_turn_can_be_retrieved():
    table = Table("T 1S 4S 1").play("retrieve 2,0", "sprite 3,0")
    assert table.legal == {"retrieve 1,0", "end"}


def test_ruling_10_a_bonus_is_not_optional():
    assert Table("T 1 3S").play("retrieve 2,0").verbs == {"place"}


@pytest.mark.parametrize(
    ("picture", "shortage"), [("T 1 3S", {"bag_left": 0}), ("T 1 5S", {"pile_left": 0}), ("T 1 1S", {})]
)
def test_ruling_10_a_bonus_that_cannot_be_done_lapses(picture, shortage):
    table = Table(picture, **shortage).play("retrieve 2,0")
    assert table.seat == 1 and table["own_patches"] == 3 and sum(table["own_card_open"]) == 3


def test_ruling_11_pumpkin_pops_send_a_sprite_to_another_patch():
    assert Table("TS 1S 4S 1", "jack").play("retrieve 2,0").legal == {"sprite 3,0"}


def test_ruling_11_it_can_be_declined_only_if_it_would_discard_candy():
    assert "skip" not in Table("T* 1 4S").play("retrieve 2,0").legal
    assert "skip" in Table("T* 1* 4S").play("retrieve 2,0").legal


def test_ruling_12_phantomallows_add_to_the_candy_there():
    assert Table("T 1 2S*").play("retrieve 2,0").candy == {"2,0": 3}


def test_ruling_13_wild_candy_is_bound_to_no_slot():
    table = Table("T* 1* 1*", recipe=TWO_GUMMY_ONE_PUMPKIN)
    table.play("feed 0,0", "card 1", "feed 1,0", "card 1", "feed 2,0", "card 1")
    assert table.points["cards"] == 3


def test_ruling_13_a_card_takes_no_more_of_a_plain_type_than_it_asks_for():
    table = Table("T 1* 1* 1*", recipe=TWO_GUMMY_ONE_PUMPKIN)
    table.play("feed 1,0", "card 1", "feed 2,0", "card 1", "feed 3,0")
    assert table.legal == {"card 13", "card 25"}


def test_ruling_14_nina_gains_the_bonus_of_the_first_patch_alone():
    table = Table("T* 1", "nina", bag=["phantom", "phantom"])
    assert table.play("buy 4", "buy 3", "pay 0,0", "place 2,0", "place 3,0").candy == {"2,0": 2}


def test_ruling_14_a_patch_that_nina_draws_is_placed_next():
    table = Table("T* 1", "nina", bag=["treacle", "gummy", "gummy", "gummy", "tree"])
    table.play("buy 4", "buy 3", "pay 0,0", "place 2,0", "place 3,0", "place 4,0")
    assert [table.kinds[place] for place in ("2,0", "3,0", "4,0")] == ["treacle", "tree", "gummy"]


def test_ruling_15_igor_also_grows_under_the_sprite_and_the_harvesters():
    plain, igor = (Table(CHAIN, name).play("sprite 0,0").candy for name in ("jack", "igor"))
    assert igor == plain | {"0,0": 1, "1,0": 1, "2,0": 1} and len(igor) == len(plain) + 3


def test_ruling_16_luna_picks_any_bonus_and_gets_the_patchs_real_candy():
    table = Table("T 1 3S", "luna").play("retrieve 2,0")
    assert table.legal == {f"bonus {kind}" for kind in FIVE_KINDS}  # with blank cards, gummy would lapse
    assert table.play("bonus phantom")["own_money"] == 2 * 3


def test_ruling_17_a_tree_scores_in_every_cluster_that_holds_it():
    table = Table("""
        .  3   .  3   .
        3  2H  T  1H  1
        .  3   .  1   .
    """)
    gummy_cluster, phantom_cluster = 3, 1
    assert (table.points["clusters"], table.points["harvesters"]) == (gummy_cluster + phantom_cluster, 1 + 2)


def test_ruling_18_the_last_harvester_can_be_bought_in_the_final_round():
    table = Table(SITE, rival=SITE.replace("T*  1*", "T*  2*"), harvesters_left=2).play(*PAY_FOR_SITE)
    assert table["final_turns"] == 1 and table.outcome["ended_by"] is None
    table.play("harvester 2,0", "pay 0,0")
    assert table["harvesters_left"] == 0 and table.outcome["ended_by"] == "harvesters"


@pytest.mark.parametrize(("picture", "trigger"), [("T 1 3S", "bag"), ("T 1 5S", "pile")])
def test_ruling_18_an_empty_bag_or_pile_gives_the_others_one_turn(picture, trigger):
    table = Table(picture, **{f"{trigger}_left": 1}).play("retrieve 2,0")
    if trigger == "bag":
        table.play("place 3,0")
    assert table.play("sprite 0,0").outcome["ended_by"] == trigger


def test_ruling_19_a_game_is_truncated_even_in_its_final_round():
    table = Table(bag_left=1, max_rounds=1).play("sprite 1,0", "buy 4", "pay 1,0", "place 2,0")
    assert table.states.truncated and not table.states.returns.any()
    assert (table.outcome["scores"], table.outcome["winners"]) == ([1, 1], [])


def test_ruling_20_a_confectioner_may_meet_itself():
    assert Table(confectioner="leaf").outcome["confectioners"] == ["leaf", "leaf"]
    assert Table(confectioner="igor", sour="igor").outcome["sour"] == "igor"


@pytest.mark.parametrize(
    ("picture", "winners"),
    [("T* 1*", [0]), ("T* 1 1 1", [0]), ("T* 1", [1]), ("T* 1 1", [0, 1])],
    ids=["more candy", "more patches", "fewer patches", "shared"],
)
def test_ties_go_to_candy_and_then_to_patches(picture, winners):
    # Each ends with a retrieval whose Bonus lapses.
    table = Table(picture + " 1S", rival="T* 2 1 1S", bag_left=0)
    table.play(f"retrieve {len(picture.split())},0", "retrieve 3,0")
    assert (table.outcome["scores"], table.outcome["winners"]) == ([1, 1], winners)


def test_jack_ignores_the_markets_costs():
    assert Table(confectioner="jack", bag=FIVE_KINDS)["market_price"] == [4, 3, 2, 1]


def test_leaf_stacks_sprites_and_gets_a_bonus_for_each():
    assert "sprite 2,0" in Table("T 1 2S", "leaf").legal - Table("T 1 2S", "jack").legal
    assert Table("T 1 2SSS", "leaf").play(*["retrieve 2,0"] * 3).candy == {"2,0": 6}
