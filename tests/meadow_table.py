"""Set up a Meadows position from a picture, play moves on it, and read it as a player would.

A picture has a word for each Patch: its value (1 Gummy to 5 Tree), then `*` for each Candy, `S` for each
Sprite and `H` for a Harvester. `T` is the starting Tree at 0,0, with the other starting Patch to its right.
"""

import numba
import numpy as np

from meadowgym import envs
from meadowgym.envs.dreadful_meadows.decks.loading import load_deck
from meadowgym.envs.dreadful_meadows.rules import legal, meadow, moves
from meadowgym.envs.dreadful_meadows.state import CARDS, KIND_NAMES, TREE
from meadowgym.envs.records.format import last_position

HANDS = [[1, 13, 25], [2, 14, 26]]  # cards 1 to 12 are worth 3 VP, the next twelve 6, and the last 9


@numba.njit
def _build(states, seat, patches):
    s = states[0]
    m = s.meadows[seat]
    for patch, (x, y, kind, candy, sprites, harvester) in enumerate(patches):
        if patch >= m.size:
            meadow.add_patch(m, meadow.free_cell(m, x, y), kind)
        meadow.add_candy(m, patch, candy - m.candy[patch])
        meadow.add_sprites(m, patch, sprites)
        if harvester:
            meadow.add_harvester(m, patch)
    s.scores[seat] = meadow.score(m)
    moves.begin_turn(s, 0)
    legal.offer_moves(s)


def _patches(picture):
    """The picture's Patches, in an order in which they can be placed."""
    lines = [line.split() for line in picture.strip().splitlines()]
    words = {(x, -y): word for y, line in enumerate(lines) for x, word in enumerate(line) if word != "."}
    ((left, top),) = [place for place, word in words.items() if word[0] == "T"]
    words = {(x - left, y - top): word.replace("T", str(TREE)) for (x, y), word in words.items()}
    order = [(0, 0), (1, 0)]
    for x, y in order:
        order += [
            near for near in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)) if near in words.keys() - order
        ]
    return np.array([[*at, int(words[at][0]), *map(words[at].count, "*SH")] for at in order])


def _stacked(top, everything, skipped=0):
    rest = list(everything)
    for item in top:
        rest.remove(item)
    return [*rest[:skipped], *top, *rest[skipped:]]


class Table:
    """A game for two, or Sour Solo if `sour` is given.

    `bag` begins with the Market, from the right, and `deck` with the next cards. Without a `recipe` for all
    cards to ask for, they are blank. Leaf is the default, since he changes least.
    """

    def __init__(
        self,
        picture="T* 1*",
        confectioner="leaf",
        *,
        rival="T* 2*",
        sour=None,
        bag=(),
        deck=(),
        recipe=None,
        bag_left=None,
        pile_left=None,
        harvesters_left=None,
        sour_stacks=None,
        max_rounds=None,
        **options,
    ):
        players, name = (1, "sour_solo") if sour else (2, "dreadful_meadows")
        counts = envs.game(name).template["bag_counts"][0, 1:]
        pile = [card for card in range(1, CARDS + 1) if card not in np.ravel(HANDS[:players])]
        record = {
            "format": 1,
            "game": name,
            "confectioners": [confectioner, "leaf"][:players],
            "hands": HANDS[:players],
            "deck": _stacked(deck, pile, 0 if pile_left is None else len(pile) - pile_left),
            "bag": _stacked(bag, np.repeat(KIND_NAMES, counts).tolist()),
            "cards": [[vp, *(recipe or needs)] for vp, *needs in load_deck("blank")],
            "max_rounds": max_rounds,
            "options": options,
            "moves": [],
        }
        self.states = last_position(record | ({"sour": sour} if sour else {}))
        state = self.states._state(0)
        if bag_left is not None:
            state["bag_end"] = state["bag_next"] + bag_left
        if pile_left is not None:
            state["pile_next"] = CARDS - pile_left
        if harvesters_left is not None:
            state["harvesters_left"] = harvesters_left
        if sour_stacks is not None:
            state["sour_stacks"][1:] = sour_stacks
        for seat, drawn in enumerate([picture, rival][:players]):
            _build(self.states._records, seat, _patches(drawn))

    def play(self, *moves):
        for move in moves:
            self.states.step([self.states.parse_move(move)])
        return self

    def __getitem__(self, field):
        """A field of seat 0's observation."""
        return self.states.game.layout.split(self.states.observe(0)[0])[field].tolist()

    def _by_place(self, field):
        columns = zip(self["own_patch_x"], self["own_patch_y"], self[field], strict=True)
        return {f"{x},{y}": value for x, y, value in columns if value}

    @property
    def candy(self):
        return self._by_place("own_patch_candy")

    @property
    def kinds(self):
        return {place: KIND_NAMES[kind - 1] for place, kind in self._by_place("own_patch_kind").items()}

    @property
    def market(self):
        return [KIND_NAMES[kind - 1] if kind else None for kind in self["market"]]

    @property
    def legal(self):
        return set(self.states.legal_moves())

    @property
    def verbs(self):
        return {move.split()[0] for move in self.legal}

    @property
    def seat(self):
        return self.states.seats[0]

    @property
    def outcome(self):
        return self.states.outcome()

    @property
    def points(self):
        return self.outcome["points"][0]
