"""The `az` trainer: AlphaZero, by self-play on the batched tree search."""
