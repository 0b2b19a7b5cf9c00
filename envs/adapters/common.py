"""What all the envs share: deals, the forms of observations and infos, and rendering."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ..engine import kernels
from ..engine.core import NOBODY, Array
from ..engine.deals import SPLITS, Deal, deal_numbers, deal_numbers_of, first_episodes
from ..engine.game import Game
from ..engine.layout import Layout
from ..engine.states import States
from ..engine.view import View
from ..positions.format import starts_from
from ..records.recorder import Recorder
from ..util.attributes import fixed
from ..util.checks import MAX_SEED, one_of
from .display import Display, checked_mode

Info = dict[str, Any]
NO_GAME = "no game is waiting for a move: call reset() first"
OBSERVATION_FORMS = ("raw", "int8", "float32")


def in_form(observations: Array, layout: Layout, form: str) -> Array:
    """The engine's int8 observations as they are, as float32 ("raw"), or scaled ("float32")."""
    if form == "int8":
        return observations
    return observations.astype(np.float32) if form == "raw" else observations * layout.scale


def observation_box(layout: Layout, form: str) -> Box:
    low, high = in_form(layout.low, layout, form), in_form(layout.high, layout, form)
    return Box(low, high, dtype=low.dtype.type)


def fresh_seed(generator: np.random.Generator | None = None) -> int:
    """A seed for an env that was given none."""
    return int(np.random.default_rng(generator).integers(MAX_SEED))


def by_row(options: Iterable[Mapping[str, Any] | None], key: str) -> dict[int, Any]:
    """One key of each row's reset options, for the rows that have it."""
    return {
        row: value for row, given in enumerate(options) if given and (value := given.get(key)) is not None
    }


def final_info(outcome: dict[str, Any], seat: int) -> Info:
    """A finished game's outcome, as one seat is told it.

    Libraries stack infos into arrays, so nothing in one is None and no list varies in length.
    """
    info = outcome.copy()
    info["points"] = outcome["points"][seat]
    info["seat"] = seat
    info["score"] = outcome["scores"][seat]
    info["is_success"] = seat in info.pop("winners")
    info["forfeit"] = info.pop("forfeiter", NOBODY) == seat
    if "award" in info:
        info["award"] = info["award"] or ""
    return info


def numeric_info(info: Info) -> Info:
    """A `final_info` without its text, and flat."""
    points = {f"points_{source}": number for source, number in ({"forfeit": 0} | info["points"]).items()}
    numbers = {key: value for key, value in info.items() if isinstance(value, int | float)}
    return numbers | points | {"scores": np.array(info["scores"])}


class Adapter:
    """A mixin for every env."""

    game: Game = fixed()
    render_mode: str | None

    def _set_up(self, game: Game, split: str, observation: str, infos: str, render_mode: str | None) -> None:
        self.game, self._split = game, one_of("split", split, SPLITS)
        self._display, self.render_mode = Display(), checked_mode(render_mode)
        self._form = one_of("observation", observation, OBSERVATION_FORMS)
        self._blank: Info | None = None  # with numeric infos, that of a running game
        if one_of("infos", infos, ("full", "numeric")) == "numeric":
            sample = numeric_info(final_info(States(game, [Deal(split, 0)]).outcome(), 0))
            self._blank = {
                key: value * 0 if np.ndim(value) else type(value)() for key, value in sample.items()
            }

    def _live(self) -> States:
        raise NotImplementedError

    def _deal(
        self,
        states: States,
        rows: Array,
        seed: int | None,
        named: Mapping[int, Deal],
        positions: Mapping[int, Any],
        recorder: Recorder | None,
    ) -> States | None:
        """Start a seed's first episodes in some rows, or else their next. `named` gives rows other deals.

        A row in `positions` begins there, and its deal fixes what is unseen. Return those positions, parsed.
        """
        own = {row: deal_numbers(deal) for row, deal in named.items()}  # checked before any game changes
        starts = starts_from(positions.values(), self.game) if positions else None
        if seed is None:
            kernels.restart_rows(states._records, rows, self.game.template)
        else:
            states._start(rows, first_episodes(self._split, seed, len(states))[rows])
        if own:
            states._start(np.array(list(own)), np.array(list(own.values())))
        if starts is not None:
            placed = np.array(list(positions))
            states._start_at(placed, starts, deal_numbers_of(states._records[placed]))
            if recorder:
                recorder.begin_at(placed, starts)
        return starts

    def _observation_box(self) -> Box:
        return observation_box(self.game.layout, self._form)

    def _shown(self, observations: Array) -> Array:
        return in_form(observations, self.game.layout, self._form)

    def _running_info(self, seat: int) -> Info:
        blank = self._blank
        return blank | {"seat": seat, "scores": blank["scores"].copy()} if blank else {"seat": seat}

    def states(self, rows: Any = None) -> States:
        """Copy the true states, including the hidden order. Give an agent a `view` instead.

        Args:
            rows: The rows to copy. None means all. A single env has only row 0.

        Returns:
            An `envs.States`. Stepping it does not change the env.

        Raises:
            ResetNeeded: The env has not been reset.
        """
        return self._live()[rows]

    def view(self, rows: Any = None) -> View:
        """Copy the games without their hidden order, for an agent's `act`.

        Args:
            rows: The rows to copy. None means all. A single env has only row 0.

        Returns:
            An `envs.View`.

        Raises:
            ResetNeeded: The env has not been reset.
        """
        return View(self._live(), rows)

    def _frame(self, row: int = 0) -> Any:
        return self._display.render(self.render_mode, self._live(), row)

    def _show(self) -> None:
        if self.render_mode == "human":
            self._frame()
