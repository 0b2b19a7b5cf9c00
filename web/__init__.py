"""The browser table, which `meadowgym play` starts. Neither its modules nor its routes are public."""

if __name__ != "meadowgym.web":
    raise ImportError("this folder is part of a package: write `from meadowgym import web`")

from ..games import supply

__all__: list[str] = []

_MEADOWS = f"{__name__}.guides.dreadful_meadows"

supply("dandelions", table_guide=f"{__name__}.guides.dandelions")
supply("dreadful_meadows", table_guide=_MEADOWS, deck_guide=f"{_MEADOWS}.decks")
supply("sour_solo", table_guide=_MEADOWS, deck_guide=f"{_MEADOWS}.decks")
