"""The built-in agents' leaderboard: its tables, the plan of its games, and its page."""
