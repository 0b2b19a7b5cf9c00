"""The value network's inputs for Meadows."""

from ...envs.compiler.jit import inline
from ...envs.dreadful_meadows.state import (
    CONFECTIONERS,
    KIND_SLOTS,
    KINDS,
    MARKET_SPACES,
    PHASE_NAMES,
    SIDES,
    SOUR_SET,
    SPRITES,
    TREE,
    WORTHS,
)
from ...envs.engine.core import MAX_SEATS, Array
from ..value.features import Design, Feature, as_record
from ..value.network import Shape

# The lengths of one-hot runs. The last place of each also stands for anything more.
TURN_STEPS, NEAR_END, HARVESTER_STEPS, MONEY_STEPS = 14, 5, 8, 12
LEFT_STEPS, SHORT_STEPS, MISSING_STEPS, HAND_STEPS = 8, 5, 3, 7

_KIND, _PLAIN, _WORTH = (KIND_SLOTS,), (TREE,), len(WORTHS)  # indexed by kind, so place 0 is spare

STOCKS = 3  # Candy at hand, with one more Sprite's growth, and with two more
PLACEMENTS, SPRITE_STEPS = 3, 6  # the Sprites that are placed in thought, and the most that a card may need
_RANKED, _RIVALS = 3, (MAX_SEATS - 1,)

_FIRST = [
    # The clock.
    Feature("pile", (), 16),
    Feature("bag", (), 16),
    Feature("rounds", (), 12),
    Feature("rounds_step", (TURN_STEPS,)),
    Feature("pile_step", (NEAR_END,)),
    Feature("bag_step", (NEAR_END,)),
    Feature("harvesters_left", (), 4),
    Feature("harvesters_step", (HARVESTER_STEPS,)),
    Feature("last_turn"),
    Feature("sour", (CONFECTIONERS + 1,)),
    Feature("sour_stacks", (SOUR_SET + 1,), 2),  # how many of each height, as if her set were the printed one
    # The turn.
    Feature("phase", (len(PHASE_NAMES),)),
    Feature("acted"),
    Feature("turn_over"),
    Feature("retrievable", _KIND),
    Feature("bonus_from", _KIND),
    Feature("owed", (), 5),
    Feature("waiting", _KIND),  # place 0: a Patch still to be drawn
    Feature("first_waiting", _KIND),  # where it gives Nina a Bonus
    Feature("card_coming"),
    Feature("market", (MARKET_SPACES, KIND_SLOTS)),
    Feature("affordable", _KIND),
    # The Meadow's stock.
    Feature("patches", _KIND, 2),
    Feature("has_kind", _KIND),
    Feature("candy", _KIND, 2),
    Feature("sprites", _KIND),
    Feature("supply", (SPRITES + 1,)),
    Feature("money", (), 8),  # less what is owed
    Feature("money_step", (MONEY_STEPS,)),
    Feature("change", (), 3),  # dollars that score no point yet
    Feature("feedable", (), 2),
    # What a Sprite would grow now, and in an empty Meadow.
    Feature("best_dollars", _KIND, 7),  # by the kind that it stands on
    Feature("best_useful", _KIND, 2),  # pieces that open cards lack
    Feature("best_growth", _KIND, 1.5),  # the best placement's Candy
    Feature("second_growth", (), 7),  # dollars that another Sprite could add to it
    Feature("full_dollars", _KIND, 8),
    Feature("full_pieces", _KIND, 3),
    Feature("full_growth", _KIND, 2),
    Feature("sprite_reach", (), 4),  # pieces that the placed Sprites' Patches would grow
    # The Meadow's shape.
    Feature("sides", (SIDES + 1,), 2),  # plain Patches with no Harvester, by their neighbours
    Feature("tree_sides", (SIDES + 1,)),
    Feature("harvesters", _PLAIN),
    Feature("harvester_count", (HAND_STEPS,)),
    Feature("harvester_links", (), 2),
    Feature("site_gain", (2,), 6),  # the best Harvester site that needs one more Patch, or none
    Feature("site_price", (2,), 10),
    Feature("site_chained", (2,)),
    Feature("site_shortfall", (), 6),
    Feature("site_affordable"),
    Feature("corners", (SIDES + 1,), 3),  # free cells, by the Patches that they would touch
    Feature("best_closing"),  # the most sites that one more Patch would complete
    Feature("cluster_size", _PLAIN, 4),  # the largest of each kind
    Feature("cluster_harvesters", _PLAIN, 1.5),
    Feature("cluster_sites", _PLAIN, 1.5),  # with three or four neighbours
    # The open cards.
    Feature("hand", (HAND_STEPS,)),
    Feature("left", (_WORTH, LEFT_STEPS)),
    Feature("short", (_WORTH, SHORT_STEPS)),  # pieces lacking after the Meadow's Candy
    Feature("missing", (_WORTH, MISSING_STEPS)),  # pieces of kinds that the Meadow cannot grow
    Feature("lacks", _KIND, 4),
    Feature("best_lacks", _KIND, 2),  # of the card that pays most a piece
    Feature("unmet", _KIND, 3),
    Feature("stake", (), 10),  # what Sour Leaf would charge
    # The rivals, in sum.
    Feature("rivals", (3,)),
    Feature("seat", (), 2),
    Feature("lead", (), 15),
    Feature("lead_on_best", (), 15),
    Feature("rival_confectioners", (CONFECTIONERS,)),
    Feature("rival_patches", (), 10),
    Feature("rival_harvesters", (), 2),
    Feature("rival_sites", (), 2),
    Feature("rival_money", (), 12),
    Feature("rival_stakes", (), 12),
    Feature("rival_lacks", (), 10),
]
# No move changes these, nor those of the rivals above, so they are written once for a position.
_POSITION = [
    # The house rules.
    Feature("sour_plain"),
    Feature("sour_set"),  # less the printed one
    Feature("sour_nina_rests"),
    Feature("flat_penalty", (2,), 3),  # whether Sour Leaf's charge is flat, and what it is
    Feature("final_turns", (), 2),
    # The Sour opponent, and the Bag.
    Feature("sour_lacks", _KIND, 3),  # Patches short of a set
    Feature("bag_kinds", _KIND, 5),
    # The cards not yet seen.
    Feature("pile_share", (_WORTH,), 6),
    Feature("pile_size", (_WORTH,), 20),
    Feature("pile_demand", _KIND, 8),  # each kind's share of the pieces
    Feature("pile_trees", (), 6),  # the share of cards that ask for Tree Candy
    Feature("pile_kinds", (), 8),  # on a card
    Feature("pile_mean_size", (), 20),
    Feature("pile_mean_worth", (), 20),
    Feature("pile_points_a_piece", (), 14),
    # Each rival, in turn order.
    *(
        Feature(f"each_{name}", _RIVALS, typical)
        for name, typical in {
            **{"lead": 10, "patches": 10, "trees": 2, "harvesters": 2, "money": 12, "candy": 4, "supply": 2},
            **{"stakes": 12, "lacks": 10, "near": 6, "drawing": 1, "growth": 5, "dollars": 14},
            **{"closing": 2, "site_gain": 5, "can_build": 1},
        }.items()
    ),
]
_ANY_DECK = [
    # What the one-hot runs of the open cards clip, by worth.
    Feature("left_beyond", (_WORTH,), 2),
    Feature("short_beyond", (_WORTH,), 3),
    Feature("missing_beyond", (_WORTH,), 3),
    Feature("open_pieces", (_WORTH,), 7),
    Feature("tree_lacks", (_WORTH,)),
    Feature("hopeless", (_WORTH,)),  # cards that ask for Tree Candy against Sour Leaf
    # What each stock of Candy could finish, the best cards first.
    Feature("finishable", (STOCKS,), 7),  # in points
    Feature("spare", (STOCKS, KIND_SLOTS), 2),
    Feature("ranked_worth", (_RANKED,), 2),
    Feature("ranked_short", (_RANKED, STOCKS), 3),
    Feature("useful_growth", (), 2),
    Feature("ungrown_demand", (), 2),  # the pile's, for kinds that the Meadow lacks
]

