"""The components of Dreadful Meadows, and its state."""

from typing import Any, NamedTuple

import numpy as np

from ..compiler.bits import NARROW, WIDE
from ..compiler.memory import record
from ..engine.core import common_fields

# A kind of Patch or Candy is numbered by its value in dollars, so it needs no price table.
EMPTY, GUMMY, PHANTOM, TREACLE, PUMPKIN, TREE = range(6)
KIND_NAMES = ("gummy", "phantom", "treacle", "pumpkin", "tree")
KINDS = len(KIND_NAMES)
KIND_SLOTS = KINDS + 1  # the length of an array that is indexed by kind

JACK, NINA, IGOR, LUNA, LEAF, PLAIN = range(6)
CONFECTIONER_NAMES = ("jack", "nina", "igor", "luna", "leaf")
CONFECTIONERS = len(CONFECTIONER_NAMES)
ROLE_NAMES = (
    *CONFECTIONER_NAMES,
    "plain",
)  # for a seat or the Sour side. Plain has no ability, and is never drawn
UNSET = -1  # no Sour opponent, no Patch, or a Confectioner that each deal draws

NINA_READINGS = ("any", "yours")  # whose Harvesters give Sour Nina a turn

DECK_NAMES = ("standard", "cheap", "dear", "blank")
RANDOM_DECK = "random"
CARDS = 36
WORTHS = (3, 6, 9)
MAX_PIECES = 100  # that one card may ask for
MARKET_SPACES = 4
SPRITES = 3
SIDES = 4
DOLLARS_A_POINT = 5
SOUR_SET, MAX_SOUR_SET = 4, 6  # as printed, and as a house rule may have it
AWARDS = {"bronze": 40, "silver": 50, "gold": 60}

PATCHES_A_PLAYER = (6, 5, 4, 3, 2)  # by kind; Sour Solo is set up as for two
HARVESTERS = {1: 7, 2: 7, 3: 10, 4: 13}
MAX_HARVESTERS = max(HARVESTERS.values())

# What the seat to move is being asked.
TURN, BUYING, PAYING, PLACING, FEEDING, CHOOSING_CANDY, CHOOSING_BONUS, SENDING_SPRITE, WITHHOLDING = range(9)
PHASE_NAMES = ("turn", "buy", "pay", "place", "card", "candy", "bonus", "sprite", "withhold")

NOT_TRIGGERED, LAST_HARVESTER, EMPTY_BAG, EMPTY_PILE = range(4)
TRIGGER_NAMES = (None, "harvesters", "bag", "pile")

# Actions come in runs, one for each verb. The runs that name a Patch have one action for each row of
# the Meadow, and `place` comes last, with one for each free cell.
END, SKIP, BUY, BONUS, CANDY, CARD, FEED, HARVESTER, PAY, SPRITE, WITHHOLD, RETRIEVE, PLACE = range(13)
VERB_NAMES = (
    *("end", "skip", "buy", "bonus", "candy", "card"),
    *("feed", "harvester", "pay", "sprite", "withhold", "retrieve", "place"),
)
END_ACTION, SKIP_ACTION, FIRST_BUY = range(3)
FIRST_BONUS = FIRST_BUY + MARKET_SPACES
FIRST_CANDY = FIRST_BONUS + KINDS
FIRST_CARD = FIRST_CANDY + KINDS
FIRST_FEED = FIRST_CARD + CARDS


class Size(NamedTuple):
    """How much a state has room for. Games for one and two fit a Meadow's sets in one machine word."""

    seats: int
    patches: int
    bag: int
    patch_set: Any

    @property
    def cells(self) -> int:
        return 2 * self.patches + 2  # the free cells around a straight line

    @property
    def actions(self) -> dict[str, slice]:
        """The run of actions for each verb."""
        lengths = [1, 1, MARKET_SPACES, KINDS, KINDS, CARDS, *[self.patches] * (PLACE - FEED), self.cells]
        starts = np.cumsum([0, *lengths]).tolist()
        return {verb: slice(*starts[i : i + 2]) for i, verb in enumerate(VERB_NAMES)}

    @property
    def num_actions(self) -> int:
        return int(self.actions["place"].stop)


