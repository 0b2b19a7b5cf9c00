"""Play through each interface, and note all that it returns.

Stored digests depend on the moves chosen here and on the order of the notes. To cover more, add a
keyword to a note or add an interface, and leave the rest as it is.
"""

import hashlib

import gymnasium
import numpy as np
import pettingzoo
from releases.comparing import Digests

from meadowgym import envs, training

ROWS = 3


def _with_form(case, arguments):
    """Up to 0.2.0 the default form was int8. A case with `defaults` holds today's default instead."""
    return arguments if case.get("defaults") else {"observation": "int8"} | arguments


def start_options(case):
    """The options of a first `reset`."""
    return {"position": case["position"]} if "position" in case else None


def choose(masks, step):
    """A legal action for each row, or 0 if it has none. It rests on no library's random numbers."""
    actions = np.zeros(len(masks), np.int64)
    for row, mask in enumerate(masks):
        if len(legal := np.flatnonzero(mask)):
            number = int.from_bytes(hashlib.sha256(f"{step},{row}".encode()).digest()[:8], "big")
            actions[row] = legal[number % len(legal)]
    return actions


def described(space):
    if isinstance(space, gymnasium.spaces.Dict):
        return {key: described(part) for key, part in space.items()}
    facts = {name: getattr(space, name) for name in ("low", "high", "n", "nvec") if hasattr(space, name)}
    return facts | {"type": type(space).__name__, "dtype": space.dtype.name, "shape": space.shape}


def _positions(states):
    names = "observations masks seats scores returns moves deals done terminated truncated winners"
    return {name: getattr(states, name) for name in names.split()}


class Interface:
    """Drives one object, which `make` gives."""

    def __init__(self, subject, case):
        self.subject, self.case, self.digests = subject, case, Digests()
        self.note = self.digests.note

    def start(self):
        """Begin the first games."""

    def play(self, steps):
        for step in steps:
            self.step(step)
        self.finish()
        return self.digests.result()

    def finish(self):
        """Note what does not change from step to step."""

    def actions(self, masks, step):
        """The chosen actions, or illegal ones on the case's `forfeit_step`."""
        return np.argmin(masks, axis=1) if step == self.case.get("forfeit_step") else choose(masks, step)


class Game(Interface):
    @staticmethod
    def make(case, **options):
        return envs.game(case["game"], **options)

    def step(self, step):
        states = envs.States(self.subject, [envs.Deal("test", self.case["seed"], step, step % 3)])
        self.note(opening=states.observations)

    def finish(self):
        game, layout = self.subject, self.subject.layout
        self.note(
            options=game.options,
            size=layout.size,
            low=layout.low,
            high=layout.high,
            scale=layout.scale,
            slices=[[name, part.start, part.stop] for name, part in layout.slices.items()],
            shapes=[part.shape for part in layout.split(layout.low).values()],
            categorical=[field.categorical for field in layout.fields],
        )


class States(Interface):
    @staticmethod
    def make(case, **options):
        deals = [envs.Deal("validation", case["seed"], lane, 1) for lane in range(ROWS)]
        return envs.States(envs.game(case["game"], **options), deals)

    def step(self, step):
        states = self.subject
        states.step(choose(states.masks, step))
        self.note(
            **_positions(states), first_seat=states.observe(0), legal=list(states.legal_moves().items())
        )
        for row in np.flatnonzero(states.done):
            self.note(outcome=states.outcome(int(row)))
            states.restart([row])


class View(Interface):
    @staticmethod
    def make(case, **options):
        states = States.make(case, **options)
        for step in range(9):
            states.step(choose(states.masks, step))
        return envs.View(states)

    def step(self, step):
        view = self.subject
        future = view.sample(step)
        future.playout(step)
        self.note(observations=view.observations, masks=view.masks, seats=view.seats, end=future.observations)


class Batch(Interface):
    @staticmethod
    def make(case, **arguments):
        games = [case["position"]] * ROWS if "position" in case else ROWS
        return envs.batch(case["game"], games, seed=case["seed"], **arguments)

    def start(self):
        batch = self.subject
        self.note(observations=batch.observations, masks=batch.masks, seats=batch.seats)

    def step(self, step):
        batch = self.subject
        result = batch.step(choose(batch.masks, step))
        self.note(observations=batch.observations, masks=batch.masks, seats=batch.seats, done=batch.done)
        self.note(
            **{name: getattr(result, name) for name in ("rewards", "scores", "terminated", "truncated")}
        )
        if len(result.ended):
            self.note(ended=result.ended, deals=result.deals, final=result.final_observations(0))
        if batch.done.any():
            batch.restart(batch.done)

    def finish(self):
        self.note(random_actions=self.subject.random_actions())


