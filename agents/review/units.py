"""The units of an adviser's figures, and how to say them to a player."""

POINTS, WIN_SHARE, PROBABILITY = "points", "win share", "probability"
_PERCENTAGES = (WIN_SHARE, PROBABILITY)


def figure(value: float, unit: str, signed: bool = False) -> str:
    return format(value, "+" * signed + ("z.0%" if unit in _PERCENTAGES else "z.1f"))


def shows(value: float, unit: str) -> bool:
    """Whether a figure is more than 0 as it is written."""
    return figure(value, unit) != figure(0, unit)


def amount(value: float, unit: str) -> str:
    """A loss, such as "3.2 points" or "40% of a win"."""
    return f"{figure(value, unit)} {'of a win' if unit == WIN_SHARE else unit}"


def points_are(players: int, win_points: float) -> str:
    if players == 1:
        return "points of final score"
    rivals = "the rival" if players == 2 else "the rivals' mean"
    return f"points of final lead over {rivals}" + (
        f", where a win counts {win_points:g} more" * bool(win_points)
    )


def explained(unit: str, players: int, win_points: float) -> str:
    """What a review's figures measure, in a sentence or two."""
    if unit == POINTS:
        return f"Figures are {points_are(players, win_points)}."
    if unit == WIN_SHARE:
        return (
            "Figures are chances to win: a move that takes yours from 70% to 30% costs 40% of a win. "
            "Luck and a rival's mistakes can give the chance back, so mistakes can add up to more than 100%."
        )
    if unit == PROBABILITY:
        return "Figures say how much less often the adviser would play a move than its own."
    return f"Figures are the adviser's own estimates ({unit})."
