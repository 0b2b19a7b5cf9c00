"""Batched tree search with any network: `agents.tree_search`."""
