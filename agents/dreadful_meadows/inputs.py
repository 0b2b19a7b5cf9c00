"""The value network's inputs for Meadows. They describe recipes, never card numbers, so any deck fits."""

from ...envs.dreadful_meadows.state import (
    CONFECTIONERS,
    KIND_SLOTS,
    MARKET_SPACES,
    PHASE_NAMES,
    SIDES,
    SOUR_SET,
    SPRITES,
    TREE,
    WORTHS,
)
from ..value.features import Feature

# The lengths of one-hot runs. The last place of each also stands for anything more.
TURN_STEPS, NEAR_END, HARVESTER_STEPS, MONEY_STEPS = 14, 5, 8, 12
LEFT_STEPS, SHORT_STEPS, MISSING_STEPS, HAND_STEPS = 8, 5, 3, 7

_KIND, _PLAIN, _WORTH = (KIND_SLOTS,), (TREE,), len(WORTHS)  # indexed by kind, so place 0 is spare

FEATURES = [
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
    Feature("sour_stacks", (SOUR_SET + 1,), 2),  # how many of each height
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
