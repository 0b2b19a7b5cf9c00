"""The answers to Sour Solo puzzles."""
