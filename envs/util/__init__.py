"""Plumbing that knows no game: argument checks, safe writes, JSON limits, extras and spreadsheets."""
