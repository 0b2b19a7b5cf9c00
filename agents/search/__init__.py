"""Agents that have learned nothing, and the searches that any agent can use."""
