"""The steps that set a real table of Dreadful Meadows up."""

from collections.abc import Iterator, Sequence

from ....envs import Game
from ....envs.drawing.parts import Names, counted
from ....envs.dreadful_meadows.state import GUMMY, MARKET_SPACES, SPRITES, WORTHS
from ....envs.dreadful_meadows.text import SPACE_NAMES, TITLES
from ....envs.live.dealer import Chance
from .. import Errand, called, owned
from .answers import pieces_text

_HEADING = "Set-up"


def _laying_out(game: Game, names: Names) -> Iterator[str]:
    template = game.template[0]
    yield "Set the Market where it reads from left to right for you, with all the Candy on it as the supply."
    yield f"Set out {counted(int(template['harvesters_left']), 'Harvester')}."
    for seat, name in enumerate(names):
        yield (
            f"Begin {owned(name)} Meadow with a Tree Patch, and a {TITLES[GUMMY + seat]} Patch to its right "
            f"as you see it. Put 1 Candy on each, and {SPRITES} Sprites beside them."
        )
    bag = dict(enumerate(template["bag_counts"][GUMMY:].tolist(), GUMMY))
    yield f"Put {pieces_text(bag)} Patches in the Bag. The others stay in the box."
    yield "Sort the cards by their VP into three piles, and shuffle each face down."


def setting_up(game: Game, names: Names, answered: Sequence[tuple[Chance, str]]) -> list[Errand]:
    if not answered:
        return [Errand(_HEADING, text) for text in _laying_out(game, names)]
    chance, outcome = answered[-1]
    count = sum(earlier.kind == chance.kind for earlier, _ in answered)
    if chance.kind == "card":
        name = names[chance.seat or 0]
        back = f"Pick up the card that was last dealt to {called(name)}."
        steps = [Errand(_HEADING, f"Lay that card face up beside {owned(name)} Meadow.", back)]
        if count == len(WORTHS) * game.players:
            steps.append(Errand(_HEADING, "Shuffle the other cards into one face-down pile."))
        return steps
    if chance.kind == "patch":
        space = f"the Market's {SPACE_NAMES[MARKET_SPACES - count]} space"
        text = f"Put that {outcome.title()} Patch on {space}."
        return [Errand(_HEADING, text, f"Pick up the Patch on {space}.")]
    return []
