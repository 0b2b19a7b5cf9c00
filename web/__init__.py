"""The browser table. `meadowgym play` starts it; its modules and its HTTP routes are not public."""

if __name__ != "meadowgym.web":
    raise ImportError("this folder is part of a package: write `from meadowgym import web`")

__all__: list[str] = []
