"""The rules of Dreadful Meadows. Start at `moves`; the Sour opponent's turn is in `sour`."""
