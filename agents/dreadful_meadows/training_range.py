"""The decks and house rules that training covers in Meadows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...envs.dreadful_meadows.decks.family import holds
from ...envs.dreadful_meadows.decks.loading import load_deck
from ...envs.dreadful_meadows.state import (
    HARVESTERS,
    MAX_HARVESTERS,
    MAX_SOUR_SET,
    NINA_READINGS,
    PLAIN,
    RANDOM_DECK,
    ROLE_NAMES,
    SOUR_SET,
    WORTHS,
)
from ...envs.engine.game import Game

_ROLES = ("confectioner", "confectioners", "sour")
_SCORING = ("target", "awards", "max_rounds")  # agents play for points, whatever these are
_VARIED = ("harvesters", "sour_set", "sour_nina_harvesters", "sour_leaf_penalty")  # by `house_rules`
_EACH_RULE = 0.35  # the chance of each house rule, in a game that has some


def _roles(value: Any) -> list[str | None]:
    return value if isinstance(value, list) else [value]


def _has_plain(game: Game, option: str) -> bool:
    return ROLE_NAMES[PLAIN] in _roles(game.options.get(option))


def covers(game: Game, option: str, trained: Mapping[str, Any], house_rules: bool) -> bool:
    if option == "cards":
        return trained[option] == RANDOM_DECK and holds(load_deck(game.options[option]))
    if option in _ROLES:
        return not any(_roles(trained[option])) and (house_rules or not _has_plain(game, option))
    if option == "harvesters" and not house_rules:
        usual = HARVESTERS[game.players]
        return bool((game.options[option] or usual) == (trained[option] or usual))
    return option in _SCORING or (house_rules and option in _VARIED)


def house_rules(game: Game, random: np.random.Generator) -> dict[str, Any]:
    plain = ROLE_NAMES[PLAIN]
    rules: dict[str, Any] = {"harvesters": int(random.integers(2, MAX_HARVESTERS + 1))}
    if game.players > 1:
        rules["confectioners"] = [plain if random.integers(2) else None for _ in range(game.players)]
    else:
        rules |= {
            "confectioner": plain,
            "sour": plain,
            "sour_set": int(random.integers(2, MAX_SOUR_SET + 1)),
            "sour_nina_harvesters": NINA_READINGS[1],
            "sour_leaf_penalty": int(random.integers(max(WORTHS) + 1)),
        }
    return {name: value for name, value in rules.items() if random.random() < _EACH_RULE}


def new_rules(game: Game) -> list[str]:
    other_set = ["sour_set"] if game.options.get("sour_set", SOUR_SET) != SOUR_SET else []
    return [option for option in _ROLES if _has_plain(game, option)] + other_set
