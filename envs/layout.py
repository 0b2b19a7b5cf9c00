"""MaskablePPO models that release 0.1.0 saved hold a pickled layout, and name its classes by this path."""

from .engine.layout import Field, Layout

__all__ = ["Field", "Layout"]