class Aec(Interface):
    @staticmethod
    def make(case, **arguments):
        return pettingzoo.make("aec", case["env"], **arguments)

    def start(self):
        self.subject.reset(seed=self.case["seed"], options=start_options(self.case))

    def step(self, step):
        env = self.subject
        if not env.agents:
            self.note(record=env.record())
            env.reset()
        seen, reward, terminated, truncated, info = env.last()
        self.note(seen=seen, reward=reward, terminated=terminated, truncated=truncated, info=info)
        self.note(agent=env.agent_selection, rewards=env.rewards, state=env.state())
        env.step(None if terminated or truncated else choose([seen["action_mask"]], step)[0])

    def finish(self):
        env = self.subject
        for agent in env.possible_agents:
            spaces = {"observation": env.observation_space(agent), "action": env.action_space(agent)}
            self.note(agent=agent, space={name: described(space) for name, space in spaces.items()})
        self.note(space={"state": described(env.state_space)}, record=env.record())


class Single(Interface):
    @staticmethod
    def make(case, **arguments):
        return gymnasium.make(case["env"], **_with_form(case, arguments))

    def start(self):
        self.reset(seed=self.case["seed"], options=start_options(self.case))

    def reset(self, **arguments):
        observation, info = self.subject.reset(**arguments)
        self.note(observation=observation, info=info)

    def advance(self, masks, action):
        observation, reward, terminated, truncated, info = self.subject.step(action)
        self.note(masks=masks, observation=observation, reward=reward, info=info)
        self.note(terminated=terminated, truncated=truncated)
        return terminated | truncated

    def step(self, step):
        mask = self.subject.action_masks()
        if self.advance(mask, self.actions([mask], step)[0]):
            self.note(record=self.subject.record())
            self.reset()

    def finish(self):
        env = self.subject
        self.note(
            space={"observation": described(env.observation_space), "action": described(env.action_space)}
        )


class Vector(Single):
    @staticmethod
    def make(case, **arguments):
        return gymnasium.make_vec(case["env"], ROWS, **_with_form(case, arguments))

    def step(self, step):
        masks = self.subject.action_masks()
        ended = self.advance(masks, self.actions(masks, step))
        if ended.any() and self.subject.metadata["autoreset_mode"].value == "Disabled":
            self.reset(options={"reset_mask": ended})


class Sb3(Single):
    @staticmethod
    def make(case, **arguments):
        return training.MeadowVecEnv(case["game"], ROWS, seed=case["seed"], **_with_form(case, arguments))

    def start(self):
        self.subject.set_options(start_options(self.case))
        self.note(observation=self.subject.reset())

    def step(self, step):
        masks = self.subject.action_masks()
        observation, reward, done, infos = self.subject.step(self.actions(masks, step))
        for info in infos:
            info.get("episode", {}).pop("t", None)  # seconds on the clock
        self.note(masks=masks, observation=observation, reward=reward, done=done, info=infos)


class Tokens(Batch):
    """A user's stored network reads these."""

    def finish(self):
        tokens = envs.Tokens(self.subject.game)
        self.note(features=tokens.features, actions=tokens.actions)
        self.note(split=tokens.split(self.subject.observations))


class Text(Interface):
    """The prompts have a version and a digest of their own, so they are not noted."""

    @staticmethod
    def make(case, **arguments):
        return envs.text(case["game"], **arguments)

    def start(self):
        self.subject.reset(seed=self.case["seed"], **start_options(self.case) or {})

    def step(self, step):
        env = self.subject
        if env.done:
            self.note(outcome=env.outcome, played=env.record["moves"])
            env.reset(seed=step)
        env.play(f"Move: {env.moves[choose([[True] * len(env.moves)], step)[0]]}")
        self.note(moves=env.moves, seat=env.seat, reward=env.reward, returns=env.returns, done=env.done)


INTERFACES = {
    kind.__name__.lower(): kind
    for kind in (Game, States, View, Batch, Aec, Single, Vector, Sb3, Tokens, Text)
}
