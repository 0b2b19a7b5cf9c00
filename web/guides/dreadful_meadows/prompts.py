"""What a player of Dreadful Meadows is asked, in words that fit the rules in force."""

from ....envs import States
from ....envs.dreadful_meadows.public import PublicState, Seat, cell_text, public_state
from ....envs.dreadful_meadows.text import TITLES
from ....envs.dreadful_meadows.words import previews
from .. import Group, Prompt
from . import icons
from .choices import choice_of

_TABS = {
    "buy": "Buy Patches",
    "sprite": "Place a Sprite",
    "harvester": "Buy a Harvester",
    "retrieve": "Retrieve Sprites",
    "feed": "Fill a card",
}


def _how(verb: str, table: PublicState, seat: Seat) -> str:
    more = "Sour Jack allows only one." if table.sour == "jack" else "You can add more before you pay."
    bonus = "a Bonus of your choice" if seat.confectioner == "luna" else "its Patch's Bonus"
    retrieval = f"Pick a Sprite to take it back for {bonus}. You may retrieve several."
    if table.sour == "luna" and not table.retrieved:
        retrieval = "Pick a Sprite to take it back. Against Sour Luna, the first gives no Bonus."
    return {
        "buy": f"Pick a Patch in the Market. {more}",
        "sprite": "Pick a Patch for the Sprite.",
        "harvester": "Pick a Patch for the Harvester.",
        "retrieve": retrieval,
        "feed": "Pick a Candy, then a card. This is free: it is not your action." + _ban(table),
    }[verb]


def _ban(table: PublicState) -> str:
    return " Sour Leaf allows no Tree Candy on a card." * (table.sour == "leaf")


def _legend(verb: str, table: PublicState) -> str:
    """What the badges mean. A hint puts its own figures in their place."""
    losses = "any that you discard" + ", and the cheapest for Sour Igor" * (table.sour == "igor")
    return {
        "sprite": f"Each shows the Candy that you gain, in dollars, less {losses}.",
        "harvester": "Each shows the Harvester's price and the points that it adds.",
        "place": '"site" marks a cell that surrounds a Patch, ready for a Harvester.',
    }.get(verb, "")


def _why_not(verb: str, table: PublicState, seat: Seat) -> str:
    """Why a tab is closed."""
    match verb:
        case "buy":
            return (
                "Your Candy covers no Patch in the Market." if any(table.market) else "The Market is empty."
            )
        case "sprite":
            return "No Patch has room for a Sprite." if seat.supply else "You have no Sprite in supply."
        case "harvester":
            site = "It needs a Patch, not a Tree, with neighbours on all 4 sides, and Candy worth those 4."
            return site if table.harvesters else "No Harvester is left."
        case "retrieve":
            return "You have no Sprite to retrieve."
    if not seat.cards:
        return "You have no open card."
    return "No card takes any of your Candy." + _ban(table) if seat.money else "You have no Candy."


def _question(table: PublicState, seat: Seat, verbs: set[str]) -> tuple[str, str]:
    paying = "Pick Candy in your Meadow, a piece at a time. No change is given."
    if table.phase == "turn" and not table.acted:
        question = "Choose your last action" if table.trigger else "Choose an action"
        return question, f"You have ${seat.money} in Candy. Pick a button, or a lit piece for its uses."
    if table.phase == "turn":
        more = [
            text for verb, text in (("retrieve", "Retrieve more"), ("feed", "Fill cards")) if verb in verbs
        ]
        return (
            f"{', '.join(more).capitalize()} or end your turn",
            "Your action is done. Pick a lit piece to go on.",
        )
    if table.phase == "buy" and "buy" in verbs:
        return f"Pay ${table.owed}, or add another Patch first", paying
    if table.phase in ("buy", "pay"):
        site = f" for the Harvester on {cell_text(table.focus)}" if table.focus else ""
        return f"Pay ${table.owed}{site}", paying
    if table.phase == "place":
        return f"Place the {TITLES[table.waiting[0]]} Patch", "Pick a lit cell."
    if table.phase == "card":
        return f"Put the {TITLES[table.in_hand]} Candy on a card", "Pick a lit Concoction card."
    return {
        "candy": ("Gummy Bonus: choose a Candy", "It goes straight onto a card." + _ban(table)),
        "bonus": ("Choose the Bonus", "Luna may take any of the five."),
        "sprite": ("Pumpkin Bonus: place a Sprite", _how("sprite", table, seat)),
        "withhold": ("Give up one of the new Candy", "Sour Igor makes each Sprite grow 1 fewer. Pick it."),
    }[table.phase]


def prompt(position: States) -> Prompt:
    table, number = public_state(position), int(position.seats[0])
    seat = table.seats[number]
    choices = [choice_of(preview, number, list(seat.patches)) for preview in previews(position)]
    verbs = {choice.group for choice in choices}
    tabs = [verb for verb in _TABS if table.phase == "turn" and (verb in verbs or not table.acted)]
    details = {verb: (_how if verb in verbs else _why_not)(verb, table, seat) for verb in tabs}
    groups = [
        Group(verb, _TABS[verb], detail, icons.ACTIONS[verb], _legend(verb, table))
        for verb, detail in details.items()
        if len(tabs) > 1
    ]
    turn, legend = position.outcome()["turns"], _legend(table.phase, table)
    return Prompt(*_question(table, seat, verbs), choices, groups, turn, legend)
