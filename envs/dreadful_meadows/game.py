"""Dreadful Meadows and Sour Solo for Python: options, notation and records."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..engine.core import NOBODY, TERMINATED, Array, State
from ..engine.deals import Deal
from ..engine.game import Game, RecordedChance
from ..engine.layout import Layout, TokenKind
from ..engine.states import States
from ..util.checks import one_of, sequence, whole_number
from . import observation
from .decks.files import Rows
from .decks.loading import DeckSpec, deck_option, lay_out_cards, load_deck
from .recorded_chance import StackedTable, chance_keys
from .state import (
    AWARDS,
    CARDS,
    DOLLARS_A_POINT,
    GUMMY,
    HARVESTERS,
    KIND_NAMES,
    LARGE,
    MAX_HARVESTERS,
    MAX_SOUR_SET,
    NINA_READINGS,
    PATCHES_A_PLAYER,
    RANDOM_DECK,
    ROLE_NAMES,
    SOUR_SET,
    STATE_OF,
    TREE,
    TRIGGER_NAMES,
    UNSET,
    WORTHS,
    size_for,
)

DEFAULT_ROUNDS = 200
MAX_TARGET = 1000
_POINT_FIELDS = ("card_points", "harvester_points", "cluster_points", "money", "penalty")


def _confectioner(option: str, name: object) -> int:
    return UNSET if name is None else ROLE_NAMES.index(one_of(option, name, ROLE_NAMES))


def _points(cards: int, harvesters: int, clusters: int, money: int, penalty: int) -> dict[str, int]:
    return {
        "cards": cards,
        "harvesters": harvesters,
        "clusters": clusters,
        "candy": money // DOLLARS_A_POINT,
        "penalty": -penalty,
    }


def _awards(scores: object) -> dict[str, int]:
    given = sequence("awards", scores, "three scores")
    least = [whole_number("an award's score", score, -MAX_TARGET, MAX_TARGET) for score in given]
    if len(least) != len(AWARDS) or least != sorted(set(least)):
        raise ValueError(
            f"awards must be three rising scores, for Bronze, Silver and Gold, not {least!r:.60}"
        )
    return dict(zip(AWARDS, least, strict=True))


def deck_in(state: State) -> Rows:
    """What each card still asks for. In an opening, that is the deck."""
    rows: Rows = np.column_stack([state["card_vp"], state["card_lacks"][GUMMY:].T]).tolist()
    return rows


class Meadows(Game):
    """What Dreadful Meadows and Sour Solo have in addition to every game's attributes.

    Attributes:
        actions: A dict from each verb of the move notation, such as `"buy"`, to the slice of its actions.
    """

    grain = 256
    deal_fixes_all = True

    def __init__(
        self, confectioners: list[int], cards: DeckSpec, max_rounds: int, reward: str, harvesters: int | None
    ) -> None:
        self.players = len(confectioners)
        self.size = size_for(self.players)
        self.actions = self.size.actions  # the run of actions for each verb
        self.num_actions = self.size.num_actions
        self.deck = None if isinstance(cards, str) and cards == RANDOM_DECK else load_deck(cards)
        self.forfeit_score = -(sum(card[0] for card in self.deck) if self.deck else CARDS * max(WORTHS)) - 1
        max_rounds = whole_number("max_rounds", max_rounds, 1, observation.MAX_ROUNDS)
        if harvesters is not None:
            harvesters = whole_number("harvesters", harvesters, 2, MAX_HARVESTERS)
        self.options = {
            "cards": deck_option(self.deck) if self.deck else RANDOM_DECK,
            "max_rounds": max_rounds,
            "reward": reward,
            "harvesters": harvesters,
        }

        self.template = self._new_template(STATE_OF[self.size], reward)
        state = self.template[0]
        state["meadows"]["confectioner"][: self.players] = confectioners
        state["max_turns"] = max_rounds * self.players
        state["harvesters_left"] = harvesters or HARVESTERS[self.players]
        state["focus"] = state["sour"] = state["sour_leaf_penalty"] = UNSET
        state["sour_set"], state["draws_deck"] = SOUR_SET, not self.deck
        state["unseen_cards"] = (1 << CARDS) - 1
        self._fill_bag(state)
        if self.deck:
            lay_out_cards(state, self.deck)

    def _layout(self) -> Layout:
        state = self.template[0]
        highs = {
            "confectioner": state["meadows"]["confectioner"].max(),
            "sour": state["sour"] + 1,
            "sour_stacks": state["sour_set"],
        }
        return observation.layout(self.size, self.players, {name: int(high) for name, high in highs.items()})

    def token_kinds(self) -> dict[str, TokenKind]:
        return observation.token_kinds(self.size, self.players)

    def deck_of(self, deal: Deal) -> Rows:
        """Get the Concoction cards of one deal. The cards differ between deals only with `cards="random"`.

        Args:
            deal: An `envs.Deal`.

        Returns:
            A list of 36 rows, which the option `cards` accepts. Each row is a list of six integers: the
            card's VP, then the gummy, phantom, treacle, pumpkin and tree Candy that the card asks for.

        Raises:
            ValueError: The deal is invalid.
        """
        return deck_in(States(self, [deal], threads=1)._state(0))

    def _fill_bag(self, state: State) -> None:
        counts = state["bag_counts"]
        counts[GUMMY:] = np.multiply(PATCHES_A_PLAYER, max(self.players, 2))
        counts[TREE] -= self.players
        counts[GUMMY : GUMMY + self.players] -= 1
        state["bag_end"] = counts.sum()
        state["bag"][: counts.sum()] = np.repeat(np.arange(len(counts)), counts)

    def move_text(self, state: State, action: int) -> str:
        verb = next(verb for verb, run in self.actions.items() if action < run.stop)
        target = action - self.actions[verb].start
        if verb in ("end", "skip"):
            return verb
        if verb in ("buy", "card"):
            return f"{verb} {target + 1}"
        if verb in ("bonus", "candy"):
            return f"{verb} {KIND_NAMES[target]}"
        meadow = state["meadows"][state["seat"]]
        x, y, count = ("cell_x", "cell_y", "cells") if verb == "place" else ("x", "y", "size")
        if target >= meadow[count]:
            return f"{verb} (empty row {target})"
        return f"{verb} {meadow[x][target]},{meadow[y][target]}"

    def turns(self, state: State) -> int:
        return int(state["turns"])

    def confectioners(self, state: State) -> list[str]:
        return [ROLE_NAMES[index] for index in state["meadows"]["confectioner"][: self.players]]

    def details(self, states: Array) -> list[dict[str, Any]]:
        meadows = states["meadows"][:, : self.players]
        points = zip(*[meadows[field].tolist() for field in _POINT_FIELDS], strict=True)
        others = states["trigger"].tolist(), states["turns"].tolist(), meadows["confectioner"].tolist()
        return [
            {
                "points": list(map(_points, *sources)),
                "ended_by": TRIGGER_NAMES[trigger],
                "turns": turns,
                "confectioners": [ROLE_NAMES[index] for index in confectioners],
            }
            for sources, trigger, turns, confectioners in zip(points, *others, strict=True)
        ]

    def labels(self, state: State) -> dict[str, Any]:
        return super().labels(state) | {"confectioners": self.confectioners(state)}

    def record_keys(self, history: Array) -> dict[str, Any]:
        keys = {"confectioners": self.confectioners(history[0]), **chance_keys(history[-1])}
        if self.options["cards"] != "standard":
            keys["cards"] = deck_in(history[0])
        if self.options["max_rounds"] != DEFAULT_ROUNDS:
            keys["max_rounds"] = self.options["max_rounds"]
        return keys

    @classmethod
    def record_options(cls, record: Mapping[str, Any]) -> dict[str, Any]:
        names = sequence("confectioners", record.get("confectioners"), "names")
        cards = record.get("cards")
        return {
            "players": len(names),
            "confectioners": [one_of("a confectioner", name, ROLE_NAMES) for name in names],
            # Rows only: a record must never make us open a file.
            "cards": None if cards is None else sequence("cards", cards, "rows"),
            "max_rounds": record.get("max_rounds"),
        }

    def recorded_chance(self, record: Mapping[str, Any]) -> RecordedChance:
        return StackedTable(self.template, record)


class DreadfulMeadows(Meadows):
    name = "dreadful_meadows"

    def __init__(
        self,
        players: int | None = None,
        confectioners: Sequence[str | None] | None = None,
        cards: DeckSpec = "standard",
        max_rounds: int = DEFAULT_ROUNDS,
        reward: str = "win",
        harvesters: int | None = None,
    ) -> None:
        names = None if confectioners is None else sequence("confectioners", confectioners, "names")
        if players is None:
            players = 2 if names is None else len(names)
        players = whole_number("players", players, 2, LARGE.seats)
        if names is not None and len(names) != players:
            raise ValueError(f"confectioners must have {players} names, one for each seat, not {len(names)}")
        chosen = [_confectioner("a confectioner", name) for name in names or [None] * players]
        super().__init__(chosen, cards, max_rounds, reward, harvesters)
        self.layout = self._layout()
        self.options = {"players": players, "confectioners": names} | self.options


class SourSolo(Meadows):
    name = "sour_solo"

    def __init__(
        self,
        confectioner: str | None = None,
        sour: str | None = None,
        cards: DeckSpec = "standard",
        max_rounds: int = DEFAULT_ROUNDS,
        reward: str = "score",
        target: int | None = None,
        sour_nina_harvesters: str = "any",
        sour_leaf_penalty: int | None = None,
        harvesters: int | None = None,
        sour_set: int = SOUR_SET,
        awards: Sequence[int] = tuple(AWARDS.values()),
    ) -> None:
        super().__init__([_confectioner("confectioner", confectioner)], cards, max_rounds, reward, harvesters)
        self.awards = _awards(awards)
        state = self.template[0]
        state["sour"] = _confectioner("sour", sour)
        state["sour_set"] = sour_set = whole_number("sour_set", sour_set, 2, MAX_SOUR_SET)
        self.layout = self._layout()
        target = self.awards["bronze"] if target is None else target
        state["target"] = target = whole_number("target", target, -MAX_TARGET, MAX_TARGET)
        reading = one_of("sour_nina_harvesters", sour_nina_harvesters, NINA_READINGS)
        state["sour_nina_chains"] = reading == "any"
        if sour_leaf_penalty is not None:
            sour_leaf_penalty = whole_number("sour_leaf_penalty", sour_leaf_penalty, 0, max(WORTHS))
            state["sour_leaf_penalty"] = sour_leaf_penalty
            self.forfeit_score = min(self.forfeit_score, -CARDS * sour_leaf_penalty - 1)
        self.options = {
            "confectioner": confectioner,
            "sour": sour,
            **self.options,
            "target": target,
            "sour_nina_harvesters": reading,
            "sour_leaf_penalty": sour_leaf_penalty,
            "sour_set": sour_set,
            "awards": list(self.awards.values()),
        }

    def revised(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        follows = {"target": None} if self.options["target"] == self.awards["bronze"] else {}
        return self.options | follows | dict(changes)

    def _award(self, score: int) -> str | None:
        earned = [award for award, points in self.awards.items() if score >= points]
        return earned[-1] if earned else None

    def details(self, states: Array) -> list[dict[str, Any]]:
        played_out = (states["status"] == TERMINATED) & (states["forfeiter"] == NOBODY)
        columns = states["sour"].tolist(), states["scores"][:, 0].tolist(), played_out.tolist()
        return [
            details | {"sour": ROLE_NAMES[sour], "award": self._award(score) if counts else None}
            for details, sour, score, counts in zip(super().details(states), *columns, strict=True)
        ]

    def labels(self, state: State) -> dict[str, Any]:
        return super().labels(state) | {"sour": ROLE_NAMES[state["sour"]], "award": ""}

    def record_keys(self, history: Array) -> dict[str, Any]:
        return {"sour": ROLE_NAMES[history[0]["sour"]]} | super().record_keys(history)

    @classmethod
    def record_options(cls, record: Mapping[str, Any]) -> dict[str, Any]:
        options = super().record_options(record)
        if options.pop("players") != 1:
            raise ValueError("confectioners must have 1 name in Sour Solo")
        sour = one_of("sour", record.get("sour"), ROLE_NAMES)
        return {"confectioner": options.pop("confectioners")[0], "sour": sour} | options
