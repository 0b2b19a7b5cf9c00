"""The rulebook's scoring example, and each ruling in docs/dandelions.md."""

from meadowgym.envs.records.format import last_position

HAND = [1, 1, 2, 2, 3, 3, 3, 4, 5, 5, 6]
TINY_TRACK = [1, 1, 1, 1, 1]
ONE_LONG_GARDEN = [40, 1, 1, 1, 1]


def play(moves, players=2, rolls=None, **keys):
    record = {"format": 1, "game": "dandelions", "players": players, "rolls": rolls or [HAND] * players}
    return last_position(record | {"moves": moves.split(", ") if moves else []} | keys)


def seen(states, field, seat=0):
    return states.game.layout.split(states.observe(seat)[0])[f"own_{field}"].tolist()


def points(states, source):
    return [sources[source] for sources in states.outcome()["points"]]


def test_the_rulebooks_scoring_example():
    yellow, orange, green = (
        [1, 1, 2, 3, 3, 3, 6, 6, 6, 6, 6],
        [2, 2, 3, 3, 4, 4, 4, 5, 5, 6, 6],
        [1, 1, 1, 2, 2, 4, 4, 4, 5, 6, 6],
    )
    end = play(
        "6, 6 ccw, 4, 6, 4 cw, 2, 1, 6 ccw, 6 ccw, 6 ccw, 3, 4 cw, 3 cw, 2, 5, 3, 4, 4, 1, 5, 2 cw, "
        "6 cw, 3, 6 cw, 6 cw, 5, 3, 2, 2, 3 ccw, 3 ccw, 4 ccw, 4 cw",
        players=3,
        rolls=[yellow, orange, green, [3, 3, 4]],
    )
    assert [seen(end, "dice", seat) for seat in range(3)] == [
        [3, 3, 0, 3, 2],
        [2, 2, 2, 3, 2],
        [2, 3, 3, 1, 2],
    ]
    assert points(end, "sprout") == [40, 43, 38] and points(end, "seed") == [28, 10, 33]
    assert end.outcome()["scores"] == [68, 53, 71] and end.outcome()["winners"] == [2]


def test_ruling_1_float_repeats_until_the_space_is_free():
    assert seen(play("1", players=3), "pawn") == 3


def test_ruling_1_the_space_that_the_pawn_left_is_free():
    assert seen(play("1, 5", track=TINY_TRACK), "pawn", seat=1) == 1


def test_ruling_2_a_gust_must_move_all_the_matching_dice_of_others():
    before = play("3, 1, 3", track=ONE_LONG_GARDEN)  # a player's own 3 caused no Gust
    assert {"3 cw", "3 ccw"} <= before.legal_moves().keys() and "3" not in before.legal_moves()
    after = play("3, 1, 3, 3 cw", track=ONE_LONG_GARDEN)
    assert seen(after, "dice", seat=0) == [0, 2, 0, 0, 0] and seen(after, "dice", seat=1) == [2, 0, 0, 0, 0]


def test_ruling_3_gardens_1_and_8_are_neighbours():
    assert seen(play("3, 3 ccw"), "dice") == [0, 0, 0, 0, 1]


def test_ruling_3_moved_dice_cause_no_new_gust():
    states = play("3, 3, 2, 1, 2, 3 cw", track=[4, 1, 1, 1, 1])
    threes_in_garden_2 = [seen(states, "planted", seat)[1][2] for seat in range(2)]
    assert threes_in_garden_2 == [1, 1]


def test_ruling_4_only_the_last_landing_puffs():
    puffed = play("5", rolls=[HAND, HAND, [6] * 10], track=TINY_TRACK)
    assert seen(puffed, "hand") == [0, 0, 0, 0, 0, 10]
    floated_past = play("5, 4", rolls=[HAND, HAND, [6] * 10], track=TINY_TRACK)
    assert seen(floated_past, "pawn", seat=1) == 4 and seen(floated_past, "hand", seat=1) == [
        2,
        2,
        3,
        0,
        2,
        1,
    ]


def test_ruling_4_with_no_dice_left_nothing_is_rolled():
    rolls = [[5] * dice for dice in (11, 11, *range(10, 0, -1))]
    end = play(", ".join(["5"] * 22), rolls=rolls, track=TINY_TRACK)
    assert end.terminated and seen(end, "pawn") == 0 and sum(seen(end, "hand")) == 0


def test_ruling_5_only_those_tied_for_most_dice_compare_pips():
    assert points(play("5, 3, 1, 5, 3", players=3, track=ONE_LONG_GARDEN), "seed") == [0, 6, 0]


def test_ruling_5_all_who_are_still_tied_score_in_full():
    assert points(play("1, 2, 4, 3", track=ONE_LONG_GARDEN), "seed") == [5, 5]
