"""The rules of Dreadful Meadows and Sour Solo, for the options in play."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...drawing.parts import counted, joined
from ...engine.game import Game
from ...engine.states import States
from ...words.parts import Section
from ..game import Meadows, deck_in
from ..public import members_of, public_state
from ..rules.moves import PHANTOM_CANDY
from ..state import CARDS, CONFECTIONER_NAMES, DOLLARS_A_POINT, GUMMY, MARKET_SPACES, MAX_HARVESTERS, SPRITES
from ..text import TITLES
from .abilities import CONFECTIONERS, leafs_charge, sour_abilities

_ORDER = ("first", "second", "third", "fourth")
_LONGEST_SOLO = CARDS + MAX_HARVESTERS  # rounds, as each of her turns uses up a card or a Harvester
_TURN = [
    "On your turn you take exactly one of four actions: buy Patches, place a Sprite, buy a Harvester, or "
    "retrieve Sprites. You cannot pass.",
    "Filling cards is free. You may do it as often as you like before your action, after it, and between "
    "two retrievals, but not in the middle of a purchase or a Bonus.",
    "To pay, give up Candy from your Meadow, one piece at a time, until the price is covered. You get no "
    "change, and cannot buy what you cannot pay for.",
]
_ACTIONS = [
    f"Buy Patches: pick one or more of the {MARKET_SPACES} in the Market. Each costs its value plus a "
    "surcharge for its space: $3, $2, $1 and $0 for spaces 1 to 4, from left to right. Pay the total. Then "
    "place them in the order picked, each on a free cell next to your Meadow. They come with no Candy. The "
    "rest of the Market then slides to the right, and its gaps are filled from the Bag, right to left.",
    "Place a Sprite: put one from your supply on a Patch of yours that has no Sprite and no Harvester. Any "
    "Candy on that Patch is discarded. Each neighbouring Patch then grows 1 Candy, if it holds no Candy, no "
    "Sprite and no Harvester. The Sprite also activates each Harvester next to it, and an activated "
    "Harvester activates those next to itself. The neighbours of all activated Harvesters grow in the same "
    "way, but no Patch gains more than 1 Candy. The Sprite then stays where it is, and grows nothing more.",
    "Buy a Harvester: choose one Patch of yours that has neighbours on all four sides, is not a Tree, and "
    "has no Harvester yet. The price is the sum of those four neighbours' values. The Harvester stays there "
    "for good, and that Patch no longer takes a Sprite or grows Candy. Sprites on it return to your supply "
    "with no Bonus. Candy on it stays, and can still be used.",
    "Retrieve Sprites: take one or more of your Sprites back into your supply, one at a time, in any order. "
    "Each at once gives the Bonus for the kind of Patch that it leaves. You may stop after any of them. A "
    "Sprite that was placed in this turn cannot be retrieved in it.",
]
_BONUSES = [
    "Gummy: take 1 new Candy of any kind that an open card of yours takes, and put it straight on it.",
    f"Phantom: that Patch gains {PHANTOM_CANDY} Candy of its own kind, on top of any that it holds.",
    "Treacle: the Bag gives you a free Patch, which you place at once.",
    "Pumpkin: place a Sprite from your supply, which may be the one just retrieved, on a different Patch. "
    "It grows Candy as usual. You may decline only if every Patch that could take it holds Candy.",
    "Tree: draw a Concoction card from the pile. It is open in front of you.",
    "You must take a Bonus. One that cannot be carried out is lost.",
]
_CARDS = [
    "Each Concoction card asks for some Candy, and pays 3, 6 or 9 VP. To fill it, move Candy onto it from "
    "your Meadow, one piece at a time, over as many turns as you like. That Candy is gone for good.",
    "A card takes a kind of Candy while it holds fewer of that kind than it asks for. Tree Candy is wild: "
    "any open card takes it, and it is not tied to one kind.",
    "A card is complete as soon as it holds as many pieces as it asks for in all. It is not replaced: new "
    "cards come only from the Tree Bonus.",
]


def _pieces(counts: Iterable[int]) -> str:
    return joined([f"{count} {TITLES[kind]}" for kind, count in enumerate(counts, GUMMY) if count])


def _aim(game: Meadows) -> list[str]:
    build = (
        "a Meadow of square Patches, grow Candy on it, and spend the Candy on more Patches, on Harvesters "
        "and on Concoction cards, to earn victory points (VP)."
    )
    for_score = game.options["reward"] == "score"
    if game.players > 1:
        return [
            f"{game.players} players take turns. They each build {build}",
            "The most VP win. A tie goes to the most dollars in leftover Candy, then to the most Patches, "
            "and is then shared." + " Here your own score is what counts, whoever wins." * for_score,
        ]
    awards = joined([f"{award.title()} with {points}" for award, points in game.awards.items()])
    return [
        f"You play alone. You build {build}",
        f"You win with at least {game.options['target']} VP. "
        + (f"Score as many as you can. The awards are {awards}." if for_score else "More earn nothing more."),
        "A Sour opponent moves after each of your turns. She scores nothing and makes no choices, but she "
        "uses up the pieces, and so brings on the end.",
    ]


def _set_up(game: Meadows) -> list[str]:
    state = game.template[0]
    kinds = joined([f"{title} ${kind}" for kind, title in TITLES.items()])
    firsts = joined(
        [f"a {TITLES[GUMMY + seat]} Patch ({_ORDER[seat]} player)" for seat in range(game.players)], "or"
    )
    first = firsts if game.players > 1 else f"a {TITLES[GUMMY]} Patch"
    house = " (a house rule)" * (game.options["harvesters"] is not None)
    return [
        f"Patches and Candy come in five kinds, each with a value: {kinds}. A Patch grows only Candy of its "
        "own kind. Candy lies on its Patch until you use it, and is your only money.",
        "Two Patches are neighbours if they share a side. A Patch never moves once it is placed.",
        f"Your Meadow starts as a Tree Patch and, to its right, {first}, with 1 Candy on each. You have "
        f"{SPRITES} Sprites in your supply, and three open Concoction cards, worth 3, 6 and 9 VP. The rest "
        f"of the {CARDS} cards are shuffled into a pile.",
        f"The Bag starts with {_pieces(state['bag_counts'][GUMMY:].tolist())} Patches, of which "
        f"{MARKET_SPACES} are drawn for the Market. There are {state['harvesters_left']} Harvesters{house}.",
        "Only the order of the Bag and of the pile is hidden. There is no limit on Candy, on open cards or "
        "on the size of a Meadow.",
    ]


def _sour_turn(game: Meadows) -> list[str]:
    return [
        f"If she holds {game.options['sour_set']} Patches of one kind, she returns that set: those Patches "
        "and 1 of the available Harvesters leave the game. That is her whole turn.",
        "Otherwise she turns up the top card of the pile, which leaves the game, and takes a Patch by its "
        f"worth. For 3 VP she draws one from the Bag, for 6 VP she takes Market space 1, and for 9 VP space "
        f"{MARKET_SPACES}. The Market then slides and is filled, as after a purchase.",
    ]


def _end(game: Meadows) -> list[str]:
    then = (
        "Each other player then takes one last turn, in which the last Harvester can still be bought."
        if game.players > 1
        else "If your turn triggers it, the game is over at once. If her turn does, she takes no more, and "
        "you take one last turn, in which you may still buy the last Harvester."
    )
    rounds = game.options["max_rounds"]
    can_reach = game.players > 1 or rounds < _LONGEST_SOLO
    return [
        "The end is triggered when a turn ends with at most 1 Harvester available, with the Bag empty, or "
        f"with the pile empty. {then}",
        *[f"A game that is not over after {counted(rounds, 'round')} is cut short, and nobody wins it."]
        * can_reach,
    ]


def _scoring(game: Meadows, sour: str | None) -> list[str]:
    unfinished = "An unfinished one scores nothing, and costs nothing."
    if game.players == 1 and sour in (None, "leaf"):
        unfinished = (
            f"An unfinished one scores nothing, and against Sour Leaf it costs {leafs_charge(game.options)}."
        )
    return [
        f"Cards: each complete card scores its VP. {unfinished}",
        "Harvesters: each scores the value of the Patch that it stands on, from 1 to 4 VP.",
        "Clusters: a Cluster is a connected group of Patches of one kind. Trees are wild, so they join any "
        "Cluster that they touch, link its parts, and may be in Clusters of several kinds, scoring in each. "
        "A Cluster scores its number of Harvesters times its number of Patches that have none. So 5 "
        "Patches, of which 2 have Harvesters, score 2 x 3 = 6 VP. With no Harvester, they score 0.",
        f"Leftover Candy: 1 VP for each full ${DOLLARS_A_POINT} in your Meadow.",
    ]


class _Roles(NamedTuple):
    """None stands for one that each deal draws."""

    confectioners: Sequence[str | None]
    sour: str | None

    @classmethod
    def of(cls, game: Game, position: States | None) -> "_Roles":
        if position is not None:
            table = public_state(position)
            return cls([seat.confectioner for seat in table.seats], table.sour)
        if game.players == 1:
            return cls([game.options["confectioner"]], game.options["sour"])
        return cls(game.options["confectioners"] or [None], None)


def _possible(chosen: Sequence[str | None]) -> set[str | None]:
    return {*chosen, *(CONFECTIONER_NAMES if None in chosen else ())}


def _abilities(game: Meadows, roles: _Roles) -> list[str]:
    names, sour = (
        [name.title() if name else "drawn at the start" for name in roles.confectioners],
        roles.sour,
    )
    abilities = [text for name, text in CONFECTIONERS.items() if name in _possible(roles.confectioners)]
    if game.players == 1:
        who = f"Your Confectioner is {names[0]}, and your opponent is "
        who += f"Sour {sour.title()}." if sour else "one of the five Sour Confectioners."
        sour_texts = sour_abilities(game.options, game.deck)
        abilities += [text for name, text in sour_texts.items() if name in _possible([sour])]
    elif any(roles.confectioners):
        who = f"In turn order, the players' Confectioners are {joined(names)}."
    else:
        who = "Each player draws a different Confectioner."
    return [f"{who} An ability overrides the rules above.", *abilities]


def _deck(game: Meadows, position: States | None) -> list[str]:
    name = game.options["cards"]
    if name == "blank":
        return ["This deck is blank: no card takes any Candy, so none can be completed."]
    if game.deck:
        note, cards = "These are the cards, by number.", dict(enumerate(game.deck))
        if isinstance(name, str):
            note = f"This is the {name} deck. Its recipes are stand-ins, as the real ones are unpublished."
    elif position is None:
        return ["Each deal draws a deck of its own, whose recipes are all in plain sight."]
    else:
        state = position._state(0)
        note = "This deal has a deck of its own. Besides the players' cards, it has these."
        deck = deck_in(state)
        cards = {card: deck[card] for card in members_of(state["unseen_cards"])}
    return [note, *(f"Card {card + 1}, {vp} VP: {_pieces(asks)}" for card, (vp, *asks) in cards.items())]


def rules(game: Game, position: States | None) -> list[Section]:
    """What differs from deal to deal comes last, so that a model's server can reuse the start of a prompt."""
    assert isinstance(game, Meadows)
    roles, solo = _Roles.of(game, position), game.players == 1
    sections = {
        "The aim": _aim(game),
        "Set-up": _set_up(game),
        "A turn": _TURN,
        "The four actions": _ACTIONS,
        "The five Bonuses": _BONUSES,
        "Concoction cards": _CARDS,
        "The Sour opponent's turn": _sour_turn(game) if solo else [],
        "The end": _end(game),
        "Scoring": _scoring(game, roles.sour),
        "Abilities": _abilities(game, roles),
        "The deck": _deck(game, position),
    }
    return [Section(title, points) for title, points in sections.items() if points]


