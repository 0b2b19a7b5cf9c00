"""Dandelions, for 2 or 3 players."""

from ..registry import PLAYERS, REWARD, Option

OPTIONS = [PLAYERS, Option("track", "numbers", "Spaces in each garden (5,4,3,2,1 by default)."), REWARD]