# The patterns. Here a kind's place is its value less 1.
_LAYOUT = [
    Feature("kind_sides", (KINDS, SIDES)),  # Patches, by their number of neighbours
    Feature("neighbours", (KINDS * (KINDS + 1) // 2,), 2),  # pairs of Patches side by side, by their kinds
    Feature("site_sizes", (2, 7)),  # plain Patches and Trees, by the pieces that a Sprite there grows
    Feature("yields", (KINDS,), 2),  # the most of a kind that one Sprite grows
    Feature("tree_yields", (KINDS,)),  # what the best Tree grows
]
_PROSPECTS = [
    # The clock.
    Feature("likely_turns", (12,)),
    Feature("last_supplies", (4, SPRITES + 1)),  # in the last turns: the Sprites in supply
    Feature("sour_returns"),
    # Each open card, by its worth.
    Feature("worth_lacks", (_WORTH, KINDS - 1), 2),
    Feature("lacks_by_yield", (_WORTH, 3, 4)),  # each kind that it lacks: by its yield, then by how many
    Feature("kinds_lacking", (_WORTH, KINDS - 1)),
    Feature("leeway", (_WORTH,)),  # plain pieces that its wild Candy has made needless
    Feature("sprites_needed", (_WORTH, SPRITE_STEPS)),
    Feature("spare_turns", (_WORTH, 7)),  # that are left once it is finished
    # The Candy, and the Sprites that come next.
    Feature("unwanted", (KINDS - 1,)),
    Feature("unmet_step", (KINDS - 1, 5)),
    Feature("candy_sides", (2, SIDES)),  # Patches whose Candy cards take, and those that stay full
    Feature("sprite_sides", (SIDES,)),
    Feature("points_at_hand", (), 6),
    Feature("next_useful", (KINDS,), 3),  # pieces that cards would take, by the kind that the Sprite is on
    Feature("later_useful", (PLACEMENTS,), 3),
    Feature("later_points", (PLACEMENTS,), 7),
]

_COUNTS = _FIRST + _ANY_DECK + _POSITION
FEATURES = _COUNTS + _LAYOUT + _PROSPECTS
DESIGNS = [
    Design(_FIRST, Shape(contexts=CONFECTIONERS, inputs=384, hidden=128, narrow=32)),
    Design(_COUNTS, Shape(contexts=CONFECTIONERS + 1, inputs=512, hidden=128, narrow=64, gated=True)),
    Design(FEATURES, Shape(contexts=CONFECTIONERS + 1, inputs=768, hidden=128, narrow=64, gated=True)),
]


def _start(name: str) -> int:
    return as_record(FEATURES[: [feature.name for feature in FEATURES].index(name)]).itemsize


# Where some runs of inputs begin.
SHAPE_START, HAND_START, RIVALS_START = _start("sides"), _start("hand"), _start("rivals")
ANY_DECK_START, POSITION_START = _start(_ANY_DECK[0].name), _start(_POSITION[0].name)
LAYOUT_START, PROSPECTS_START = _start(_LAYOUT[0].name), _start(_PROSPECTS[0].name)


@inline
def count_step(run: Array, value: int) -> None:
    """Count `value` in a one-hot run, whose last place also stands for anything more."""
    run[min(value, len(run) - 1)] += 1
