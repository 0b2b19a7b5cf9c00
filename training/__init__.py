"""Trainers, and the Stable-Baselines3 `VecEnv` that they use."""
