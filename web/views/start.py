"""The start page. Each game's form follows from the options that the game declares."""

import inspect
import io
from typing import Any

import segno

from ...envs.registry import PLAYERS, Option, game_class, options_of
from ...games import TITLES, split_version
from ..catalogue import Catalogue
from ..guards import Door
from ..guides import GUIDE, Cover


def _field(name: str, option: Option, cover: Cover) -> dict[str, Any]:
    """Left empty, a field takes its default. A rare one is kept under "More options"."""
    default = inspect.signature(game_class(name)).parameters[option.name].default
    drawn = default is None and option.kind.startswith("choice")
    if isinstance(default, tuple):
        default = ", ".join(map(str, default))
    return {
        "option": option.name,
        "label": cover.labels.get(option.name, option.name.replace("_", " ").capitalize()),
        "help": option.help,
        "kind": option.kind,
        "default": "any" if drawn else "" if default is None else str(default),
        "values": [choice for choice in option.choices if choice != default],
        "rare": not drawn and option.kind != "deck",
    }


def _form(name: str) -> dict[str, Any]:
    cover = GUIDE.of(name).COVERS[split_version(name)[0]]
    fields = [_field(name, option, cover) for option in options_of(name) if option != PLAYERS]
    front = {"title": TITLES[name], "blurb": cover.blurb, "players": cover.players, "icon": cover.icon}
    return front | {"fields": fields}


def offer(catalogue: Catalogue) -> dict[str, Any]:
    """What anyone may choose from. A game without a guide is left out."""
    decks = catalogue.decks
    return {
        "games": {name: _form(name) for name in TITLES if GUIDE.is_in(name)},
        "agents": catalogue.agent_names,
        "decks": decks.names,
        "builtInDecks": decks.guide.BUILT_IN,
        "drawnDecks": decks.guide.DRAWN,
    }


def _invitation(address: str) -> dict[str, str]:
    code = io.BytesIO()
    segno.make_qr(address).save(code, kind="svg", light="white", omitsize=True, xmldecl=False)
    return {"address": address, "code": code.getvalue().decode()}


def own_things(catalogue: Catalogue, door: Door) -> dict[str, Any]:
    """What only those who are at home are shown."""
    guide = catalogue.decks.guide
    columns = [{"label": label, "icon": icon} for label, icon in guide.COLUMNS.items()]
    return {
        "atHome": True,
        "keptDecks": catalogue.decks.kept(),
        "deckSheet": {"columns": columns, "rows": guide.EMPTY_SHEET},
        "invitation": _invitation(door.invitations[0]) if door.invitations else None,
    }
