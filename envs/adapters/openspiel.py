"""The games in OpenSpiel, with a chance node for each question of a `LiveGame`."""

import contextlib
import copy
import functools
import hashlib
import itertools
import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
import pyspiel

from ...games import TITLES
from .. import registry
from ..engine.core import MAX_SEATS, Array
from ..engine.game import Game
from ..engine.states import States
from ..engine.view import View
from ..live.dealer import DEALER
from ..live.game import LiveGame
from ..util.formats import at

PREFIX = "meadowgym_"
# OpenSpiel's parameters have one type each, and no None. These stand for None, as no option takes them.
_NO_NUMBER, _NO_TEXT = -(2**31 - 1), ""
_ROWS = re.compile(r"[0-9]+(:[0-9]+)+(;[0-9]+(:[0-9]+)+)+")


def _parameters(name: str) -> dict[str, int | str]:
    options = registry.options_of(name)
    return {option.name: _NO_NUMBER if option.kind == "number" else _NO_TEXT for option in options}


def _as_parameter(value: Any, separators: str = ";:") -> Any:
    """OpenSpiel puts commas between parameters, so a list has semicolons, and a row in it has colons."""
    if not isinstance(value, list):
        return value
    return separators[0].join(str(_as_parameter(item, separators[1:])) for item in value)


def _as_option(kind: str, text: str) -> Any:
    if kind != "deck":
        return registry.READERS[kind](text.replace(";", ","))
    return [list(map(int, row.split(":"))) for row in text.split(";")] if _ROWS.fullmatch(text) else text


def _given_options(name: str, parameters: Mapping[str, int | str]) -> dict[str, Any]:
    options = {}
    for option in registry.options_of(name):
        if (value := parameters.get(option.name, _NO_TEXT)) not in (_NO_NUMBER, _NO_TEXT):
            with at(option.name):
                options[option.name] = _as_option(option.kind, str(value))
    return options


@functools.cache
def _player_counts(name: str) -> set[int]:
    counts = {registry.game(name).players}
    for players in range(1, MAX_SEATS + 1):
        with contextlib.suppress(ValueError):
            counts.add(registry.game(name, players=players).players)
    return counts


def _is_zero_sum(game: Game) -> bool:
    return game.players > 1 and not game.template["pays_score"][0]


def _game_type(game: Game) -> Any:
    kinds = pyspiel.GameType
    return kinds(
        short_name=PREFIX + game.name,
        long_name=f"MeadowGym's {TITLES[game.name]}",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.PERFECT_INFORMATION,  # only the order of the draws is hidden
        utility=kinds.Utility.ZERO_SUM if _is_zero_sum(game) else kinds.Utility.GENERAL_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=max(_player_counts(game.name)),
        min_num_players=min(_player_counts(game.name)),
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_parameters(game.name),
    )


def _game_info(game: Game) -> Any:
    best_score, pays_score = np.iinfo(game.template["scores"].dtype).max, game.template["pays_score"][0]
    return pyspiel.GameInfo(
        num_distinct_actions=game.num_actions,
        max_chance_outcomes=len(DEALER.of(game).OUTCOMES),
        num_players=game.players,
        min_utility=game.forfeit_score if pays_score else -1,
        max_utility=best_score if pays_score else 1,
        utility_sum=0 if _is_zero_sum(game) else None,
        max_game_length=DEALER.of(game).longest_game(game),  # OpenSpiel bounds the chance nodes by it too
    )


def _endings(live: LiveGame) -> Iterator[tuple[float, States]]:
    """For each answer to the open question: its probability, and a position after the whole move.

    Any further question gets the answer that lies at the same quantile of its own outcomes.
    """
    assert live.chance is not None
    passed = 0.0
    for answer, probability in live.chance.outcomes.items():
        quantile, passed, ending = passed + probability / 2, passed + probability, copy.copy(live)
        ending.reveal(answer)
        while chance := ending.chance:
            totals = zip(chance.outcomes, itertools.accumulate(chance.outcomes.values()), strict=True)
            ending.reveal(next(name for name, total in totals if total > quantile))
        yield probability, ending._settled()


def _fingerprint(position: States) -> str:
    """Tells positions apart by all that is public. The deal and the hidden order play no part."""
    public = View(position)._states._records
    public["tag"] = 0
    return hashlib.sha256(public.tobytes()).hexdigest()[:32]


