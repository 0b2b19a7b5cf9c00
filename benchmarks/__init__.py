"""Measurements: throughput, the arena and the difficulty study."""
