"""What changes when one of a game's options does."""
