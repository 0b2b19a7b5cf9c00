"""What the rules report of a turn, in this order. Gardens are numbered from 0."""

from collections import namedtuple

Floated = namedtuple("Floated", "space")  # from the pawn there; up to twice, with three players
Planted = namedtuple("Planted", "pips space garden")
Gusted = namedtuple("Gusted", "pips dice garden")  # where they were blown to
Puffed = namedtuple("Puffed", "dice")
