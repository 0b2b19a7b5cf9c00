"""Dreadful Meadows, for 2 to 4 players, and its Sour Solo mode."""
