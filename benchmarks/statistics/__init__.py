"""Intervals and ratings, and the tables and plots that show them."""
