"""The afterstate value network, and the agents that think with it."""
