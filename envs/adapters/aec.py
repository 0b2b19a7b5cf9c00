"""One game behind PettingZoo's turn-by-turn interface.

The stock wrappers would cost many times a step, so the env checks order and legality itself.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy import empty  # looking it up on the module costs a twentieth of a step
from pettingzoo import AECEnv

from .. import registry
from ..engine.core import MAX_SEATS, RUNNING, TERMINATED, TRUNCATED, Array
from ..engine.deals import MAX_INDEX
from ..engine.game import Game
from ..engine.states import States
from ..records.recorder import Recorder
from ..util.attributes import fixed
from ..util.checks import one_of, whole_number
from ..util.files import PathLike
from . import display
from .aec_kernel import ILLEGAL, OVER, PAID, look, typed_take_move
from .common import NO_GAME, Info, final_info, fresh_seed, numeric_info
from .single import ONLY_ROW, SingleGame, action_number

Observation = dict[str, Array]
_USUAL_ACTIONS = frozenset({int, np.int64})
_INT8 = np.dtype(np.int8)


class MeadowAECEnv(SingleGame, AECEnv):  # type: ignore[misc]
    """The PettingZoo env that `envs.aec` returns. Each seat is an agent, from `"player_0"` onward.

    The env checks the order of calls and the legality of actions itself, so it needs no wrappers.

    Attributes:
        game: The game that the env plays.
        agents: A list of the agents that are still in the episode.
        agent_selection: The agent whose action the next `step` takes.
        render_mode: As given to `envs.aec`. It is the only argument that can be changed later.
    """

    # What a step reads. Python finds these sooner than the entries of a dict this large.
    __slots__ = (
        *("_actions", "_cumulative_rewards", "_num_actions", "_paying", "_payments", "_recorder", "_running"),
        *("_size", "_states", "_take_move", "_unread", "_unusual", "agent_selection", "agents", "infos"),
        *("possible_agents", "render_mode", "terminations", "truncations"),
    )
    metadata = display.render_metadata() | {"is_parallelizable": False}
    split: str = fixed()
    max_cycles: int | None = fixed()

    def __init__(
        self,
        game: str | Game,
        *,
        split: str = "train",
        observation: str = "int8",
        infos: str = "full",
        max_cycles: int | None = None,
        record: PathLike | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._set_up(registry.game(game, **options), split, observation, infos, render_mode)
        self._states, self._actions = States.lanes(self.game, 1, 0, split, threads=1), []
        self.split, self.max_cycles = split, max_cycles
        self._most_moves = 0  # no limit
        if max_cycles is not None:
            self._most_moves = whole_number("max_cycles", max_cycles, 1, MAX_INDEX) * self.game.players
        self._unusual = observation != "int8" or max_cycles is not None  # one test a step, for both
        self.metadata = self.metadata | {"name": self.game.env_id}
        self._size, self._num_actions = self.game.layout.size, self.game.num_actions
        self.possible_agents = [f"player_{seat}" for seat in range(self.game.players)]
        self.observation_spaces = {agent: self._observation_space() for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.Discrete(self._num_actions) for agent in self.possible_agents}
        self.state_space = self._observation_box()
        self.agents: list[str] = []
        self._recorder = None if record is None else Recorder(record, 1)
        self._take_move = typed_take_move(self._states._records)
        self._running = False
        self._payments = np.zeros(self.game.players)
        self._paying = False  # `rewards` is not all zeros
        self._unread: Observation | None = None  # what the seat to move sees, until it is handed out

    def __getstate__(self) -> dict[str, Any]:
        slots = {name: getattr(self, name) for name in MeadowAECEnv.__slots__ if hasattr(self, name)}
        return vars(self) | slots | {"_take_move": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)
        self._take_move = typed_take_move(self._states._records)
        self._payments = np.zeros(self.game.players)  # pickle may hand back a read-only array

    def _observation_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (self._num_actions,), np.int8)
        return spaces.Dict({"observation": self._observation_box(), "action_mask": mask})

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """Get an agent's action space.

        Args:
            agent: The agent's name, such as `"player_0"`.

        Returns:
            A `Discrete(actions)`. Pass an `action_mask` to its `sample` to get a legal action.

        Raises:
            KeyError: There is no such agent.
        """
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game.

        Args:
            seed: A non-negative integer, which starts that seed's first episode. None starts the next
                episode, or picks a random seed on the first reset.
            options: A dict, or None. The key `"deal"` gives the `envs.Deal` to play, and the key `"position"`
                gives a position to start at. Other keys are ignored.

        Raises:
            ValueError: The seed or the deal is invalid, or the position is impossible or finished.
        """
        self._start(fresh_seed() if seed is None and not self._dealt else seed, options, self._recorder)
        self.agents = agents = self.possible_agents.copy()
        self.agent_selection = agents[self._states._records["seat"][0]]
        self.rewards = dict.fromkeys(agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(agents, 0.0)
        self.terminations = dict.fromkeys(agents, False)
        self.truncations = dict.fromkeys(agents, False)
        self.infos: dict[str, Info] = {agent: self._labels.copy() for agent in agents}
        if self._blank:
            self.infos = {agent: self._running_info(seat) for seat, agent in enumerate(agents)}
        self._running, self._paying, self._unread = True, False, None
        self._show()

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        """Iterate over the agents in the order in which they must `step`.

        Args:
            max_iter: The most agents to yield.

        Yields:
            The current `agent_selection`, until the game is over and every agent has stepped with None.

        Raises:
            ResetNeeded: The env has not been reset.
        """
        self._live()
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def observe(self, agent: str) -> Observation:
        """What an agent sees. Its mask is all zeros unless it is to move."""
        unread = self._unread
        if unread and agent == self.agent_selection:
            self._unread = None
            return unread
        seat = self.possible_agents.index(one_of("agent", agent, self.possible_agents[: self.game.players]))
        observation, mask = empty(self._size, _INT8), empty(self._num_actions, _INT8)
        look(self._live()._records, seat, observation, mask)
        return {"observation": self._shown(observation), "action_mask": mask}

    def last(self, observe: bool = True) -> tuple[Observation | None, float, bool, bool, Info]:
        """Get what the agent in `agent_selection` needs for its step.

        Args:
            observe: If False, the observation is None.

        Returns:
            A tuple `(observation, reward, terminated, truncated, info)`. `observation` is a dict of
            `"observation"`, which is `(size,)` in the env's dtype, and `"action_mask"`, which is int8
            `(actions,)`. `reward` is a float, the sum of the agent's rewards since its previous action. Once
            the game is over, `info` is the final info.

        Raises:
            ResetNeeded: The env has not been reset, or every agent has left the episode.
        """
        if not self.agents:
            raise ResetNeeded(NO_GAME)
        agent = self.agent_selection
        seen = self.observe(agent) if observe else None
        reward = self._cumulative_rewards[agent]
        return seen, reward, self.terminations[agent], self.truncations[agent], self.infos[agent]

    def state(self) -> Array:
        """Get the global state, which is `player_0`'s observation, since that holds every public fact.

        Returns:
            An array `(size,)` in the env's dtype, which is int8 by default.

        Raises:
            ResetNeeded: The env has not been reset.
        """
        return self.observe(self.possible_agents[0])["observation"]

    def step(self, action: Any) -> None:
        """Play an action for the agent in `agent_selection`. The same agent may be next.

        Args:
            action: An integer. Once the game is over it must be None, which removes the agent from `agents`.

        Raises:
            IllegalMoveError: The action is illegal. The game has not changed.
            TypeError: The game is running, and `action` is not an integer.
            ValueError: The game is over, and `action` is not None.
            ResetNeeded: The env has not been reset, or every agent has left the episode.
        """
        if not self._running:
            self._retire(action)
            return
        action = int(action) if type(action) in _USUAL_ACTIONS else action_number(action)
        if not 0 <= action < self._num_actions:
            raise self.game.illegal_action(self._states._state(0), action)
        if self._recorder:
            self._recorder.note(self._states, ONLY_ROW, np.array([action]))
        observation, mask = empty(self._size, _INT8), empty(self._num_actions, _INT8)
        result = self._take_move(self._states._records, action, observation, mask, self._payments)
        if result == ILLEGAL:
            raise self.game.illegal_action(self._states._state(0), action)
        self._actions.append(action)
        self._unread = {"observation": observation, "action_mask": mask}
        self._cumulative_rewards[self.agent_selection] = 0.0
        self.agent_selection = self.possible_agents[result % MAX_SEATS]
        if result & PAID or self._paying:
            self._pay(result & PAID != 0)
        if result & OVER:
            self._finish()
        elif self._unusual:
            self._unread = None  # it holds int8
            if len(self._actions) == self._most_moves:
                self._finish()
        if self.render_mode == "human":
            self.render()

    def _pay(self, paid: bool) -> None:
        self._paying, self.rewards = paid, {}
        for seat, reward in enumerate(self._payments.tolist()):
            agent = self.possible_agents[seat]
            self.rewards[agent] = reward
            self._cumulative_rewards[agent] += reward

    def _finish(self) -> None:
        records = self._states._records
        if cut_short := records["status"].item() == RUNNING:
            records["status"], records["legal"] = TRUNCATED, 0
        status = records["status"].item()
        self._running, self._unread = False, None
        self.terminations = dict.fromkeys(self.agents, status == TERMINATED)
        self.truncations = dict.fromkeys(self.agents, status == TRUNCATED)
        (outcome,) = self.game.outcomes(records)
        if cut_short:
            outcome["ended_by"] = "max_cycles"
        self.infos = {agent: final_info(outcome, seat) for seat, agent in enumerate(self.agents)}
        if self._blank:
            self.infos = {agent: numeric_info(info) for agent, info in self.infos.items()}
        if self._recorder:
            self._recorder.write(self._states, ONLY_ROW)

    def _retire(self, action: Any) -> None:
        if not self.agents:
            raise ResetNeeded(NO_GAME)
        if action is not None:
            raise ValueError(f"the game is over, so the only valid action is None, not {action!r:.60}")
        agent = self.agent_selection
        self.agents.remove(agent)
        del (
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
            self._cumulative_rewards[agent],
        )
        self.rewards = dict.fromkeys(self.agents, 0.0)
        if self.agents:
            self.agent_selection = self.agents[0]
