"""An agent as an adviser on one game: its hints, and its review of skill and luck."""
