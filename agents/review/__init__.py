"""An agent as an adviser on one game."""
