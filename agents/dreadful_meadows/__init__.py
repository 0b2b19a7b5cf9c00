"""What the agents know about Dreadful Meadows and Sour Solo."""

from ..parts import declare

for _game in ("dreadful_meadows", "sour_solo"):
    declare(
        _game,
        heuristics=f"{__name__}.heuristics",
        value_features=f"{__name__}.features",
        champion_search=f"{__name__}.search",
        policy_rows=f"{__name__}.policy_rows",
        training_range=f"{__name__}.training_range",
    )
declare("sour_solo", puzzle_judge=f"{__name__}.puzzles.judge")
