"""What the agents know about Dandelions."""
