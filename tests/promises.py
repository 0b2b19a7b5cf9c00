"""Hold each sentence of a preview to the events that follow in the true game, whatever is chosen next."""

import itertools
import random
import re
from types import SimpleNamespace

from meadowgym import agents, envs
from meadowgym.envs.drawing.parts import turn_of
from meadowgym.envs.dreadful_meadows import events as ev
from meadowgym.envs.dreadful_meadows import narration
from meadowgym.envs.dreadful_meadows.positions.meadow import neighbours
from meadowgym.envs.dreadful_meadows.public import KIND_OF, public_state
from meadowgym.envs.dreadful_meadows.state import CONFECTIONER_NAMES, GUMMY, PHANTOM, PUMPKIN, TREACLE, TREE
from meadowgym.envs.engine.events import reported
from meadowgym.web.guides import GUIDE

ACTIONS = ("buy", "harvester", "sprite", "retrieve", "bonus")
GIVES = {
    GUMMY: ev.BonusCandy,
    PHANTOM: ev.BonusGrowth,
    TREACLE: ev.BonusPatch,
    PUMPKIN: ev.SpritePlaced | ev.BonusDeclined,
    TREE: ev.BonusCard,
}


def of(events, kind):
    return [event for event in events if isinstance(event, kind)]


def next_bonus(turn):
    """What comes of the first Bonus from here on."""
    return of(turn.events, (*GIVES.values(), ev.BonusLapsed, ev.BonusCancelled))[0]


def gives_bonus(turn, kind, words):
    bonus, leaf = next_bonus(turn), turn.before.sour == "leaf"
    if isinstance(bonus, ev.BonusCard):
        assert bool(of(turn.events, ev.Charged)) == leaf == ("costing its VP" in words)
    if isinstance(bonus, ev.BonusCandy):
        assert leaf == ("but Tree" in words) and not (leaf and bonus.kind == TREE)
    return isinstance(bonus, GIVES[KIND_OF[kind.lower()]])


def lapses(turn, kind, cause):
    table = public_state(turn.after)
    seat = table.seats[turn.seat]
    causes = {
        "no open card takes any Candy": not any(
            set(card.lacks) - {TREE * (table.sour == "leaf")} for card in seat.cards
        ),
        "the Bag is empty": not any(turn.before.bag.values()) or turn.did_more,
        "the card pile is empty": not turn.before.pile,
        "no Sprite is in supply": not seat.supply,
        "no other Patch can take a Sprite": seat.supply,
    }
    bonus = next_bonus(turn)
    return isinstance(bonus, ev.BonusLapsed) and bonus.kind == KIND_OF[kind.lower()] and causes[cause]


def comes(turn, condition, event):
    return (condition and turn.did_more) or event in [
        each for each in turn.events if type(each) is type(event)
    ]


def points(turn, position, *sources):
    return sum(position.outcome()["points"][turn.seat][source] for source in sources)


def gained(turn, position, *sources):
    return points(turn, position, *sources) - points(turn, turn.position, *sources)


def grew_for_igor(turn):
    """Counted from the pieces, and not from the event that the preview reads."""
    patches = list(turn.before.seats[turn.seat].patches.values())
    return sum(
        each.patch == turn.own[0].patch or patches[each.patch].harvester for each in of(turn.own, ev.Grew)
    )


def sites(position, seat):
    patches = public_state(position).seats[seat].patches
    return sum(patch.kind != TREE and {*neighbours(cell)} <= {*patches} for cell, patch in patches.items())


def joined(turn):
    """The other Patches of the new one's Clusters."""
    (x, y, kind), patches, found = turn.own[0], turn.before.seats[turn.seat].patches, set()
    for plain in range(GUMMY, TREE) if kind == TREE else [kind]:
        alike, cluster = {cell for cell, patch in patches.items() if patch.kind in (plain, TREE)}, [(x, y)]
        for cell in cluster:
            cluster += alike.intersection(neighbours(cell)).difference(cluster)
        found |= set(cluster[1:])
    return len(found)