def _meadow(size: Size) -> np.dtype[Any]:
    """One player's pieces. Patches are numbered in the order placed, and keep their numbers."""
    patch_set, patches, cells = size.patch_set, (size.patches,), (size.cells,)
    return record(
        ("patches", patch_set),
        ("with_candy", patch_set),
        ("with_sprite", patch_set),
        ("harvesters", patch_set),
        ("enclosed", patch_set),  # Patches with a neighbour on every side
        ("of_kind", patch_set, (KIND_SLOTS,)),
        ("open_cards", NARROW),
        ("done_cards", NARROW),
        ("money", np.int16),  # the value of the Candy in the Meadow
        ("card_points", np.int16),
        ("penalty", np.int16),  # what Sour Leaf charges for the open cards
        ("harvester_points", np.int16),
        ("cluster_points", np.int16),
        ("wanted", np.int16, (KIND_SLOTS,)),  # the Candy that the open cards lack, by kind
        ("cells", np.int16),  # how many free cells there are
        ("size", np.int8),  # how many Patches there are
        ("supply", np.int8),  # Sprites that are not in the Meadow
        ("confectioner", np.int8),
        ("kind", np.int8, patches),
        ("x", np.int8, patches),
        ("y", np.int8, patches),
        ("candy", np.int8, patches),
        ("sprites", np.int8, patches),
        ("sides", np.int8, patches),  # how many neighbours
        ("around", np.int8, patches),  # the neighbours' total value: a Harvester's price
        ("site_points", np.int8, patches),  # what a Harvester would add, where one is allowed
        ("cell_x", np.int8, cells),
        ("cell_y", np.int8, cells),
        ("reach", patch_set, patches),  # the neighbours, and the other neighbours of their Harvester chains
        ("near", patch_set, patches),
        ("cell_near", np.int8, (size.cells, SIDES)),  # the Patch on each side, or UNSET
    )


def _state(size: Size) -> np.dtype[Any]:
    return record(
        *common_fields(size.num_actions),
        # The turn in progress.
        ("phase", np.int8),
        ("acted", np.bool_),
        ("purchased", np.bool_),  # the Market waits to be refilled
        ("first_patch", np.bool_),  # the purchase has placed nothing yet
        ("bought_harvester", np.bool_),
        ("retrieved", np.bool_),
        ("owed", np.int8),
        ("in_hand", np.int8),  # the Candy on its way to a card
        ("focus", np.int8),  # the Patch that gets the Harvester, or whose Bonus is being taken
        ("waiting", np.int8, (MARKET_SPACES,)),  # Patches to place, the next one first
        ("retrievable", size.patch_set),
        ("fresh", size.patch_set),  # Patches from which Sour Igor can withhold
        ("settled", np.int8, (size.patches,)),  # each Patch's Sprites that were there when the turn began
        # The table.
        ("turns", np.int32),
        ("max_turns", np.int32),
        ("trigger", np.int8),
        ("final_turns", np.int8),  # once the end is triggered: the turns left, this one included
        ("harvesters_left", np.int8),
        ("market", np.int8, (MARKET_SPACES,)),
        ("bag_counts", np.int8, (KIND_SLOTS,)),
        ("bag_next", np.int8),
        ("bag_end", np.int8),
        ("pile_next", np.int8),
        ("sour", np.int8),
        ("sour_stacks", np.int8, (KIND_SLOTS,)),
        ("sour_set", np.int8),  # how many alike she returns with a Harvester
        ("sour_nina_chains", np.bool_),  # her own Harvesters give her an extra turn too
        ("sour_leaf_penalty", np.int8),  # for each open card; UNSET means its printed VP
        ("draws_deck", np.bool_),  # each deal has its own recipes
        # The cards. A set of cards is always narrow.
        ("unseen_cards", NARROW),
        ("takers", NARROW, (KIND_SLOTS,)),  # the cards that take each kind of Candy
        ("card_vp", np.int8, (CARDS,)),
        ("card_left", np.int8, (CARDS,)),  # pieces that complete it
        ("card_lacks", np.int8, (KIND_SLOTS, CARDS)),  # what it asks for of each kind, less what it holds
        # Hidden, from `pile_next` and `bag_next` on. The pile begins with the starting hands.
        ("pile", np.int8, (CARDS,)),
        ("bag", np.int8, (size.bag,)),
        ("meadows", _meadow(size), (size.seats,)),
    )


SMALL = Size(seats=2, patches=38, bag=38, patch_set=NARROW)
LARGE = Size(seats=4, patches=74, bag=72, patch_set=WIDE)
STATE_OF = {SMALL: _state(SMALL), LARGE: _state(LARGE)}
STATES = tuple(STATE_OF.values())


def size_for(players: int) -> Size:
    return SMALL if players <= SMALL.seats else LARGE
