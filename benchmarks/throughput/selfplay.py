"""Self-play PPO from end to end: our trainer, and the same algorithm wholly in JAX on Pgx's connect four."""

import functools
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...envs.engine.threads import available_cores
from ...training.settings import changed
from ...training.trainer import Setup, trainer_class, usual_settings
from .ours import DANDELIONS, MOVES, Table, sizes
from .peers import place_jax
from .timing import Workload, timed

_GAMES, _ROLLOUT, _MINIBATCHES, _WIDTH = 2048, 16, 8, 64
_LAMBDA, _CLIP, _VALUE_WEIGHT, _ENTROPY = 0.9, 0.2, 0.5, 0.01
_LEARNING_RATE, _MEAN_DECAY, _SQUARE_DECAY, _EPSILON = 3e-4, 0.9, 0.999, 1e-5
_IMPOSSIBLE = -1e9


def ours(table: Table, name: str, changes: Mapping[str, Any], device: str = "cpu") -> Workload:
    """A lap is one rollout and its update."""
    game, kind, threads = table.game(), trainer_class("selfplay"), available_cores()
    trainer = kind(
        Setup(game, 0, device, threads), changed(usual_settings("selfplay", game, device), changes)
    )
    details = {"batch": trainer.settings.envs, "threads": threads, **sizes(game)}
    return Workload(name, MOVES, timed(lambda: trainer.advance(0).steps), details)


