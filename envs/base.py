"""What Python knows about a game: its options, sizes, notation and records."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from .checks import listing, one_of
from .core import NOBODY, RUNNING, TRUNCATED, Array, State
from .layout import Layout

REWARDS = ("win", "score")
_MOVES_IN_ERRORS = 40


class IllegalMoveError(ValueError):
    """A move that the rules do not allow now. No game was changed."""


class Script:
    """Makes a game follow the chance that a record kept. Each method takes an array of one state."""

    def begin(self, states: Array) -> None:
        """Replace the opening position of a game that was just dealt."""

    def after_move(self, states: Array) -> None:
        """Replace what the last move drew."""


class Game(ABC):
    """A game with its options settled. It holds no position, so any number of games can share one."""

    name: ClassVar[str]
    version: ClassVar[int] = 0
    grain: ClassVar[int]  # the fewest rows whose step repays waking a thread

    players: int
    options: dict[str, Any]  # plain values, from which `envs.game` builds this game again
    layout: Layout
    num_actions: int
    forfeit_score: int  # below any score that play can reach
    template: Array  # one state that holds the options; each deal starts as a copy

    @property
    def env_id(self) -> str:
        return f"meadowgym/{self.name}-v{self.version}"

    def __repr__(self) -> str:
        options = listing(f"{name}={value!r:.60}" for name, value in self.options.items())
        return f"{type(self).__name__}({options})"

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
    def details(self, state: State) -> dict[str, Any]:
        """The game's own part of `outcome`: at least `points` (by source, for each seat) and `ended_by`."""

    @abstractmethod
    def record_keys(self, history: Sequence[State]) -> dict[str, Any]:
        """The keys of a record that give the setup and the chance, from the state after each move."""

    @classmethod
    @abstractmethod
    def record_options(cls, record: Mapping[str, Any]) -> dict[str, Any]:
        """The options that a record's own keys fix."""

    @abstractmethod
    def script(self, record: Mapping[str, Any]) -> Script:
        """Check a record's chance, and prepare to follow it."""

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
            raise self._refusal(state, f"the move {move!r:.60} is not legal")
        return action

    def illegal_action(self, state: State, action: int, where: str = "") -> IllegalMoveError:
        if 0 <= action < self.num_actions:
            cause = f"action {action} ({self.move_text(state, action)!r}) is not legal"
        else:
            cause = f"action {action} is outside 0 to {self.num_actions - 1}"
        return self._refusal(state, cause + where)

    def _refusal(self, state: State, cause: str) -> IllegalMoveError:
        if state["status"] != RUNNING:
            return IllegalMoveError(f"{cause}: the game is over")
        legal = [f"{action} ({text!r})" for text, action in self.legal_moves(state).items()]
        if len(legal) > _MOVES_IN_ERRORS:
            legal[_MOVES_IN_ERRORS:] = [f"and {len(legal) - _MOVES_IN_ERRORS} more"]
        return IllegalMoveError(f"{cause}; seat {state['seat']} may play {listing(legal)}")

    def outcome(self, state: State) -> dict[str, Any]:
        """Scores, winners, points by source and what ended the game (None while it runs)."""
        outcome = {
            "scores": state["scores"][: self.players].tolist(),
            "winners": [seat for seat in range(self.players) if state["winners"] >> seat & 1],
            **self.details(state),
        }
        if state["status"] == RUNNING:
            outcome["ended_by"] = None
        elif state["status"] == TRUNCATED:
            outcome["ended_by"] = "max_rounds"
        elif state["forfeiter"] != NOBODY:
            outcome |= {"ended_by": "forfeit", "forfeiter": int(state["forfeiter"])}
        return outcome
