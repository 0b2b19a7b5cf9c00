"""The agents and decks that a request may name. A request's words are looked up here, never opened."""

import contextlib
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from .. import agents, envs
from ..envs.registry import Option, options_of
from ..envs.util.checks import one_of
from ..games import TITLES

PERSON = "person"
SHIPPED = ("easy", "medium", "hard", "champion", "value", "mcts", "ppo", "greedy", "random")
DEFAULT_ADVISER = "champion"


def _deck_options(*games: str) -> list[tuple[str, Option]]:
    return [(game, option) for game in games for option in options_of(game) if option.kind == "deck"]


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
        game, option = _deck_options(*TITLES)[0]
        self._decks: dict[str, Any] = {name: name for name in option.choices}
        for deck in decks:
            name = deck if Path(deck).name in self._decks else Path(deck).name
            self._decks[name] = envs.game(game, **{option.name: deck}).options[option.name]
        self._thinking = threading.Lock()  # agents keep scratch space, so they think one at a time

    @property
    def deck_names(self) -> list[str]:
        return list(self._decks)

    def game(self, name: str, options: Mapping[str, Any]) -> envs.Game:
        decks = {
            option.name: self._decks[one_of(option.name, options[option.name], self._decks)]
            for _, option in _deck_options(name)
            if options.get(option.name) is not None
        }
        return envs.game(name, **{**options, **decks})

    def player(self, name: object) -> str:
        return one_of("a player", name, [PERSON, *self.agent_names])

    @contextlib.contextmanager
    def consulting(self, name: str) -> Iterator[agents.Agent]:
        """An agent, to ourselves. Some find out only now that they have no weights for a game."""
        with self._thinking:
            try:
                if name not in self._agents:
                    self._agents[name] = agents.load(one_of("an agent", name, SHIPPED))
                yield self._agents[name]
            except (ValueError, OSError) as error:
                raise ValueError(f"the agent {name} cannot play this game: {error}") from error