# Each promise, with what must then be true. A sentence that is not listed here fails.
STOP = r"(If you stop there, )?Sour \w+"
PROMISES = {
    r"That is \$(\d+) in all, of your \$(\d+), with no change": lambda t, owed, money: (
        (public_state(t.after).owed, t.before.seats[t.seat].money) == (int(owed), int(money))
    ),
    r"Jack saves the surcharge of \$(\d)": lambda t, saved: (
        t.own[0].price == t.own[0].kind and int(saved) == 4 - int(t.move[-1])
    ),
    r"Sour Jack allows no second Patch": lambda t: not any("buy" in move for move in t.after.legal_moves()),
    r"Nina's first Patch earns its Bonus": lambda t: of(t.events, ev.BonusEarned),
    r"(\w+) Bonus: (.+)": gives_bonus,
    r"The (\w+) Bonus lapses, as (.+)": lapses,
    r"Its Bonus is lost, as Sour Luna cancels the first": lambda t: of(t.own, ev.BonusCancelled),
    r"Luna chooses the Bonus": lambda t: isinstance(t.events[1], ev.BonusChosen),
    r"It adds (-?\d+) VP as your Meadow stands": lambda t, vp: (
        gained(t, t.end, "harvesters", "clusters") == int(vp)
    ),
    r"It sends (\d) Sprites? back, with no Bonus": lambda t, n: of(t.events, ev.Built)[0].sprites == int(n),
    r"That leaves \$(\d+) to pay": lambda t, owed: public_state(t.after).owed == int(owed),
    r"That covers the price": lambda t: public_state(t.after).owed == 0,
    r"The \$(\d) over is lost": lambda t, over: t.own[0].kind - t.before.owed == int(over),
    r"It adds (\d+) VP": lambda t, vp: gained(t, t.after, "clusters") == int(vp),
    r"It grows (\d+) Candy worth \$(\d+)": lambda t, *crop: t.own[0][2:] == tuple(map(int, crop)),
    r"It joins (\d+) Patch(?:es)? in a Cluster": lambda t, patches: joined(t) == int(patches),
    r"It surrounds (\d) Patch(?:es)?, ready for a Harvester": lambda t, new: (
        sites(t.after, t.seat) - sites(t.position, t.seat) == int(new)
    ),
    r"On a later turn, it may earn this Bonus.+": lambda t: (
        not t.before.trigger and (t.did_more or not t.end.done[0])
    ),
    r"It grows nothing": lambda t: not of(t.own, ev.Grew),
    r"Igor's ability grows (\d+) of that": lambda t, pieces: grew_for_igor(t) == int(pieces),
    r"Leaf lets it share this Patch": lambda t: (
        list(t.before.seats[t.seat].patches.values())[t.own[0].patch].sprites
    ),
    r"You discard the \$(\d+) here first": lambda t, lost: (
        t.own[0].discarded * list(t.before.seats[t.seat].patches.values())[t.own[0].patch].kind == int(lost)
    ),
    r"Sour Igor then takes 1 of your choice, worth at least \$(\d)": lambda t, least: (
        of(t.events, ev.Withheld)[0].kind >= int(least)
    ),
    r"You keep your Candy, and place no Sprite": lambda t: not of(t.own, ev.SpritePlaced),
    r"This is free, and not your action": lambda t: public_state(t.after).acted == t.before.acted,
    r"The \$(\d) can no longer be spent": lambda t, worth: t.own[0].kind == int(worth),
    r"It then needs (\d+) more": lambda t, left: t.own[0].left == int(left),
    r"That completes it, for (\d) VP": lambda t, vp: gained(t, t.after, "cards") == int(vp),
    r"Sour Leaf stops charging (\d) VP for it": lambda t, vp: gained(t, t.after, "penalty") == int(vp),
    r"This ends the game": lambda t: t.after.done[0],
    r"The game ends with this turn": lambda t: t.end.done[0],
    r"This turn triggers the end, and each rival gets one more": lambda t: of(t.events, ev.Triggered),
    rf"{STOP} takes an extra turn for (her set|the Harvester)": lambda t, stop, cause: comes(
        t, stop, ev.SourExtraTurn(cause == "her set")
    ),
    rf"{STOP} triggers the end, and you get one last turn": lambda t, stop: (
        (stop and t.did_more and t.end.done[0]) or of(t.events, ev.Triggered)
    ),
    r"Sour Nina may complete a set, and take another turn for it": lambda t: in_some_future(
        t, lambda events: len(of(events, ev.SourExtraTurn)) > 1
    ),
    r"Sour Nina may trigger the end": lambda t: in_some_future(t, lambda events: of(events, ev.Triggered)),
}
# Each event that must have been told of, with words of the preview and of the log.
TOLD = {
    ev.Waived: ("Jack", "Jack's ability"),
    ev.GrewForIgor: ("Igor's ability", "Igor's ability"),
    ev.Shared: ("Leaf", "Leaf's ability"),
    ev.BonusEarned: ("Nina", "Nina"),
    ev.BonusCancelled: ("Sour Luna", "Sour Luna"),
    ev.BonusLapsed: ("lapses", "lapsed"),
    ev.Charged: ("costing", "Sour Leaf charges"),
    ev.Refunded: ("Sour Leaf", "Sour Leaf"),
}


