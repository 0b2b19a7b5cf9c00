"""What `selfplay` and `az` share: a network that learns, on a CPU without torch or through autograd."""
