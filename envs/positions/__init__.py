"""Positions as plain values: all that the players can see, from which a game can be played on."""
