"""The rules of Dandelions, for the options in play."""

import itertools

from ...drawing.parts import joined
from ...engine.game import Game
from ...engine.states import States
from ...words.parts import Section
from ..state import DICE, FACES, GARDEN_POINTS


def _gardens(track: list[int]) -> str:
    return joined(
        [
            f"garden {points} has "
            + (f"spaces {end - size} to {end - 1}" if size > 1 else f"space {end - 1}")
            for points, size, end in zip(GARDEN_POINTS, track, itertools.accumulate(track), strict=True)
        ]
    )


def rules(game: Game, position: States | None) -> list[Section]:
    track, first, last = game.options["track"], GARDEN_POINTS[0], GARDEN_POINTS[-1]
    aim = [
        f"{game.players} players take turns to plant dice in a ring of five gardens. The game ends when "
        f"each has planted all {DICE} of theirs, one a turn.",
        "The highest score wins. Players who are level at the top share the win.",
    ]
    if game.options["reward"] == "score":
        aim.append("Here your own score is what counts, whoever wins.")
    set_up = [
        f"The track is a ring of {sum(track)} spaces, numbered clockwise from 0, so space 0 follows space "
        f"{sum(track) - 1}. Space 0 is the start space, which pictures mark PUFF.",
        f"Each space lies in a garden, and a garden is named for its points: {_gardens(track)}.",
        "Each player has a pawn. The first player's starts on space 0, "
        + ("and the second's on space 1." if game.players == 2 else "the second's on 1, the third's on 2."),
        f"Each player rolls {DICE} dice, with 1 to {FACES} pips, and keeps them as rolled. They are that "
        "player's hand. Every hand is in plain sight: only future rolls are unknown.",
    ]
    turn = [
        "Choose: take any die from your hand, and move your pawn clockwise by its pips. You cannot pass.",
        "Float: if another pawn stands there, move on by the same number again, until you reach a space "
        "with no other pawn. The space that you left counts as free.",
        "Plant: the die, with the same pips, goes into the garden where your pawn stops.",
        "Gust: if that garden holds rivals' dice with the same pips as yours, you must blow all of them "
        "into one neighbouring garden. You choose clockwise or counterclockwise, and gardens "
        f"{last} and {first} are neighbours. Your own dice stay. Blown dice keep their owner, score in "
        "their new garden, and cause no further Gust.",
        "Puff: if your pawn stops on space 0, then after any Gust you must reroll the dice in your hand. "
        "Passing over space 0, or Floating on from it, does nothing.",
    ]
    scoring = [
        "Your score is your Sprout points plus your Seed points, as the dice lie when the game ends.",
        "Sprout: each of your planted dice is worth its garden's points, whatever its pips.",
        "Seed: whoever has more dice than anyone else in a garden also scores their own pips "
        "there. Of players who are level on dice, the one with the lower sum scores it. If their sums are "
        "level too, each scores it in full.",
    ]
    titled = {"The aim": aim, "Set-up": set_up, "A turn": turn, "Scoring": scoring}
    return [Section(*section) for section in titled.items()]


def notation(game: Game, position: States | None) -> Section:
    first, second, last = GARDEN_POINTS[0], GARDEN_POINTS[1], GARDEN_POINTS[-1]
    return Section(
        "Writing moves",
        [
            "A turn is one move: the pips of the die, such as `4`.",
            "A die that causes a Gust needs the direction too. `4 cw` blows the dice clockwise (from garden "
            f"{first} to {second}, or from {last} to {first}), and `4 ccw` blows them the other way.",
        ],
    )
