"""The components of Dandelions, its actions and its state. A face is a die's pips less one."""

import numpy as np

from ..compiler.memory import record
from ..engine.core import common_fields

SEATS = 3
DICE = 11
FACES = 6
GARDEN_POINTS = (1, 2, 3, 5, 8)
GARDENS = len(GARDEN_POINTS)
START_SPACE = 0
OFF_TRACK = -1  # the pawn of an empty seat

# An action is `face * WAYS + way`, where the way is that of the Gust.
CALM, CLOCKWISE, COUNTERCLOCKWISE = range(3)
WAYS = 3
NUM_ACTIONS = FACES * WAYS

STATE = record(
    *common_fields(NUM_ACTIONS),
    ("track", np.int8, (GARDENS,)),  # spaces in each garden
    ("ends", np.int8, (GARDENS,)),  # the first space past each garden
    ("pawns", np.int8, (SEATS,)),
    ("rolls", np.int8, (SEATS,)),  # how often each seat has rolled
    ("hands", np.int8, (SEATS, FACES)),  # dice not yet planted
    ("planted", np.int8, (SEATS, GARDENS, FACES)),
    # The rest follows from the fields above, and is kept up to date for speed.
    ("dice", np.int8, (SEATS, GARDENS)),
    ("pips", np.int8, (SEATS, GARDENS)),
    ("seeds", np.int8, (GARDENS, SEATS)),  # the Seed scores
    ("landings", np.int8, (FACES,)),  # the space that each face takes the seat to move to
    ("gardens", np.int8, (FACES,)),  # the garden of that space
    ("gusts", np.int8, (FACES,)),  # the dice that it Gusts there
)
