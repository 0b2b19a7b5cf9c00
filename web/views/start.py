"""The start page. Each game's form follows from the options that the game declares."""

import inspect
import io
from collections.abc import Sequence
from typing import Any

import segno

from ...envs.registry import PLAYERS, Option, game_class, options_of
from ...envs.words.parts import WORDS
from ...games import TITLES, split_version
from ..catalogue import Catalogue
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
    return front | {"fields": fields, "hasRules": WORDS.is_in(name)}


def _invitation(address: str) -> dict[str, str]:
    code = io.BytesIO()
    segno.make_qr(address).save(code, kind="svg", light="white", omitsize=True, xmldecl=False)
    return {"address": address, "code": code.getvalue().decode()}


def offer(catalogue: Catalogue, invitations: Sequence[str]) -> dict[str, Any]:
    """What there is to choose from. A game without a guide is left out."""
    decks = catalogue.decks
    columns = [{"label": label, "icon": icon} for label, icon in decks.guide.COLUMNS.items()]
    return {
        "games": {name: _form(name) for name in TITLES if GUIDE.is_in(name)},
        "agents": catalogue.agent_names,
        "decks": decks.names,
        "builtInDecks": decks.guide.BUILT_IN,
        "drawnDecks": decks.guide.DRAWN,
        "keptDecks": decks.kept(),
        "deckDamage": decks.damage_notice(),
        "deckSheet": {"columns": columns, "rows": decks.guide.EMPTY_SHEET},
        "invitation": _invitation(invitations[0]) if invitations else None,
    }
