"""What the agents know about Dandelions."""

from ..parts import declare

# Games are short, so the default heuristics, with their random rollouts, serve well.
declare(
    "dandelions",
    value_features=f"{__name__}.features",
    champion_search=f"{__name__}.search",
    policy_rows=f"{__name__}.policy_rows",
    puzzle_judge=f"{__name__}.puzzles",
)
