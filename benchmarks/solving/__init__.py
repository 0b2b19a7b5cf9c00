"""The best known play for the deals of a game for one."""