class _Observer:
    """The scaled observation. Within a move it is the mean over `_endings`, and during set-up it is zeros."""

    def __init__(self, game: Game, recalls: bool) -> None:
        self._layout, self._recalls = game.layout, recalls
        self.tensor: Array = np.zeros(game.layout.size, np.float32)
        self.dict = {"observation": self.tensor}

    def set_from(self, state: "State", player: int) -> None:
        self.tensor[:] = 0
        if (position := state.live.position) is not None:
            for probability, ending in _endings(state.live) if state.live.chance else [(1.0, position)]:
                self.tensor += probability * (ending.observe(player)[0] * self._layout.scale)

    def string_from(self, state: "State", player: int) -> str:
        if self._recalls or state.live.chance:
            return str(state)
        return " ".join(map(str, state.live._settled().observe(player)[0].tolist()))


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    """The `pyspiel.Game` that `pyspiel.load_game` returns. It adds one method to OpenSpiel's interface."""

    def __init__(self, name: str, parameters: Mapping[str, int | str]) -> None:
        options = _given_options(name, parameters)
        game = registry.game(name, **options)
        # OpenSpiel saves a game as the text of its parameters, so these hold a deck's rows, not its file.
        settled = {option: _as_parameter(game.options[option]) for option in options}
        super().__init__(_game_type(game), _game_info(game), settled)
        self.game, self._opening = game, LiveGame(game)

    def __reduce__(self) -> tuple[Any, ...]:
        return SpielGame, (self.game.name, self.get_parameters())

    def new_initial_state(self) -> "State":
        return State(self, copy.copy(self._opening))

    def state_from(self, view: View) -> "State":
        """Convert a view to an OpenSpiel state, so that an OpenSpiel bot can play as an agent.

        Args:
            view: An `envs.View` of exactly one game, such as `view[row]`.

        Returns:
            A `pyspiel.State` at the view's position.

        Raises:
            ValueError: The view does not have exactly one game, or its game or options differ from this
                game's.
        """
        if len(view) != 1:
            raise ValueError(f"the view must hold one game, not {len(view)}")
        if (view.game.name, view.game.options) != (self.game.name, self.game.options):
            raise ValueError(f"the view is of {view.game!r}, and this game is {self.game!r}")
        position = view.sample(seed=0)
        return State(self, LiveGame._at(position), start=f"position {_fingerprint(position)}")

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> _Observer:
        if parameters:
            raise ValueError(f"the observer takes no parameters, not {parameters!r:.60}")
        return _Observer(self.game, recalls=kind is not None and kind.perfect_recall)


class State(pyspiel.State):  # type: ignore[misc]
    """OpenSpiel clones and serialises it by copying its attributes."""

    def __init__(self, game: SpielGame, live: LiveGame, start: str = "") -> None:
        super().__init__(game)
        self.live = live
        self._start = start  # names the first position, if that came from a view

    def _outcome(self, number: int) -> str:
        outcomes = DEALER.of(self.live.game).OUTCOMES
        if not 0 <= number < len(outcomes):
            raise ValueError(f"chance outcome {number} is outside 0 to {len(outcomes) - 1}")
        return outcomes[number]

    def current_player(self) -> int:
        if self.live.chance:
            return int(pyspiel.PlayerId.CHANCE)
        return int(pyspiel.PlayerId.TERMINAL if self.live.done else self.live._settled().seats[0])

    def is_terminal(self) -> bool:
        return self.live.done

    def chance_outcomes(self) -> list[tuple[int, float]]:
        number, chance = DEALER.of(self.live.game).OUTCOMES.index, self.live.chance
        return sorted((number(name), odds) for name, odds in chance.outcomes.items()) if chance else []

    def _legal_actions(self, player: int) -> list[int]:
        return self.live.game.legal_actions(self.live._settled()._state(0))

    def _apply_action(self, action: int) -> None:
        if self.live.chance:
            self.live.reveal(self._outcome(action))
        else:
            self.live.play(action)

    def _action_to_string(self, player: int, action: int) -> str:
        position = self.live.position
        if player == pyspiel.PlayerId.CHANCE:
            return self._outcome(action)
        return f"action {action}" if position is None else position.move_text(action)

    def returns(self) -> list[float]:
        """All is paid at the end, as OpenSpiel's searches expect."""
        paid = self.live._settled().returns[0] if self.live.done else np.zeros(self.live.game.players)
        # A share such as -1/3 is a float32 here, which is too coarse to add up to zero as doubles.
        return [float(Fraction(float(share)).limit_denominator(MAX_SEATS**2)) for share in paid]

    def __str__(self) -> str:
        return "; ".join(filter(None, [self._start, *self.live.history]))


def register() -> None:
    for name in filter(DEALER.is_in, TITLES):
        if PREFIX + name not in pyspiel.registered_names():
            pyspiel.register_game(_game_type(registry.game(name)), _factory(name))


def _factory(name: str) -> Any:
    """A class. OpenSpiel lets go of it after Python has ended, and freeing a function then would crash."""

    class Named(SpielGame):
        def __init__(self, parameters: Mapping[str, int | str]) -> None:
            super().__init__(name, parameters)

    return Named
