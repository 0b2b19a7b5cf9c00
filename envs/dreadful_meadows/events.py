"""What the rules report. A `patch` is a row of the mover's Meadow, and cards are numbered from 1."""

from collections import namedtuple

FROM_BAG = -1
NO_TAKER, NO_PATCH, NO_SPRITE, NO_ROOM, NO_CARD = range(5)  # why a Bonus lapses

Picked = namedtuple("Picked", "kind price")  # from the Market
Ordered = namedtuple("Ordered", "patch price")  # a Harvester
Paid = namedtuple("Paid", "kind owed excess")
Built = namedtuple("Built", "patch sprites")  # a Harvester, which sends these Sprites back
Placed = namedtuple("Placed", "x y kind")
SpritePlaced = namedtuple("SpritePlaced", "patch discarded pieces dollars")
Grew = namedtuple("Grew", "patch")  # one for each of those pieces
Withheld = namedtuple("Withheld", "patch kind")
Retrieved = namedtuple("Retrieved", "patch kind")
Lifted = namedtuple("Lifted", "patch kind")  # a Candy for a card
Filled = namedtuple("Filled", "card kind left")
Completed = namedtuple("Completed", "card vp")
Ended = namedtuple("Ended", "seat")  # by the move `end`

# An ability that acts on the event before.
Waived = namedtuple("Waived", "surcharge")  # by Jack
Shared = namedtuple("Shared", "patch sprites")  # by Leaf, whose Patch now holds this many
GrewForIgor = namedtuple("GrewForIgor", "patch")  # under his Sprite, or on a Harvester
Charged = namedtuple("Charged", "points")  # by Sour Leaf, for a new card
Refunded = namedtuple("Refunded", "points")  # by Sour Leaf, for a complete one

BonusChosen = namedtuple("BonusChosen", "kind")  # by Luna
BonusEarned = namedtuple("BonusEarned", "kind")  # by Nina's purchase
BonusCancelled = namedtuple("BonusCancelled", "kind")  # by Sour Luna
BonusLapsed = namedtuple("BonusLapsed", "kind cause")
BonusDeclined = namedtuple("BonusDeclined", "kind")
BonusCandy = namedtuple("BonusCandy", "kind")
BonusGrowth = namedtuple("BonusGrowth", "pieces dollars")

# Each draw from the Bag or the pile is one of these.
BonusPatch = namedtuple("BonusPatch", "kind")
BonusCard = namedtuple("BonusCard", "card vp")
Refilled = namedtuple("Refilled", "kind space")  # of the Market
SourCard = namedtuple("SourCard", "card vp")
SourPatch = namedtuple("SourPatch", "kind")

Slid = namedtuple("Slid", "patches")  # in the Market, to the right
SourTook = namedtuple("SourTook", "kind vp space height")  # from that space of the Market, or `FROM_BAG`
SourReturned = namedtuple("SourReturned", "kind harvesters")  # a set, which leaves this many
SourExtraTurn = namedtuple("SourExtraTurn", "own")  # whether for her own Harvester
Triggered = namedtuple("Triggered", "trigger turns")  # the end, with the turns that are left
Penalised = namedtuple("Penalised", "cards points")  # by Sour Leaf, at the end
