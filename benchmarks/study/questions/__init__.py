"""A module for each question of the study."""
