"""The wooden pieces of Dreadful Meadows, moved by someone who knows no rules and reads only the page's words.

A sentence that is not understood fails, and so does one that fits no piece, or two that differ.
"""

import random
import re
from collections import Counter

KINDS = ("Gummy", "Phantom", "Treacle", "Pumpkin", "Tree")
SPACES = ("leftmost", "second", "third", "rightmost")
SIDES = {"to the right of": (1, 0), "to the left of": (-1, 0), "above": (0, 1), "below": (0, -1)}
# Each recipe is on six cards, so most hands hold twins.
TWIN_DECK = [[vp, vp // 3, 1 - n % 2, n % 2, 0, 0] for vp in (3, 6, 9) for n in range(12)]

_PARTS = {
    "kind": f"({'|'.join(KINDS)})",
    "space": f"the Market's ({'|'.join(SPACES)}) space",
    "patch": r"the (\w+ Patch(?: in row \d+, column \d+)?)",
    "card": r"the (\d VP card for .+?)",
    "stack": r"Sour \w+'s (\w+) stack",
}
READINGS = []


def reads(*patterns):
    def note(method):
        READINGS.extend((re.compile(pattern.format(**_PARTS)), method) for pattern in patterns)
        return method

    return note


def _counts(text):
    return Counter({kind: int(number) for number, kind in re.findall(rf"(\d+) {_PARTS['kind']}", text)})


def _frozen(counts):
    return tuple(sorted((kind.title(), number) for kind, number in counts.items() if number))


def _face(row):
    return row[0], _frozen(dict(zip(KINDS, row[1:], strict=True)))


class Seat:
    def __init__(self, kind, sprites):
        self.meadow = {(0, 0): Counter({"Tree": 1, "candy": 1}), (1, 0): Counter({kind: 1, "candy": 1})}
        self.sprites, self.cards, self.finished = sprites, [], []  # an open card is its face and its Candy


class Wood:
    def __init__(self, deck, seed):
        self.rng, self.deck, self.pile = random.Random(seed), deck, list(map(_face, deck))
        self.seats, self.seat, self.market = {}, None, [None] * len(SPACES)
        self.stacks, self.discards, self.bag, self.harvesters = Counter(), [], [], 0
        self.patches, self.card, self.candy, self.harvester = [], None, None, 0  # in the hand
        self.has_drawn, self.sentences_read = False, Counter()

    def follow(self, heading, step):
        self.seat = self.seats.get(heading.removeprefix("For ").removesuffix(", in reverse"))
        readings = [(found, method) for pattern, method in READINGS if (found := pattern.fullmatch(step))]
        assert len(readings) == 1, step
        ((found, method),) = readings
        self.sentences_read[method.__name__] += 1
        self.sentences_read["twin"] += "that holds" in step
        method(self, *found.groups())

    def draw(self, question, note):
        """What comes, as the page labels it. It is None for a question about no piece."""
        self.has_drawn |= "Enter what really came" in note
        if "Which Patch is drawn from the Bag" in question:
            if not self.has_drawn:
                self.patches.append(self.bag.pop(self.rng.randrange(len(self.bag))))
            self.has_drawn = True
            return f"{self.patches[-1]} Patch"
        if not re.match(r"Which (\d VP card is dealt to|card is (drawn|turned up) from the pile)", question):
            return None
        if not self.has_drawn:
            worth = re.match(r"Which (\d)", question)
            self.card = (
                self.rng.choice([c for c in self.pile if c[0] == int(worth[1])]) if worth else self.pile[0]
            )
            self.pile.remove(self.card)
        self.has_drawn = True
        asks = [f"{dict(self.card[1])[kind]} {kind}" for kind in KINDS if kind in dict(self.card[1])]
        return f"{self.card[0]} VP for " + " and ".join(filter(None, [", ".join(asks[:-1]), asks[-1]]))

    def _owner(self, name):
        return self.seats["you" if name == "your" else name.removesuffix("'s")]

    def _cell(self, words):
        meadow, kind = self.seat.meadow, words.split()[0]
        cells = [cell for cell in meadow if meadow[cell][kind]]
        if place := re.search(r"row (\d+), column (\d+)", words):
            left, top = min(x for x, _ in meadow), max(y for _, y in meadow)
            cells = set(cells) & {(left + int(place[2]) - 1, top - int(place[1]) + 1)}
        (cell,) = cells
        return cell

    def _add(self, words, piece, number):
        patch = self.seat.meadow[self._cell(words)]
        patch[piece] += number
        assert patch[piece] >= 0

    def _open_card(self, words):
        recipe, _, holds = words.partition(" that holds ")
        face = int(words[0]), _frozen(_counts(recipe))
        cards = [
            card for card in self.seat.cards if card[0] == face and (not holds or +card[1] == _counts(holds))
        ]
        assert len({_frozen(card[1]) for card in cards}) == 1, (words, self.seat.cards)
        return cards[0]

    # Set-up.

    @reads(r"Set out (\d+) Harvesters\.")
    def set_out(self, number):
        self.harvesters = int(number)

    @reads(
        r"Begin (.+) Meadow with a Tree Patch, and a {kind} Patch to its right as you see it\. "
        r"Put 1 Candy on each, and (\d) Sprites beside them\."
    )
    def begin(self, name, kind, sprites):
        self.seats["you" if name == "your" else name.removesuffix("'s")] = Seat(kind, int(sprites))

    @reads(r"Put (.+) Patches in the Bag\. The others stay in the box\.")
    def fill_bag(self, patches):
        self.bag = list(_counts(patches).elements())

    @reads(r"Shuffle the other cards into one face-down pile\.")
    def shuffle(self):
        self.rng.shuffle(self.pile)

    @reads(
        r"Set the Market where it reads from left to right for you, .+",
        r"Sort the cards by their VP into three piles, and shuffle each face down\.",
        r"Nothing grows\.|Sour Luna cancels its Bonus\.|Sour Nina takes an extra turn\.",
        r"(?:Luna chooses|Nina's first Patch earns) the \w+ Bonus\.|\d last turns? to go\.",
        r"The \w+ Bonus (?:lapses, as .+|is declined)\.",
    )
    def move_nothing(self):
        pass

    # Draws.

    @reads(
        r"If you have drawn the (Patch), put it back in the Bag\.",
        r"If you have drawn the (card), put it back on top of its pile\.",
    )
    def put_back(self, piece):
        if self.has_drawn and piece == "Patch":
            self.bag.append(self.patches.pop())
        elif self.has_drawn:
            self.pile.insert(0, self.card)
            self.card = None
        self.has_drawn = False

    @reads(r"Lay that card face up beside (.+) Meadow\.")
    def take_card(self, name):
        (self.seat if name == "the" else self._owner(name)).cards.append((self.card, Counter()))
        self.card = None

    @reads(r"Pick up the card that was last dealt to (.+)\.")
    def pick_up_dealt_card(self, name):
        self.card = self.seats[name].cards.pop()[0]

    @reads(r"Pick up {card}\.")
    def pick_up_card(self, words):
        self.seat.cards.remove(card := self._open_card(words))
        self.card = card[0]

    # The Market and the Sour opponent.

    @reads(r"Take the {kind} Patch from {space}, for \$\d+\.", r"Pick up the ()Patch on {space}\.")
    def take_from_market(self, kind, space):
        self.patches.append(self.market[SPACES.index(space)])
        self.market[SPACES.index(space)] = None
        assert self.patches[-1] == kind if kind else self.patches[-1]

    @reads(r"Put that {kind} Patch on {space}\.", r"Put the {kind} Patch back on {space}\.")
    def put_in_market(self, kind, space):
        assert self.market[SPACES.index(space)] is None and self.patches[-1] == kind
        self.market[SPACES.index(space)] = self.patches.pop()

    @reads(r"Slide the Market's Patches to the right\.")
    def slide(self):
        self.market.sort(key=bool)

    @reads(r"Slide the Market's Patches back to the left, to leave its (.+) spaces? empty\.")
    def slide_back(self, gaps):
        patches = list(filter(None, self.market))
        self.market = [None if space in gaps else patches.pop(0) for space in SPACES]
        assert not patches

    @reads(r"Discard that card\.")
    def discard_card(self):
        self.discards.append(self.card)
        self.card = None

    @reads(r"Pick up the card that was last discarded\.")
    def pick_up_discard(self):
        self.card = self.discards.pop()

    @reads(r"Put that Patch on {stack}, which makes (\d)\.")
    def stack(self, kind, height):
        self.stacks[self.patches.pop()] += 1
        assert self.stacks[kind] == int(height)

    @reads(r"Pick up a Patch from {stack}\.")
    def unstack(self, kind):
        self.stacks[kind] -= 1
        self.patches.append(kind)

    @reads(r"Move the Patch on {space} to {stack}, which makes (\d)\.")
    def market_to_stack(self, space, kind, height):
        self.take_from_market(kind, space)
        self.stack(kind, height)

    @reads(r"Move a Patch from {stack} to {space}\.")
    def stack_to_market(self, kind, space):
        self.unstack(kind)
        self.put_in_market(kind, space)

    @reads(r"Put Sour \w+'s (\d) {kind} Patches and a Harvester in the box, which leaves (\d+) Harvesters?\.")
    def return_set(self, number, kind, left):
        self.stacks[kind] -= int(number)
        self.harvesters -= 1
        assert self.harvesters == int(left)

    @reads(r"From the box, give Sour \w+ (\d) {kind} Patches, and make 1 more Harvester available\.")
    def fetch_set(self, number, kind):
        self.stacks[kind] += int(number)
        self.harvesters += 1

    # A Meadow.

    @reads(rf"Lay the {{kind}} Patch ({'|'.join(SIDES)}) {{patch}}\.")
    def lay(self, kind, side, neighbour):
        (x, y), (across, up) = self._cell(neighbour), SIDES[side]
        assert (x + across, y + up) not in self.seat.meadow
        self.patches.remove(kind)
        self.seat.meadow[x + across, y + up] = Counter([kind])

    @reads(r"Pick up {patch}\.")
    def lift_patch(self, patch):
        (kind,) = +self.seat.meadow.pop(self._cell(patch))  # nothing may lie on it
        self.patches.insert(0, kind)

    @reads(r"(Take) a Harvester, for \$\d+\.", r"(Put) the Harvester back with those available\.")
    def take_harvester(self, verb):
        taken = 1 if verb == "Take" else -1
        self.harvesters, self.harvester = self.harvesters - taken, self.harvester + taken

    @reads(r"(Set|Pick up) the Harvester on {patch}\.")
    def set_harvester(self, verb, patch):
        self._add(patch, "harvester", number := 1 if verb == "Set" else -1)
        self.harvester -= number

    @reads(r"(Put) a Sprite on {patch}\.", r"(Take) a Sprite off {patch}\.")
    def move_sprite(self, verb, patch):
        self._add(patch, "sprites", number := 1 if verb == "Put" else -1)
        self.seat.sprites -= number

    @reads(
        r"(Pay|Discard) (\d) Candy from {patch}\.(?: Sour Igor withholds it\.)?",
        r"(Add|As the Bonus, add|Grow) (\d) Candy (?:to|on) {patch}\.",
        r"(Grow|Discard) (1) Candy (?:on|from) each of \d+ Patches: (.+)\.",
    )
    def move_candy(self, verb, number, patches):
        for patch in patches.split("; "):
            self._add(patch, "candy", -int(number) if verb in ("Pay", "Discard") else int(number))

    # Filling cards.

    @reads(r"Pick up 1 Candy from {patch}\.")
    def lift_candy(self, patch):
        self._add(patch, "candy", -1)
        self.candy = patch.split()[0]

    @reads(r"Put that Candy on {patch}\.")
    def return_candy(self, patch):
        self._add(patch, "candy", 1)
        assert self.candy == patch.split()[0]
        self.candy = None

    @reads(r"As the Bonus, take 1 {kind} Candy from the supply\.", r"Discard that Candy()\.")
    def hold_candy(self, kind):
        self.candy = kind or None

    @reads(r"Put that {kind} Candy on {card}\.")
    def fill(self, kind, card):
        self.filled = self._open_card(card)
        self.filled[1][self.candy] += 1
        assert self.candy == kind
        self.candy = None

    @reads(r"Pick up 1 {kind} Candy from {card}\.")
    def unfill(self, kind, card):
        self._open_card(card)[1][kind] -= 1
        self.candy = kind

    @reads(r"That completes it: discard its Candy, and turn it face down\.")
    def complete(self):
        self.seat.cards.remove(self.filled)
        self.seat.finished.append(self.filled[0])

    @reads(r"Turn {card} face up, and put (.+) Candy on it\.")
    def reopen(self, card, candy):
        self.seat.finished.remove(face := (int(card[0]), _frozen(_counts(card))))
        self.seat.cards.append((face, _counts(candy)))

    def check(self, position):
        """That every piece lies where the page's position has it."""
        turn, totals = position.get("turn", {}), position["totals"]
        assert [kind and kind.lower() for kind in self.market] == position["market"]
        assert _frozen(Counter(self.bag)) == _frozen(totals["bag"])
        assert (len(self.pile), self.harvesters + self.harvester) == (totals["pile"], totals["harvesters"])
        assert _frozen(self.stacks) == _frozen(position.get("sour", {}).get("patches", {}))
        assert sorted(self.patches) == sorted(map(str.title, turn.get("to_place", [])))
        assert (self.candy and self.candy.lower(), self.card) == (turn.get("holding"), None)
        assert self.harvester == (turn.get("phase") == "pay" and turn["action"] == "harvester")
        for seat, keys in zip(self.seats.values(), position["seats"], strict=True):
            patches = {
                cell: patch if isinstance(patch, dict) else {"kind": patch}
                for cell, patch in keys["meadow"].items()
            }
            assert {f"{x},{y}": +patch for (x, y), patch in seat.meadow.items()} == {
                cell: Counter({patch.pop("kind").title(): 1, **patch}) for cell, patch in patches.items()
            }
            assert seat.sprites + sum(patch["sprites"] for patch in seat.meadow.values()) == 3
            assert sorted((face, _frozen(candy)) for face, candy in seat.cards) == sorted(
                map(self._card, keys["cards"])
            )
            assert sorted(seat.finished) == sorted(self._card(card)[0] for card in keys["finished"])

    def _card(self, card):
        card = card if isinstance(card, dict) else {"card": card, "holds": {}}
        return _face(self.deck[card["card"] - 1]), _frozen(card["holds"])


def play_by_the_words(page, wood, undos=0.0):
    """Play to the end. `page` has `read`, `position`, `answer`, `move`, `go_on` and `undo`."""
    undoing = 0
    while True:
        shown = page.read()
        for heading, step in shown["steps"]:
            wood.follow(heading, step)
        label = shown["question"] and wood.draw(shown["question"], shown["note"])
        if not shown["question"]:
            wood.check(page.position())
        if not undoing and wood.rng.random() < undos:
            undoing = wood.rng.choice([1, 1, 2, 4])
        if undoing and shown["canUndo"]:
            undoing -= 1
            page.undo()
            continue
        undoing = 0
        if shown["over"]:
            return
        if shown["question"]:
            page.answer(label)
            wood.has_drawn = False
        else:
            (page.go_on if shown["agentWaits"] else page.move)()
