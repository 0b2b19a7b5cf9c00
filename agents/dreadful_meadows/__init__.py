"""What the agents know about Dreadful Meadows and Sour Solo."""
