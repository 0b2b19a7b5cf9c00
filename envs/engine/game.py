"""What Python knows about a game: its options, sizes, notation and records."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np

from ...games import env_id, split_version
from ..util.attributes import refusal
from ..util.checks import listing, one_of
from .core import MAX_SEATS, NOBODY, RUNNING, TRUNCATED, Array, State
from .layout import Layout, TokenKind

REWARDS = ("win", "score")
_MOVES_IN_ERRORS = 40
_SEATS_IN = [[seat for seat in range(MAX_SEATS) if seats >> seat & 1] for seats in range(1 << MAX_SEATS)]


class IllegalMoveError(ValueError):
    """Raised for a move or an action that is not legal now. It is a subclass of `ValueError`.

    The message names the move and lists the legal moves. No game has changed, except in a batch on a GPU,
    where the other games have moved.
    """


class RecordedChance:
    """Makes a game follow the chance that a record kept. Each method takes an array of one state."""

    in_sight: object  # plain values: the part of the record's chance that is public at the start

    def begin(self, states: Array) -> None:
        """Replace the opening position of a game that was just dealt."""

    def after_move(self, states: Array) -> None:
        """Replace what the last move drew."""


class Game(ABC):
    """The rules of a game with its options fixed, as `envs.game` returns them.

    A game holds no position, so any number of envs and batches can share one. Setting one of its attributes
    raises `AttributeError`.

    Attributes:
        name: The game's name, such as `"sour_solo"`.
        env_id: Its Gymnasium and PettingZoo id, such as `"meadowgym/sour_solo-v0"`.
        players: The number of seats.
        num_actions: The number of actions. An action is an integer from 0 to `num_actions - 1`.
        options: A dict of every option, as plain JSON values. `envs.game(name, **options)` makes the same
            game again.
        layout: The layout of an observation.
    """

    name: ClassVar[str]  # as declared: from version 1 on, it ends in the version
    awards: Mapping[str, int] = {}  # the least score for each, in rising order
    grain: ClassVar[int] = 1024  # the fewest rows whose step repays waking a thread
    deal_fixes_all: ClassVar[bool] = False  # the opening holds all the chance, and is all `record_keys` sees

    players: int
    options: dict[str, Any]  # plain values, from which `envs.game` builds this game again
    layout: Layout
    num_actions: int
    forfeit_score: int  # below any score that play can reach
    template: Array  # one state that holds the options; each deal starts as a copy

    @classmethod
    def base_name(cls) -> str:
        return split_version(cls.name)[0]

    @property
    def version(self) -> int:
        return split_version(self.name)[1]

    @property
    def env_id(self) -> str:
        return env_id(self.name)

    def sealed(self) -> Self:
        """Refuse any change from now on, as kernels trust that its template, sizes and states agree."""
        self.template = np.frombuffer(self.template.tobytes(), self.template.dtype)  # read-only
        self._made_with = copy.deepcopy(self.options)
        return self

    def __setattr__(self, name: str, value: Any) -> None:
        if "_made_with" in vars(self) and name in ("name", *vars(self), *self._made_with):
            raise refusal(self, name)
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        return {"options": vars(self).get("_made_with", self.options)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Build it anew from its options. Saved MaskablePPO models of every release hold a pickled game."""
        type(self).__init__(self, **state["options"])
        self.sealed()

    def __repr__(self) -> str:
        options = listing(f"{name}={value!r:.60}" for name, value in self.options.items())
        return f"{type(self).__name__}({options})"

    def revised(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """The options of a game like this one, but for these changes."""
        return self.options | dict(changes)

    def option_fields(self) -> dict[str, Any]:
        """The fields of an observation that only repeat an option, each with its value."""
        return {}

    def token_kinds(self) -> dict[str, TokenKind]:
        """Each kind of token that the `rows` of the layout's fields name."""
        return {}

    def _new_template(self, dtype: np.dtype[Any], reward: str) -> Array:
        template = np.zeros(1, dtype)
        template["players"] = self.players
        template["forfeiter"] = NOBODY
        template["pays_score"] = one_of("reward", reward, REWARDS) == "score"
        return template

    @abstractmethod
    def move_text(self, state: State, action: int) -> str:
        """An action in the move notation. It need not be legal, but it is below `num_actions`."""

    @abstractmethod
    def details(self, states: Array) -> list[dict[str, Any]]:
        """The game's own part of each `outcome`: at least `points` (by source, by seat) and `ended_by`."""

    def record_keys(self, history: Array) -> dict[str, Any]:
        """The keys of a record that give the setup and the chance, from the state after each move.

        With none, a record rests on its `options` and its `deal`, so nobody can write one by hand.
        """
        return {}

    @classmethod
    def record_options(cls, record: Mapping[str, Any]) -> dict[str, Any]:
        """The options that a record's own keys fix."""
        return {}

    def recorded_chance(self, record: Mapping[str, Any]) -> RecordedChance:
        """Check a record's chance, and prepare to follow it."""
        if record.get("deal") is None:
            raise ValueError(f'a record of {self.name} needs the key "deal"')
        return RecordedChance()

    def labels(self, state: State) -> dict[str, Any]:
        """The entries of a running game's `outcome` that hold text, with "" for what only the end tells."""
        return {"ended_by": ""}

    def turns(self, state: State) -> int | None:
        """How many have ended, in a game whose turns take several moves."""
        return self.outcome(state).get("turns")

    def legal_actions(self, state: State) -> list[int]:
        bits = np.unpackbits(state["legal"].view(np.uint8), bitorder="little")
        actions: list[int] = np.flatnonzero(bits).tolist()
        return actions

    def legal_moves(self, state: State) -> dict[str, int]:
        return {self.move_text(state, action): action for action in self.legal_actions(state)}

    def parse_move(self, state: State, move: str) -> int:
        """The action for a legal move's text. Letter case and spacing are free."""
        if not isinstance(move, str):
            raise IllegalMoveError(f"a move must be text, not {move!r:.60}")
        legal = {text.replace(" ", ""): action for text, action in self.legal_moves(state).items()}
        action = legal.get("".join(move.lower().split()))
        if action is None:
            raise self._refusal(state, f"the move {move!r:.60} is not legal", "{text!r}")
        return action

    def illegal_action(self, state: State, action: int, where: str = "") -> IllegalMoveError:
        if 0 <= action < self.num_actions:
            cause = f"action {action} ({self.move_text(state, action)!r}) is not legal"
        else:
            cause = f"action {action} is outside 0 to {self.num_actions - 1}"
        return self._refusal(state, cause + where, "{action} ({text!r})")

    def _refusal(self, state: State, cause: str, form: str) -> IllegalMoveError:
        """`form` writes each legal move as the caller would: as text, or as a number."""
        if state["status"] != RUNNING:
            return IllegalMoveError(f"{cause}: the game is over")
        legal = [form.format(action=action, text=text) for text, action in self.legal_moves(state).items()]
        if len(legal) > _MOVES_IN_ERRORS:
            legal[_MOVES_IN_ERRORS:] = [f"and {len(legal) - _MOVES_IN_ERRORS} more"]
        return IllegalMoveError(f"{cause}; seat {state['seat']} may play {listing(legal)}")

    def outcome(self, state: State) -> dict[str, Any]:
        """Scores, winners, points by source and what ended the game (None while it runs)."""
        return self.outcomes(np.asarray(state).reshape(1))[0]

    def outcomes(self, states: Array) -> list[dict[str, Any]]:
        """The `outcome` of each state. Fields are read a column at a time, as training asks for many."""
        outcomes = []
        for details, scores, winners, status, forfeiter in zip(
            self.details(states),
            states["scores"].tolist(),
            states["winners"].tolist(),
            states["status"].tolist(),
            states["forfeiter"].tolist(),
            strict=True,
        ):
            outcome = {"scores": scores[: self.players], "winners": [*_SEATS_IN[winners]], **details}
            if status == RUNNING:
                outcome["ended_by"] = None
            elif status == TRUNCATED:
                outcome["ended_by"] = "max_rounds"
            elif forfeiter != NOBODY:
                points = outcome["points"]
                points[forfeiter] = dict.fromkeys(points[forfeiter], 0) | {"forfeit": scores[forfeiter]}
                outcome |= {"ended_by": "forfeit", "forfeiter": forfeiter}
            outcomes.append(outcome)
        return outcomes