def played_out(position, move, rng):
    """The turn from this move on, with random choices."""
    after, own = reported(position, position.parse_move(move))
    end, events, did_more = after, list(own), False
    while not end.done[0] and turn_of(end) == turn_of(position):
        move_on, action = rng.choice(list(end.legal_moves().items()))
        did_more |= move_on.startswith(("buy", "retrieve", "bonus"))
        end, more = reported(end, action)
        events += more
    seen = {"position": position, "before": public_state(position), "seat": position.seats[0], "move": move}
    return SimpleNamespace(**seen, after=after, own=own, end=end, events=events, did_more=did_more)


def in_some_future(turn, happens):
    futures, rng = envs.View(turn.position).sample(7, 400), random.Random(0)
    return any(
        happens(played_out(futures[row : row + 1], turn.move, rng).events) for row in range(len(futures))
    )


def hold(position, move, preview, rng):
    """Check one preview, and return the promises that it made."""
    turn, made = played_out(position, move, rng), []
    for sentence in filter(None, preview.removesuffix(".").split(". ")):
        (found,) = filter(None, (re.fullmatch(promise, sentence) for promise in PROMISES))
        assert PROMISES[found.re.pattern](turn, *found.groups()), (sentence, position.position())
        made.append(found.re.pattern)
    log = " ".join(
        line.text for line in narration.tell(position, turn.own, turn.after, "ABCD"[: position.game.players])
    )
    for previewed, logged in (TOLD[type(event)] for event in turn.own if type(event) in TOLD):
        assert previewed in preview and logged in log
    if (turn.before.acted or move.startswith(ACTIONS)) and not turn.did_more:
        assert bool(turn.end.done[0]) == bool(re.search("ends the game|The game ends", preview))
        assert (ev.SourExtraTurn(False) in of(turn.events, ev.SourExtraTurn)) == (
            "for the Harvester" in preview
        )
    return made


PAIRINGS = [
    {"confectioner": own, "sour": sour} for own, sour in itertools.product(CONFECTIONER_NAMES, repeat=2)
]


def previews(name, seed, **options):
    """Positions of a game of `greedy`, each with its move, one other, and those that seldom come."""
    agent, rng = agents.load("greedy"), random.Random(seed)
    position = envs.States.lanes(envs.game(name, **options), 1, seed)
    while not position.done[0]:
        action, choices = agent.act(envs.View(position)), GUIDE.of(name).prompt(position).choices
        moves = rng.choice(choices).move, position.move_text(action[0])
        for choice in choices:
            if choice.move in moves or choice.group in ("harvester", "retrieve", "bonus"):
                yield position.copy(), choice
        position.step(action)
