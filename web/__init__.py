"""The browser table. `meadowgym play` starts it; its modules and its HTTP routes are not public."""

__all__: list[str] = []
