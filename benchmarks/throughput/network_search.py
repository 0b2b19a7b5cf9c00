"""Gumbel search with a small untrained network, from the opening: `agents.tree_search` and mctx."""

import itertools
import math
from typing import Any

from ... import agents, envs
from .ours import SIMULATIONS, Table
from .timing import Workload, timed

GAMES, BUDGET = 1024, 128  # the budget is simulations a move
HIDDEN = (64, 64)
_DETAILS = {"batch": GAMES, "simulations": BUDGET}


def ours(table: Table) -> Workload:
    """The network is plain torch, as a user would write it."""
    import torch

    game = table.game()
    view, widths = envs.batch(game, GAMES).view(), (game.layout.size, *HIDDEN)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        body = [(torch.nn.Linear(*pair), torch.nn.ReLU(inplace=True)) for pair in itertools.pairwise(widths)]
        head = torch.nn.Linear(widths[-1], game.num_actions + game.players)
    network = torch.nn.Sequential(*itertools.chain(*body), head)

    @torch.inference_mode()
    def evaluate(leaves: envs.View) -> tuple[Any, Any]:
        outputs = network(torch.from_numpy(leaves.observations).float())
        return outputs[:, : game.num_actions], outputs[:, game.num_actions :].tanh()

    def search() -> int:
        return int(agents.tree_search(view, evaluate, BUDGET).visits.sum())

    return Workload(f"{table.title}, torch", SIMULATIONS, timed(search), _DETAILS)


def mctx_connect_four() -> Workload:
    """The game, the network and the whole search are one compiled call."""
    import jax
    import jax.numpy as jnp
    import mctx
    import pgx

    jax.config.update("jax_platforms", "cpu")
    env, key = pgx.make("connect_four"), jax.random.PRNGKey(0)
    widths = math.prod(env.observation_shape), *HIDDEN, env.num_actions + 1
    *body, head = (
        jax.nn.initializers.lecun_normal()(jax.random.fold_in(key, layer), shape)
        for layer, shape in enumerate(itertools.pairwise(widths))
    )

    def predict(states: Any) -> dict[str, Any]:
        hidden = states.observation.reshape(GAMES, -1).astype(jnp.float32)
        for weights in body:
            hidden = jax.nn.relu(hidden @ weights)
        outputs = hidden @ head
        return {
            "prior_logits": jnp.where(states.legal_action_mask, outputs[:, :-1], -1e9),
            "value": jnp.tanh(outputs[:, -1]) * ~states.terminated,
        }

    def step(_params: None, _key: Any, actions: Any, states: Any) -> Any:
        after = jax.vmap(env.step)(states, actions)
        reward = jnp.take_along_axis(after.rewards, states.current_player[:, None], axis=1)[:, 0]
        discount = after.terminated - 1.0  # -1, as the next value is the rival's
        return mctx.RecurrentFnOutput(reward=reward, discount=discount, **predict(after)), after

    def choose(states: Any, key: Any) -> Any:
        root = mctx.RootFnOutput(embedding=states, **predict(states))
        illegal = ~states.legal_action_mask
        return mctx.gumbel_muzero_policy(None, key, root, step, BUDGET, illegal).action

    compiled, openings = jax.jit(choose), jax.vmap(env.init)(jax.random.split(key, GAMES))
    lap = timed(lambda: len(compiled(openings, key).block_until_ready()) * BUDGET)
    return Workload("mctx connect four", SIMULATIONS, lap, _DETAILS)