def like_for_like(games: int = _GAMES, device: str = "cpu") -> Workload:
    network = {"policy": "mlp", "width": _WIDTH, "snapshots": 0, "baseline_share": 0}
    pace = {"envs": games, "rollout": _ROLLOUT, "batch": games * _ROLLOUT // _MINIBATCHES, "epochs": 1}
    return ours(DANDELIONS, f"{DANDELIONS.title}, with the peer's settings", network | pace, device)


class _Moves(NamedTuple):
    observations: Any
    masks: Any
    actions: Any
    log_probs: Any
    values: Any


class _JaxPpo:
    """In the manner of PureJaxRL: a rollout and its update, with Adam, are one compiled call."""

    def __init__(self, games: int, device: str) -> None:
        import jax
        import pgx
        from pgx.experimental import auto_reset

        place_jax(device)
        self._games = games
        self.jax, self.jnp, self.env = jax, jax.numpy, pgx.make("connect_four")
        self._step = jax.vmap(auto_reset(self.env.step, self.env.init))

    def start(self) -> Any:
        """The weights with Adam's two means, the games, and the key."""
        jax, jnp = self.jax, self.jnp
        widths = [math.prod(self.env.observation_shape), _WIDTH, _WIDTH, self.env.num_actions + 1]
        key, deals, *keys = jax.random.split(jax.random.PRNGKey(0), len(widths) + 1)
        weights = [
            (jax.random.normal(own, (inputs, outputs)) / math.sqrt(inputs), jnp.zeros(outputs))
            for own, inputs, outputs in zip(keys, widths, widths[1:], strict=False)
        ]
        zeros = jax.tree.map(jnp.zeros_like, weights)
        return (weights, zeros, zeros), jax.vmap(self.env.init)(jax.random.split(deals, self._games)), key

    def _judge(self, weights: Any, observations: Any, masks: Any) -> tuple[Any, Any]:
        hidden = observations.reshape(len(masks), -1).astype(self.jnp.float32)
        for matrix, bias in weights[:-1]:
            hidden = self.jax.nn.relu(hidden @ matrix + bias)
        outputs = hidden @ weights[-1][0] + weights[-1][1]
        return self.jax.nn.log_softmax(self.jnp.where(masks, outputs[:, :-1], _IMPOSSIBLE)), outputs[:, -1]

    def _pick(self, table: Any, columns: Any) -> Any:
        return self.jnp.take_along_axis(table, columns[:, None], 1)[:, 0]

    def _move(self, weights: Any, states: Any, key: Any) -> Any:
        choice, deals = self.jax.random.split(key)
        observations, masks = states.observation.reshape(self._games, -1), states.legal_action_mask
        log_probs, values = self._judge(weights, observations, masks)
        actions = self.jax.random.categorical(choice, log_probs)
        after = self._step(states, actions, self.jax.random.split(deals, self._games))
        moves = _Moves(observations, masks, actions, self._pick(log_probs, actions), values)
        return after, (moves, self._pick(after.rewards, states.current_player), after.terminated)

    @staticmethod
    def _look_back(later: Any, now: Any) -> Any:
        (later_advantages, later_values), (values, rewards, done) = later, now
        # The next mover is the rival, whose gain is this mover's loss.
        advantages = rewards - (1 - done) * (later_values + _LAMBDA * later_advantages) - values
        return (advantages, values), advantages

    def _loss(self, weights: Any, moves: _Moves, advantages: Any) -> Any:
        jnp = self.jnp
        log_probs, values = self._judge(weights, moves.observations, moves.masks)
        ratios = jnp.exp(self._pick(log_probs, moves.actions) - moves.log_probs)
        scaled = (advantages - advantages.mean()) / (advantages.std() + _EPSILON)
        gains = jnp.minimum(ratios * scaled, jnp.clip(ratios, 1 - _CLIP, 1 + _CLIP) * scaled)
        errors, entropies = (
            (values - moves.values - advantages) ** 2,
            -(jnp.exp(log_probs) * log_probs).sum(1),
        )
        return (_VALUE_WEIGHT * errors - gains - _ENTROPY * entropies).mean()

    def _learn(self, rollout: Any, learner: Any, rows: Any) -> Any:
        (weights, means, squares), each = learner, self.jax.tree.map
        slopes = self.jax.grad(self._loss)(weights, *each(lambda array: array[rows], rollout))
        means = each(lambda mean, slope: _MEAN_DECAY * mean + (1 - _MEAN_DECAY) * slope, means, slopes)
        squares = each(
            lambda old, slope: _SQUARE_DECAY * old + (1 - _SQUARE_DECAY) * slope**2, squares, slopes
        )
        steps = each(lambda mean, square: mean / (self.jnp.sqrt(square) + _EPSILON), means, squares)
        return (
            each(lambda weight, step: weight - _LEARNING_RATE * step, weights, steps),
            means,
            squares,
        ), None

    def update(self, learner: Any, states: Any, key: Any) -> Any:
        jax, scan = self.jax, self.jax.lax.scan
        key, play, order = jax.random.split(key, 3)
        move = functools.partial(self._move, learner[0])
        states, (moves, rewards, done) = scan(move, states, jax.random.split(play, _ROLLOUT))
        last = (
            self.jnp.zeros(self._games),
            self._judge(learner[0], states.observation, states.legal_action_mask)[1],
        )
        _, advantages = scan(self._look_back, last, (moves.values, rewards, done), reverse=True)
        rollout = jax.tree.map(lambda array: array.reshape(-1, *array.shape[2:]), (moves, advantages))
        batches = jax.random.permutation(order, self._games * _ROLLOUT).reshape(_MINIBATCHES, -1)
        return scan(functools.partial(self._learn, rollout), learner, batches)[0], states, key


def jax_ppo(games: int = _GAMES, device: str = "cpu") -> Workload:
    ppo = _JaxPpo(games, device)
    update, carried = ppo.jax.jit(ppo.update), ppo.start()

    def learn() -> int:
        nonlocal carried
        carried = ppo.jax.block_until_ready(update(*carried))
        return games * _ROLLOUT

    observation = math.prod(ppo.env.observation_shape)
    details = {"batch": games, "observation": observation, "actions": ppo.env.num_actions}
    return Workload("PPO in JAX, on Pgx connect four", MOVES, timed(learn), details)
