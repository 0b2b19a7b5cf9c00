"""MeadowGym: reinforcement-learning environments for Dandelions and Dreadful Meadows."""

__version__ = "0.1.0"