def notation(game: Game, position: States | None) -> Section:
    confectioners, sour = _Roles.of(game, position)
    has_luna, has_sour_igor = "luna" in _possible(confectioners), game.players == 1 and sour in (None, "igor")
    return Section(
        "Writing moves",
        [
            "A turn is made of several moves. A Patch or a free cell is named `x,y`: your first Tree is at "
            "`0,0`, x grows to the right and y upward.",
            "`buy N` picks the Patch in Market space N. After the last `buy`, each `pay x,y` gives up 1 "
            "Candy from that Patch. Once the price is covered, `place x,y` places the next Patch.",
            "`harvester x,y` buys a Harvester for that Patch, and is followed by `pay`.",
            "`sprite x,y` places a Sprite."
            + " Against Sour Igor, `withhold x,y` then names the new Candy to lose." * has_sour_igor,
            "`retrieve x,y` takes a Sprite back."
            + " A player who is Luna then names the Bonus, as in `bonus treacle`." * has_luna,
            "The Gummy Bonus is a kind, as in `candy pumpkin`, and then `card N`. The Treacle Bonus is "
            "`place x,y`. The Pumpkin Bonus is `sprite x,y`, or `skip` where it may be declined.",
            "`feed x,y` picks up 1 Candy from that Patch, and `card N` puts it on card number N.",
            "`end` ends your turn, after your action. The turn ends by itself once you can do nothing more.",
        ],
    )
