"""Play agents against each other on the same deals, and rate them."""
