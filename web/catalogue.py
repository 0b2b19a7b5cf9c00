"""The agents and decks that a request may name. A request's words are looked up here, never opened."""

import contextlib
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from .. import agents, envs
from ..envs.dreadful_meadows.decks.loading import load_deck
from ..envs.dreadful_meadows.state import DECK_NAMES
from ..envs.engine.core import Array
from ..envs.util.checks import one_of

PERSON = "person"
SHIPPED = ("easy", "medium", "hard", "champion", "value", "mcts", "ppo", "greedy", "random")
DEFAULT_ADVISER = "champion"


class Catalogue:
    """What is shipped, and what the command line named. The latter is loaded at once, to fail early."""

    def __init__(
        self, specs: Iterable[str] = (), decks: Iterable[str] = (), adviser: str = DEFAULT_ADVISER
    ) -> None:
        specs = list(specs)
        if PERSON in specs:
            raise ValueError(f"an agent cannot be called {PERSON}: write ./{PERSON}")
        self.agent_names = list(dict.fromkeys([*specs, *SHIPPED]))
        self.adviser = adviser
        self._agents = {spec: agents.load(spec) for spec in (*specs, adviser) if spec not in SHIPPED}
        if adviser in self._agents and self._agents[adviser].clairvoyant:
            raise ValueError(f"{adviser} sees the future, so its hints would give the hidden order away")
        self._decks: dict[str, Any] = {name: name for name in DECK_NAMES}
        for deck in decks:
            name = deck if Path(deck).name in self._decks else Path(deck).name
            self._decks[name] = load_deck(deck)
        self._thinking = threading.Lock()  # agents keep scratch space, so they think one at a time

    @property
    def deck_names(self) -> list[str]:
        return list(self._decks)

    def game(self, name: str, options: Mapping[str, Any]) -> envs.Game:
        if options.get("cards") is not None:
            options = {**options, "cards": self._decks[one_of("cards", options["cards"], self._decks)]}
        return envs.game(name, **options)

    def player(self, name: object) -> str:
        return one_of("a player", name, [PERSON, *self.agent_names])

    @contextlib.contextmanager
    def _consulting(self, name: str) -> Iterator[agents.Agent]:
        """An agent, to ourselves. Some find out only now that they have no weights for a game."""
        with self._thinking:
            try:
                if name not in self._agents:
                    self._agents[name] = agents.load(one_of("an agent", name, SHIPPED))
                yield self._agents[name]
            except (ValueError, OSError) as error:
                raise ValueError(f"the agent {name} cannot play this game: {error}") from error

    def action(self, name: str, position: envs.States) -> int:
        with self._consulting(name) as agent:
            return int(agent.act(envs.View(position, clairvoyant=agent.clairvoyant))[0])

    def values(self, positions: envs.States) -> tuple[Array | None, str]:
        """The adviser's value of each action, if it has an opinion, and their unit."""
        with self._consulting(self.adviser) as agent:
            view = envs.View(positions)
            return agent.values(view), agent.value_unit(view)
