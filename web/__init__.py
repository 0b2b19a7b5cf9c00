"""The browser table. `meadowgym play` starts it; its modules and its HTTP routes are not public."""

if __name__ != "meadowgym.web":
    raise ImportError("this folder is part of a package: write `from meadowgym import web`")

__all__: list[str] = []

from ..games import supply

supply("dandelions", table_guide=f"{__name__}.dandelions")
supply("dreadful_meadows", table_guide=f"{__name__}.dreadful_meadows")
supply("sour_solo", table_guide=f"{__name__}.dreadful_meadows")
