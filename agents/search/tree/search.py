"""`tree_search`: its arguments, and the loop between the trees and the user's network."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ....envs.compiler.interrupts import raise_if_stopped
from ....envs.engine.core import Array
from ....envs.engine.states import States
from ....envs.engine.threads import run_rows, thread_count
from ....envs.engine.view import View
from .endgame import new_scratch
from .nodes import Forest, new_forest, with_room
from .root import SearchResult, open_roots, read_roots
from .settings import new_settings, paying
from .simulation import plant_roots, simulate

Evaluate: TypeAlias = Callable[[View], tuple[Any, Any]]

_LARGEST_VALUE = 1e30  # sums of them must fit float32
_WORD_BYTES = 8
_GRAIN = 64  # the fewest trees whose simulations repay waking a thread


class Answer(NamedTuple):
    logits: Array
    values: Array


def _numbers(name: str, given: Any, shape: tuple[int, int], columns: str) -> Array:
    if hasattr(given, "detach"):  # a torch tensor may need a gradient, be on a GPU, or be bfloat16
        given = given.detach().cpu().float().numpy()
    try:
        array = np.asarray(given).astype(np.float32, order="C", casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise TypeError(f"evaluate's {name} must be an array of real numbers, not {given!r:.60}") from error
    if array.shape != shape:
        raise ValueError(f"evaluate's {name} must have shape {shape}, (games, {columns}), not {array.shape}")
    return array if array.flags.carray else array.copy()


def _refuse(name: str, array: Array, valid: Array, rule: str) -> ValueError:
    row, column = np.argwhere(~valid)[0]
    found = "NaN" if np.isnan(array[row, column]) else array[row, column]
    return ValueError(f"evaluate gave {found} in {name}[{row}, {column}]; {name} must be {rule}")


def _ask(evaluate: Evaluate, leaves: States) -> Answer:
    view = View.__new__(View)  # the leaves are concealed already, and nobody else holds them
    view.game, view.clairvoyant, view._states = leaves.game, False, leaves
    try:
        answer = evaluate(view)
    except Exception as error:
        error.add_note("raised by the `evaluate` that tree_search was given")
        raise
    if not isinstance(answer, tuple | list) or len(answer) != len(Answer._fields):
        raise TypeError(f"evaluate must return a pair, (logits, values), not {answer!r:.60}")
    logits = _numbers("logits", answer[0], (len(leaves), leaves.game.num_actions), "actions")
    values = _numbers("values", answer[1], (len(leaves), leaves.game.players), "players")
    if not logits.max() < np.inf:
        raise _refuse("logits", logits, logits < np.inf, "finite or -inf")
    if not abs(values).max() < _LARGEST_VALUE:
        raise _refuse("values", values, abs(values) < _LARGEST_VALUE, f"finite and below {_LARGEST_VALUE:g}")
    return Answer(logits, values)


def _grow(forest: Forest, roots: States, evaluate: Evaluate, threads: int) -> Forest:
    games, state, answer = len(roots), roots._records.dtype, _ask(evaluate, roots.copy())
    run_rows(open_roots, games, threads, 2 * _GRAIN, forest, *answer)
    scratch = functools.cache(lambda first_row: new_scratch(state))  # one for each thread

    def share(start: int, stop: int) -> tuple[int, int, int]:
        return simulate(start, stop, forest, roots._records, *answer, leaves, words, scratch(start))

    moves = forest.candidates.shape[1]
    while True:
        raise_if_stopped()
        forest = with_room(forest, moves + roots.game.num_actions)
        # New each time, since `evaluate` may keep its view.
        words = np.empty((games, state.itemsize // _WORD_BYTES), np.int64)
        leaves: Array = np.ndarray(games, state, words)
        parts = run_rows(share, games, threads, _GRAIN)
        waiting, left, moves = map(max, zip(*parts, strict=True))
        if waiting:
            answer = _ask(evaluate, roots._like(leaves))
        elif not left:
            return forest


def search(view: View, evaluate: Evaluate, settings: Array, threads: int) -> SearchResult:
    game, games = view.game, len(view)
    roots = View(view._states)._states  # even a clairvoyant view's future stays hidden
    legal = np.bitwise_count(roots._records["legal"].view(np.uint64)).sum(axis=1)
    forest = new_forest(settings, game, games, int(legal.max(initial=0)))
    shape = games, game.num_actions
    result = SearchResult(
        np.zeros(games, np.int64),
        np.zeros(shape, np.float32),
        np.zeros(shape, np.int64),
        np.zeros((games, game.players), np.float32),
        np.full(shape, np.nan, np.float32),
    )
    if legal.any():
        plant_roots(forest, roots._records, new_scratch(game.template.dtype))
        if not legal.all():  # a running game stands in for each finished one
            roots = roots[np.where(legal, np.arange(games), legal.argmax())]
        roots.threads = threads
        run_rows(read_roots, games, threads, 4 * _GRAIN, _grow(forest, roots, evaluate, threads), result)
    return result


def tree_search(
    view: View,
    evaluate: Evaluate,
    simulations: int = 128,
    seed: int = 0,
    method: str = "gumbel",
    *,
    noise: float | None = None,
    considered: int | None = None,
    value_scale: float | None = None,
    exploration: float | None = None,
    threads: int | None = None,
) -> SearchResult:
    """Run a Monte Carlo tree search in each game of a view, guided by your network.

    The leaves of all the trees go to `evaluate` in one batch. A game's result depends neither on `threads`
    nor on the other games. An option that is `None` takes its default for the method.

    Args:
        view: An `envs.View` of the games to search, such as `batch.view()`.
        evaluate: A function that takes a view of one running position per game, and returns
            `(logits, values)` as arrays or tensors. `logits` is the prior, of shape `(games, actions)`. Those
            of illegal actions are ignored. `values` has shape `(games, players)`, with the seat to move first
            and the others in turn order. A value is a seat's return still to come, in units of the game's
            reward.
        simulations: The simulations per game, from 1 to 10,000,000.
        seed: An integer of 0 or more, which seeds the noise and the outcomes of chance nodes.
        method: `"gumbel"` for Gumbel AlphaZero with sequential halving, or `"puct"` for AlphaZero's rule.
        noise: A float from 0 to 1. With `"gumbel"`, it scales the Gumbel noise at the root (default 1). With
            `"puct"`, it is the share of Dirichlet noise in the root's prior (default 0).
        considered: For `"gumbel"` only. How many moves are sampled at the root (default 16).
        value_scale: For `"gumbel"` only. The factor on the normalised Q-values, `c_scale` in the paper
            (default 0.1).
        exploration: For `"puct"` only. The exploration constant (default 1.25).
        threads: The most threads to use. `None` means every core.

    Returns:
        A search result, with the arrays `actions`, `policy`, `visits`, `values` and `action_values`.

    Raises:
        TypeError: `view` is not a view, or `evaluate` does not return a pair of numeric arrays.
        ValueError: An argument is out of range or belongs to the other method. Or `evaluate` returns a wrong
            shape, a NaN, a logit of `+inf` or an infinite value.
    """
    if not isinstance(view, View):
        raise TypeError(f"tree_search takes a View, such as batch.view(), not {type(view).__name__}")
    if not callable(evaluate):
        raise TypeError(f"evaluate must be a function of a view, not {evaluate!r:.60}")
    options = {
        "noise": noise,
        "considered": considered,
        "value_scale": value_scale,
        "exploration": exploration,
    }
    reward = "score" if view.game.template["pays_score"][0] else "win"
    settings = paying(new_settings(simulations, seed, method, **options), reward)
    return search(view, evaluate, settings, thread_count(threads))
