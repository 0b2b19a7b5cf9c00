"""Decks of Concoction cards: the built-in ones, and users' files."""
