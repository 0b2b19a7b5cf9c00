"""Many positions of one game, with the tools that search needs."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, Self

import numpy as np

from ..util.attributes import fixed
from ..util.checks import MAX_GAMES, games_that_fit, integer_array, seed_number, whole_number
from . import kernels
from .core import RUNNING, TERMINATED, TRUNCATED, Array, State
from .deals import Deal, deal_numbers, deal_of, first_episodes
from .game import Game
from .threads import LIGHT_GRAIN, run_rows, thread_count

_PLAYOUT_GRAIN = 64  # a playout takes many steps, so few of them repay a thread
_SAMPLE = 64  # games that tell how long one is


def check_room_to_step(game: Game, games: int) -> None:
    """Refuse a batch that could exhaust the machine, before any of it is dealt."""
    # The live states, the last positions with their copy, and a view; what a caller holds and its successor.
    states, sights, results = 4 * game.template.itemsize, 2 * (game.layout.size + game.num_actions), 160
    games_that_fit(games, states + sights + results)


def row_numbers(rows: Any, count: int) -> Array:
    """Row numbers from a number, a slice, a boolean mask or a list; None means all."""
    everything = np.arange(count)
    try:
        chosen: Array = everything if rows is None else everything[rows]
    except IndexError:
        raise IndexError(
            f"rows must be numbers below {count}, a slice or {count} booleans, not {rows!r:.60}"
        ) from None
    if chosen.ndim > 1:
        raise ValueError(f"rows must have one dimension, not shape {chosen.shape}")
    return np.ascontiguousarray(chosen)


class States:
    """Full states of one game, a row each, with the methods that a search needs.

    The constructor deals opening states. `len(states)` is the number of rows, and `states[rows]` is a copy of
    some of them. Reading an attribute gives a new array.

    Args:
        game: A game from `envs.game`. A name is not accepted.
        deals: A list of `envs.Deal`, one for each row.
        threads: The most threads to use, from 1 to 1,024. None means every core.

    Attributes:
        game: The game that every row plays.
        observations: int8 `(games, size)`. What the seat to move sees, unscaled.
        masks: bool `(games, actions)`. True for each legal action. A finished game has none.
        seats: int64 `(games,)`. The seat to move.
        scores: int16 `(games, players)`. Each seat's current score, in points.
        returns: float32 `(games, players)`. The sum of each seat's rewards so far.
        moves: int32 `(games,)`. The number of moves played since the opening, or since the position that the
            game started at.
        deals: A list with each row's `envs.Deal`. It has no meaning for a row that was sampled or redrawn.
        done: bool `(games,)`. True if the game is terminated or truncated.
        terminated: bool `(games,)`. True if the game has ended by its rules or by a forfeit.
        truncated: bool `(games,)`. True if a limit such as `max_rounds` has stopped the game.
        winners: bool `(games, players)`. True for each seat that won, alone or in a tie. A row is all False
            unless its game is terminated.

    Raises:
        TypeError: `game` is not a game from `envs.game`.
        ValueError: A deal is invalid, or the states would not fit in memory.
    """

    game: Game = fixed()
    # `envs` supplies these, as drawing and positions build on this class.
    _svg: ClassVar[Callable[["States"], str]]
    _write_position: ClassVar[Callable[[Game, State], dict[str, Any]]]
    _parse_positions: ClassVar[Callable[..., "States"]]

    def __init__(self, game: Game, deals: Iterable[Deal], threads: int | None = None) -> None:
        self._deal(game, np.array([deal_numbers(deal) for deal in deals], np.int64).reshape(-1, 4), threads)

    def _deal(self, game: Game, deals: Array, threads: int | None) -> None:
        if not isinstance(game, Game):
            raise TypeError(f"game must come from envs.game(name), not {game!r:.60}")
        self.game, self.threads = game, thread_count(threads)
        # Kernels trust these records, so only the package's own code may touch them.
        self._records = self._room(len(deals))
        self._start(np.arange(len(deals)), deals)

    def _start(self, rows: Array, deals: Array) -> None:
        game = self.game
        run_rows(
            kernels.deal_rows, len(rows), self.threads, game.grain, self._records, rows, game.template, deals
        )

    def _start_at(self, rows: Array, starts: "States", deals: Array) -> None:
        """Start each of `rows` at a freshly parsed position, with a deal's chance for what is unseen."""
        kernels.position_rows(self._records, rows, starts._records, deals)

    def _dealt(self, deals: Array, threads: int | None = 1) -> "States":
        """A copy of these parsed positions, each with a deal's chance."""
        states = self._like(self._room(len(self)))
        states.threads = thread_count(threads)
        states._start_at(np.arange(len(self)), self, deals)
        return states

    @classmethod
    def from_positions(
        cls,
        positions: Iterable[Mapping[str, Any]],
        seed: int = 0,
        split: str = "train",
        threads: int | None = None,
        game: Game | None = None,
    ) -> "States":
        """Make a state from each position. Each row draws its own hidden order, with the true probabilities.

        Args:
            positions: A list of positions, which are dicts. They must all have the same options.
            seed: A non-negative integer. The seed and the row fix each hidden order.
            split: `"train"`, `"validation"` or `"test"`.
            threads: The most threads to use, from 1 to 1,024. None means every core.
            game: A game from `envs.game`, which supplies the options that a position leaves out. With None,
                those options take their defaults.

        Returns:
            An `envs.States` with a row for each position.

        Raises:
            ValueError: A position is impossible, or its options disagree with the others or with `game`. The
                message says what is wrong and where.
        """
        starts = States._parse_positions(positions, game)
        return starts._dealt(first_episodes(split, seed, len(starts)), threads)

    @classmethod
    def lanes(
        cls, game: Game, count: int, seed: int, split: str = "train", threads: int | None = None
    ) -> Self:
        """The first episodes of lanes 0 to `count - 1`."""
        deals = first_episodes(split, seed, count)
        check_room_to_step(game, len(deals))
        states = cls.__new__(cls)
        states._deal(game, deals, threads)
        return states

    def _room(self, games: int) -> Array:
        game = self.game
        bytes_each = game.template.itemsize + game.layout.size + game.num_actions
        return np.empty(games_that_fit(games, bytes_each), game.template.dtype)

    def _like(self, records: Array) -> "States":
        states = States.__new__(States)
        states.__dict__ = self.__dict__ | {"_records": records}
        return states

    def _rows(self, rows: Any) -> Array:
        return row_numbers(rows, len(self))

    def _state(self, row: int) -> State:
        return self._records[whole_number("row", row, -len(self), len(self) - 1)]

    def __len__(self) -> int:
        return len(self._records)

    def __repr__(self) -> str:
        return f"<{len(self)} states of {self.game!r}>"

    def _repr_svg_(self) -> str | None:
        """A notebook shows a lone position as a picture."""
        return States._svg(self) if len(self) == 1 else None

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pickle may hand back a read-only or unaligned buffer, as Ray does.
        records = np.require(state["_records"], requirements=("C", "A", "W"))
        if records.dtype != state["game"].template.dtype:  # kernels would read past a record's end
            raise ValueError(
                "these states were pickled by another version of MeadowGym: store games as records instead"
            )
        self.__dict__ = state | {"_records": records}

    def __getitem__(self, rows: Any) -> "States":
        rows = self._rows(rows)
        copies = self._room(len(rows))
        kernels.copy_rows(self._records, rows, copies)
        return self._like(copies)

    def copy(self) -> "States":
        """Copy every row.

        Returns:
            An independent `envs.States` with the same hidden order.
        """
        return self[:]

    def repeat(self, times: int) -> "States":
        """Copy each row several times, as `numpy.repeat` does.

        Args:
            times: The number of copies of each row, at least 1.

        Returns:
            An `envs.States` with `games * times` rows. Copies share their future until you call `redraw`.

        Raises:
            ValueError: The copies would not fit in memory, or in 4,194,304 rows.
        """
        return self._repeat(times, "times")

    def _repeat(self, times: int, name: str) -> "States":
        """`name` is what the caller's own argument is called, for an error."""
        times = whole_number(name, times, 1, MAX_GAMES // max(len(self), 1))
        return self[np.repeat(np.arange(len(self)), times)]

    @property
    def seats(self) -> Array:
        """The seat to move."""
        return self._records["seat"].astype(np.int64)

    @property
    def scores(self) -> Array:
        """(games, players): the points as they stand."""
        return self._records["scores"][:, : self.game.players].copy()

    @property
    def moves(self) -> Array:
        """How many moves have been played since the opening, or since the position that a game began at."""
        return np.subtract(self._records["moves"], self._records["first_move"])  # type: ignore[no-any-return]

    @property
    def done(self) -> Array:
        return np.not_equal(self._records["status"], RUNNING)  # type: ignore[no-any-return]

    @property
    def terminated(self) -> Array:
        return np.equal(self._records["status"], TERMINATED)  # type: ignore[no-any-return]

    @property
    def truncated(self) -> Array:
        return np.equal(self._records["status"], TRUNCATED)  # type: ignore[no-any-return]

    @property
    def winners(self) -> Array:
        """(games, players), bool: all False until a game terminates."""
        return np.asarray(self._records["winners"][:, None] >> np.arange(self.game.players) & 1, bool)

    @property
    def returns(self) -> Array:
        """(games, players): the sum of each seat's rewards so far."""
        totals = np.empty((len(self), self.game.players), np.float32)
        kernels.total_reward_rows(self._records, totals)
        return totals

    @property
    def deals(self) -> list[Deal]:
        return [deal_of(state) for state in self._records]

    @property
    def masks(self) -> Array:
        """(games, actions), bool: the legal actions. A finished game has none."""
        masks = np.empty((len(self), self.game.num_actions), bool)
        kernels.mask_rows(self._records, masks)
        return masks

    @property
    def observations(self) -> Array:
        """(games, size), int8: what the seat to move sees."""
        return self._observe(self.seats)

    def observe(self, seats: Any) -> Array:
        """Get the observations of any seats, whether or not those seats are to move.

        Args:
            seats: The observing seat: one integer for all the games, or integers `(games,)`.

        Returns:
            int8 `(games, size)`.

        Raises:
            ValueError: A seat is out of range, or `seats` has the wrong shape.
        """
        seats = integer_array("seats", np.full(len(self), seats) if np.ndim(seats) == 0 else seats, len(self))
        for seat in (seats.min(initial=0), seats.max(initial=0)):
            whole_number("a seat", int(seat), 0, self.game.players - 1)
        return self._observe(seats)

    def _observe(self, seats: Array) -> Array:
        observations = np.empty((len(self), self.game.layout.size), np.int8)
        run_rows(
            kernels.observe_rows, len(self), self.threads, self.game.grain, self._records, seats, observations
        )
        return observations

    def legal_moves(self, row: int = 0) -> dict[str, int]:
        """List the legal moves of one game.

        Args:
            row: The game's row.

        Returns:
            A dict from each legal move's text to its action. It is empty if the game is over.
        """
        return self.game.legal_moves(self._state(row))

    def move_text(self, action: int, row: int = 0) -> str:
        """Convert an action to move text.

        Args:
            action: An integer from 0 to `actions - 1`. It need not be legal.
            row: The game's row. In Dreadful Meadows and Sour Solo, the text depends on the state.

        Returns:
            The move's text, such as `"4 cw"` or `"sprite 1,0"`.

        Raises:
            ValueError: `action` is out of range.
        """
        action = whole_number("action", action, 0, self.game.num_actions - 1)
        return self.game.move_text(self._state(row), action)

    def parse_move(self, move: str, row: int = 0) -> int:
        """Convert move text to an action.

        Args:
            move: The text of a legal move. Letter case and spaces are ignored.
            row: The game's row.

        Returns:
            The action, as an integer.

        Raises:
            IllegalMoveError: The text is not a legal move in that game.
        """
        return self.game.parse_move(self._state(row), move)

    def outcome(self, row: int = 0) -> dict[str, Any]:
        """Summarise one game, finished or not.

        Args:
            row: The game's row.

        Returns:
            A dict of plain JSON values. `scores` lists each seat's points, `winners` lists the winning seats,
            and `points` has a dict of points by source for each seat. `ended_by` says what ended the game,
            and is None until then. After a forfeit, `forfeiter` is the seat that forfeited. Dreadful Meadows
            adds `turns` and `confectioners`, and Sour Solo also adds `sour` and `award`.
        """
        return self.game.outcome(self._state(row))

    def position(self, row: int = 0) -> dict[str, Any]:
        """Export one game as a position: the game's options, and all that the players can see.

        Args:
            row: The game's row.

        Returns:
            A dict of plain JSON values, which `States.from_positions` accepts.
        """
        return States._write_position(self.game, self._state(row))

    def random_actions(self, seed: int = 0) -> Array:
        """Choose a uniformly random legal action in each game.

        Args:
            seed: An integer from 0 to `2**63 - 1`. A choice depends on the seed, the deal and the number of
                moves played, so copies of one state get the same action.

        Returns:
            int64 `(games,)`. A finished game gets 0.
        """
        return self._random_actions(seed, run_rows)

    def _random_actions(self, seed: int, run: Callable[..., object]) -> Array:
        actions = np.empty(len(self), np.int64)
        arguments = self._records, seed_number(seed), actions
        run(kernels.random_action_rows, len(self), self.threads, LIGHT_GRAIN, *arguments)
        return actions

    def _legal(self, actions: Any, rows: Array) -> Array:
        checked = integer_array("actions", actions, len(rows))
        wrong = kernels.first_illegal(self._records, rows, checked)
        if wrong != kernels.ALL_LEGAL:
            where = f" in game {rows[wrong]}" if len(self) > 1 else ""
            raise self.game.illegal_action(self._records[rows[wrong]], int(np.asarray(actions)[wrong]), where)
        return checked

    def step(self, actions: Any, rows: Any = None) -> None:
        """Play one action in each game, in place. A finished game ignores its action, and is not restarted.

        Args:
            actions: Integers `(games,)`, or one integer for each of `rows`.
            rows: The rows to step. None means all.

        Raises:
            IllegalMoveError: An action is illegal. No game has changed.
            TypeError: `actions` does not have an integer dtype.
            ValueError: `actions` has the wrong shape, or `rows` names a row twice.
            IndexError: A row is out of range.
        """
        chosen = self._rows(rows)
        if rows is not None and np.bincount(chosen).max(initial=0) > 1:
            raise ValueError("rows must not name a game twice")
        actions = self._legal(actions, chosen)
        run_rows(
            kernels.play_rows, len(chosen), self.threads, 2 * self.game.grain, self._records, chosen, actions
        )

    def forfeit(self, rows: Any = None) -> None:
        """End games at once, as a loss for the seat to move. That seat gets a score below any reachable one.

        Args:
            rows: The rows to end. None means all. Finished games do not change.

        Raises:
            IndexError: A row is out of range.
        """
        kernels.forfeit_rows(self._records, self._rows(rows), self.game.forfeit_score)

    def restart(self, rows: Any = None) -> None:
        """Replace games with the opening of their lane's next episode. A redrawn row starts a new lane.

        Args:
            rows: The rows to restart. None means all.

        Raises:
            IndexError: A row is out of range.
        """
        kernels.restart_rows(self._records, self._rows(rows), self.game.template)

    def redraw(self, seed: int) -> None:
        """Give each row a new random future, in place: the order of the Bag and the pile, and later rolls.

        The new future does not depend on the old hidden order. Afterwards, the rows belong to no deal.

        Args:
            seed: An integer from 0 to `2**63 - 1`.
        """
        kernels.redraw_rows(self._records, seed_number(seed), np.arange(len(self)))

    def playout(self, seed: int = 0) -> None:
        """Play every game to its end with uniformly random moves, in place.

        Args:
            seed: An integer from 0 to `2**63 - 1`. Each row gets its own random moves, even if the rows are
                copies of one state.
        """
        run_rows(
            kernels.playout_rows, len(self), self.threads, _PLAYOUT_GRAIN, self._records, seed_number(seed)
        )


def staggered(states: States) -> States:
    """Move each game on to its own stage. Games in step would show a learner one stage at a time."""
    sample = states[:_SAMPLE]
    sample.playout()
    length = int(np.median(sample.moves))
    stages = np.random.default_rng(0).permutation(len(states)) * length // len(states)
    for move in range(length):
        rows = np.flatnonzero(stages > move)
        states.step(states.random_actions()[rows], rows)
    states.restart(states.done)
    return states
