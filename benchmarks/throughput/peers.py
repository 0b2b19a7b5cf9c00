"""The peers' side of each comparison: connect four, in the fastest way that we found for each library."""

import math
import os
import statistics
from importlib.util import find_spec
from typing import Any

from .ours import MOVES, SEARCH_BUDGET, SIMULATIONS, STEPS, aec_loop
from .timing import Workload, timed

PGX_BATCH_SIZES = (1024, 4096, 16_384, 65_536)
_MODULES = {
    "Pgx": "pgx",
    "JAX for CUDA": "jax_plugins",
    "mctx": "mctx",
    "OpenSpiel": "pyspiel",
    "PettingZoo classic": "pygame",
    "MaskablePPO": "sb3_contrib",
    "torch": "torch",
}
_PGX_STEPS = 21  # about one game
_ROLLOUTS = 1000
_SAMPLE_GAMES = 5000
_SEARCH_MEGABYTES = 1000


def installed(peer: str) -> bool:
    return find_spec(_MODULES[peer]) is not None


def place_jax(device: str) -> None:
    """Have JAX work on the CPU, or on the card that torch calls `cuda:N`. Call this before any other use."""
    import jax

    platform, _, index = device.partition(":")
    jax.config.update("jax_platforms", platform)
    if index:
        # By default JAX takes most of the card's memory for itself.
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        jax.config.update("jax_default_device", jax.devices()[int(index)])


def pgx_batched(games: int, device: str = "cpu") -> Workload:
    """The choice, the step and the restart are one compiled call, which reuses its buffers."""
    import jax
    import jax.numpy as jnp
    import pgx
    from pgx.experimental import auto_reset

    place_jax(device)
    env = pgx.make("connect_four")
    step = jax.vmap(auto_reset(env.step, env.init), in_axes=(0, 0, None))  # the game needs no chance

    def random_step(states: Any, key: Any) -> Any:
        key, choice = jax.random.split(key)
        # One random number a game is quicker than Pgx's own `act_randomly`.
        legal_so_far = jnp.cumsum(states.legal_action_mask, axis=1, dtype=jnp.int8)
        rank = jax.random.uniform(choice, (games, 1)) * legal_so_far[:, -1:]
        return step(states, (legal_so_far <= rank).sum(axis=1), key), key

    compiled = jax.jit(random_step, donate_argnums=0)
    key = jax.random.PRNGKey(0)
    carried = jax.jit(jax.vmap(env.init))(jax.random.split(key, games)), key

    def play() -> int:
        nonlocal carried
        for _ in range(_PGX_STEPS):
            carried = compiled(*carried)
        jax.block_until_ready(carried)
        return games * _PGX_STEPS

    details = {"batch": games, "observation": math.prod(env.observation_shape), "actions": env.num_actions}
    return Workload("Pgx connect four", STEPS, timed(play), details)


def _open_spiel_search(rollouts: int, simulations: int) -> Any:
    """A call that runs OpenSpiel's C++ search from the opening."""
    import pyspiel

    game, evaluator = pyspiel.load_game("connect_four"), pyspiel.RandomRolloutEvaluator(rollouts, 0)
    bot = pyspiel.MCTSBot(
        game, evaluator, 2.0, simulations, _SEARCH_MEGABYTES, solve=False, seed=0, verbose=False
    )
    return lambda: bot.mcts_search(game.new_initial_state())


def _random_game_length() -> float:
    import pyspiel

    game = pyspiel.load_game("connect_four")
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]
    states = [game.new_initial_state() for _ in range(_SAMPLE_GAMES)]
    for state in states:
        pyspiel.evaluate_bots(state, bots, 0)
    return statistics.fmean(len(state.history()) for state in states)


def open_spiel_rollouts() -> Workload:
    """One simulation with many rollouts stays in C++. It hides their lengths, so a sample gives the mean."""
    search, length = _open_spiel_search(_ROLLOUTS, 1), _random_game_length()
    lap = timed(lambda: search().explore_count * _ROLLOUTS * length)
    return Workload("OpenSpiel connect four, C++", MOVES, lap, {"threads": 1})


def open_spiel_search() -> Workload:
    search = _open_spiel_search(1, SEARCH_BUDGET)
    lap = timed(lambda: search().explore_count)
    return Workload("OpenSpiel connect four, C++ MCTS", SIMULATIONS, lap, {"threads": 1})


def pettingzoo_connect_four() -> Any:
    import pettingzoo

    return pettingzoo.make("aec", "classic/connect_four-v3")


def pettingzoo_aec() -> Workload:
    return aec_loop("PettingZoo connect four", pettingzoo_connect_four())
